#include "reference/bound.h"

#include <math.h>

#define NUMBER "(?:2\\^)?-?[0-9][0-9.]*(?:e[-+]?[0-9]+)?"

static double read_number(const char *text) {
    return g_str_has_prefix(text, "2^") ? exp2(g_ascii_strtod(text + 2, NULL))
                                        : g_ascii_strtod(text, NULL);
}

static bool parse_clause(const char *text, Clause *clause) {
    enum { UNIT = 1, LIMIT, SLOPE, ARGUMENT, LOW, HIGH, PARTS };
    /* The last, empty group makes GLib give all the others, matched or not. */
    g_auto(GStrv) parts =
        g_regex_split_simple("^(abs|rel|) *(" NUMBER ")(?: *\\+ *(" NUMBER ") *\\|x\\|)?"
                             "(?: +for +([xy]|\\|[xy]\\|) +in +(" NUMBER "):(" NUMBER "))?()$",
                             text, 0, 0);
    if (g_strv_length(parts) < PARTS)
        return false;
    *clause = (Clause){.unit = !*parts[UNIT]         ? UNIT_STEPS
                               : *parts[UNIT] == 'a' ? UNIT_ABSOLUTE
                                                     : UNIT_RELATIVE,
                       .limit = read_number(parts[LIMIT]),
                       .slope = read_number(parts[SLOPE]),
                       .argument = strchr(parts[ARGUMENT], 'y') != NULL,
                       .of_size = *parts[ARGUMENT] == '|',
                       .limited = *parts[ARGUMENT] != '\0',
                       .low = read_number(parts[LOW]),
                       .high = read_number(parts[HIGH])};
    return g_strlcpy(clause->text, text, sizeof clause->text) < sizeof clause->text;
}

bool bound_parse(const char *text, Bound *bound, GError **error) {
    g_auto(GStrv) clauses = g_strsplit(text, ";", BOUND_MAX_CLAUSES);
    for (bound->count = 0; clauses[bound->count]; bound->count++)
        if (!parse_clause(g_strstrip(clauses[bound->count]), &bound->clauses[bound->count]))
            return fail(error,
                        "'%s' is not a bound; write [abs|rel] LIMIT [+ SLOPE |x|] [for x in LO:HI]",
                        clauses[bound->count]);
    return true;
}

size_t bound_clause(const Bound *bound, double x, double y) {
    size_t index = 0;
    for (; index < bound->count && bound->clauses[index].limited; index++) {
        const Clause *clause = &bound->clauses[index];
        double value = clause->argument ? y : x;
        value = clause->of_size ? fabs(value) : value;
        if (value >= clause->low && value <= clause->high)
            break;
    }
    return index;
}
