#include "reference/number/bound.h"

#include <math.h>

#define NUMBER "(?:2\\^)?-?[0-9][0-9.]*(?:e[-+]?[0-9]+)?"

static double read_number(const char *text) {
    return g_str_has_prefix(text, "2^") ? exp2(g_ascii_strtod(text + 2, NULL))
                                        : g_ascii_strtod(text, NULL);
}

static BoundUnit read_unit(const char *text) {
    if (*text == '\0')
        return BOUND_STEPS;
    return g_str_equal(text, "abs") ? BOUND_ABSOLUTE : BOUND_RELATIVE;
}

static void *compile_clause_pattern([[maybe_unused]] void *unused) {
    /* The last, empty group makes GLib give all the others, matched or not. */
    return g_regex_new("^(abs|rel|) *(" NUMBER ")(?: *\\+ *(" NUMBER ") *\\|x\\|)?"
                       "(?: +for +([xy]|\\|[xy]\\|) +in +(" NUMBER "):(" NUMBER "))?()$",
                       0, 0, NULL);
}

bool clause_parse(const char *text, Clause *clause) {
    enum { UNIT = 1, LIMIT, SLOPE, ARGUMENT, LOW, HIGH, GROUPS };
    static GOnce once = G_ONCE_INIT;
    g_auto(GStrv) groups = g_regex_split(g_once(&once, compile_clause_pattern, NULL), text, 0);
    if (!groups || g_strv_length(groups) < GROUPS)
        return false;
    *clause = (Clause){.unit = read_unit(groups[UNIT]),
                       .limit = read_number(groups[LIMIT]),
                       .slope = read_number(groups[SLOPE]),
                       .argument = strchr(groups[ARGUMENT], 'y') != NULL,
                       .of_size = *groups[ARGUMENT] == '|',
                       .limited = *groups[ARGUMENT] != '\0',
                       .low = read_number(groups[LOW]),
                       .high = read_number(groups[HIGH])};
    return g_strlcpy(clause->text, text, sizeof clause->text) < sizeof clause->text;
}

bool bound_parse(const char *text, Bound *bound, GError **error) {
    g_auto(GStrv) clauses = g_strsplit(text, ";", BOUND_MAX_CLAUSES);
    for (bound->count = 0; clauses[bound->count]; bound->count++)
        if (!clause_parse(g_strstrip(clauses[bound->count]), &bound->clauses[bound->count]))
            return fail(error,
                        "'%s' is not a bound; write [abs|rel] LIMIT [+ SLOPE |x|] [for x in LO:HI]",
                        clauses[bound->count]);
    return true;
}

static bool clause_applies(const Clause *clause, double x, double y) {
    double value = clause->argument ? y : x;
    if (clause->of_size)
        value = fabs(value);
    return !clause->limited || (value >= clause->low && value <= clause->high);
}

size_t bound_clause(const Bound *bound, double x, double y) {
    for (size_t index = 0; index < bound->count; index++)
        if (clause_applies(&bound->clauses[index], x, y))
            return index;
    return bound->count;
}
