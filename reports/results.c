#include "reports/results.h"

#include "base/fast_math.h"
#include "base/input.h"
#include "base/output.h"
#include "reference/format.h"
#include "reports/envelope.h"

#include <math.h>

json_t *results_new(json_t *environment, json_t *selection) {
    return json_pack("{si si sO sO s[] s[] s[]}", "format", RESULTS_FORMAT, "method", METHOD,
                     "environment", environment, "selection", selection, "results", "skipped",
                     "failures");
}

bool results_write(const json_t *document, const char *path, GError **error) {
    /* Errors are known to 40 bits, which is 12 digits. */
    g_autofree char *json = json_dumps(document, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    g_autofree char *text = g_strconcat(json, "\n", NULL);
    return output_write(path, text, error);
}

double results_value(const json_t *string) {
    return json_is_string(string) ? g_ascii_strtod(json_string_value(string), NULL) : (double)NAN;
}

#define HAS(value, error, ...)                                                                     \
    (json_unpack_ex(value, &problem, JSON_VALIDATE_ONLY, __VA_ARGS__) == 0 ||                      \
     fail(error, "%s", problem.text))

bool results_check_maxima(const json_t *row, GError **error) {
    static const char *const names[] = {"max_ulp", "max_ulp_normal", "max_steps", "max_abs"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (json_member(row, names[i]) && !json_is_number(json_member(row, names[i])))
            return fail(error, "%s is not a number", names[i]);
    return true;
}

static bool check_row(json_t *row, GError **error) {
    json_error_t problem;
    if (!HAS(row, error, "{ss ss ss ss ss ss sI sb sI sI so so so s[] s[] s[] s[] s[]}", "op",
             "dtype", "variant", "evidence", "math", "source", "inputs", "exhaustive", "undecided",
             "misrounded", "max_ulp", "max_ulp_normal", "timing", "faults", "bounds", "points",
             "histogram", "regions") ||
        !format_find(json_text(row, "dtype"), error) || !results_check_maxima(row, error))
        return false;
    if (!envelope_check(row))
        return fail(error, "its envelope is damaged");
    const json_t *faults = json_object_get(row, "faults");
    for (size_t i = 0; i < json_array_size(faults); i++)
        if (!HAS(json_array_get(faults, i), error, "{ss sI s[] s{s[] ss so}}", "kind", "count",
                 "ranges", "example", "input", "got", "want"))
            return false;
    const json_t *bounds = json_object_get(row, "bounds");
    for (size_t i = 0; i < json_array_size(bounds); i++)
        if (!HAS(json_array_get(bounds, i), error, "{ss ss}", "documented", "unit"))
            return false;
    return true;
}

bool results_check(json_t *document, GError **error) {
    json_error_t problem;
    if (!HAS(document, error, "{sI}", "format"))
        return false;
    if (json_number(document, "format") != RESULTS_FORMAT)
        return fail(error, "it has format %.0f, and this ulpscope reads format %d",
                    json_number(document, "format"), RESULTS_FORMAT);
    if (!HAS(document, error, "{s{} s{} s[] s[]}", "environment", "selection", "results",
             "failures"))
        return false;
    const json_t *rows = json_object_get(document, "results");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (!check_row(json_array_get(rows, i), error)) {
            g_prefix_error(error, "row %zu: ", i + 1);
            return false;
        }
    }
    const json_t *failures = json_object_get(document, "failures");
    for (size_t i = 0; i < json_array_size(failures); i++)
        if (!HAS(json_array_get(failures, i), error, "{ss ss ss ss}", "op", "dtype", "variant",
                 "error"))
            return false;
    const json_t *advice = json_object_get(document, "advice");
    for (size_t i = 0; i < json_array_size(advice); i++)
        if (!HAS(json_array_get(advice, i), error, "{ss ss ss ss ss ss s[]}", "op", "dtype",
                 "verdict", "evidence", "tolerance", "torch_verdict", "safe_ranges"))
            return false;
    const json_t *skipped = json_object_get(document, "skipped");
    for (size_t i = 0; i < json_array_size(skipped); i++)
        if (!HAS(json_array_get(skipped, i), error, "{ss ss ss ss}", "op", "dtype", "variant",
                 "reason"))
            return false;
    return true;
}

json_t *results_load(const char *path, const char *what, GError **error) {
    g_autofree char *text = input_read(path, RESULTS_MAX_MIB, error);
    json_error_t problem;
    json_t *document = text ? json_loads(text, JSON_REJECT_DUPLICATES, &problem) : NULL;
    if (text && !document)
        error_set(error, "%s is not a %s that can be read: line %d: %s%s", path, what, problem.line,
                  problem.text,
                  (size_t)problem.position >= strlen(text) ? "; the file is cut short" : "");
    return document;
}

json_t *results_read(const char *path, GError **error) {
    g_autoptr(json_t) document = results_load(path, "results file", error);
    if (!document || results_check(document, error))
        return g_steal_pointer(&document);
    g_prefix_error(error, "%s is not a results file that can be read: ", path);
    return NULL;
}

json_t *results_fast_math_flags(const json_t *row) {
    const json_t *flags = json_object_get(row, "flags");
    json_t *found = json_array();
    for (size_t i = 0; i < json_array_size(flags); i++) {
        json_t *flag = json_array_get(flags, i);
        if (json_is_string(flag) && flag_is_fast_math(json_string_value(flag)))
            json_array_append(found, flag);
    }
    return found;
}

double results_count_faults(const json_t *row) {
    const json_t *faults = json_object_get(row, "faults");
    double count = 0;
    for (size_t i = 0; i < json_array_size(faults); i++)
        count += MAX(json_number(json_array_get(faults, i), "count"), 1);
    return count;
}

bool results_same_op(const json_t *a, const json_t *b) {
    return json_equal(json_object_get(a, "op"), json_object_get(b, "op")) &&
           json_equal(json_object_get(a, "dtype"), json_object_get(b, "dtype"));
}

json_t *results_find(const json_t *rows, const json_t *like, const char *variant) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (results_same_op(row, like) && g_strcmp0(json_text(row, "variant"), variant) == 0)
            return row;
    }
    return NULL;
}

json_t *results_by_op(const json_t *document) {
    const json_t *rows = json_object_get(document, "results");
    json_t *groups = json_array();
    json_t *group = NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const json_t *first = json_array_get(group, 0);
        if (!results_same_op(first, row)) {
            group = json_array();
            json_array_append_new(groups, group);
        }
        json_array_append(group, row);
    }
    return groups;
}

const json_t *results_time(const json_t *row, const char *regime) {
    return json_member(json_member(json_member(row, "timing"), regime), "ns_per_element");
}

json_t *results_speed_up(const json_t *precise, const json_t *fast, const char *regime) {
    const json_t *slow = results_time(precise, regime);
    const json_t *quick = results_time(fast, regime);
    if (!slow || !quick)
        return NULL;
    double low = json_number(slow, "low") / json_number(quick, "high");
    return json_pack("{sf sf sf sb}", "median",
                     json_number(slow, "median") / json_number(quick, "median"), "low", low, "high",
                     json_number(slow, "high") / json_number(quick, "low"), "measurable",
                     low > LEAST_GAIN);
}

bool results_repeats(const json_t *rows, const json_t *row) {
    for (size_t i = 0; json_array_get(rows, i) != row && i < json_array_size(rows); i++)
        if (json_text(row, "same_as") &&
            json_equal(json_object_get(json_array_get(rows, i), "code"),
                       json_object_get(row, "code")))
            return true;
    return json_text(row, "same_as") && results_variant(rows, json_text(row, "same_as"));
}

bool results_bound(const json_t *row, Bound *bound, GError **error) {
    const json_t *clauses = json_object_get(row, "bounds");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(clauses); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ";" : "",
                               json_text(json_array_get(clauses, i), "documented"));
    return text->len == 0 || bound_parse(text->str, bound, error);
}
