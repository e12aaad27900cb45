#include "reports/comparison.h"

#include "reports/figures.h"
#include "reports/findings.h"
#include "reports/results.h"
#include "reports/text.h"

static bool has_one_op(const json_t *rows) {
    bool one = true;
    for (size_t i = 1; i < json_array_size(rows); i++)
        one &= g_str_equal(json_text(json_array_get(rows, i), "op"),
                           json_text(json_array_get(rows, 0), "op"));
    return one;
}

/* Two forms of one kernel may have different names. */
const json_t *comparison_partner(const json_t *row, const json_t *own_rows,
                                 const json_t *other_rows) {
    bool by_type = has_one_op(own_rows) && has_one_op(other_rows);
    g_autoptr(json_t) wanted = json_pack(
        "{sO? sO}", "op", json_object_get(by_type ? json_array_get(other_rows, 0) : row, "op"),
        "dtype", json_object_get(row, "dtype"));
    return results_find(other_rows, wanted, json_text(row, "variant"));
}

static void compare_rows(json_t *findings, const json_t *before, const json_t *after,
                         bool same_selection) {
    if (!g_str_equal(json_text(before, "evidence"), json_text(after, "evidence")) &&
        !difference_is_none(before, after))
        finding_add(findings, LEVEL_NOTE, NULL, "A's figures are %s, and B's are %s",
                    json_text(before, "evidence"), json_text(after, "evidence"));
    g_autofree char *first = figure_formula(before);
    g_autofree char *second = figure_formula(after);
    if (!g_str_equal(first, second))
        finding_add(findings, LEVEL_NOTE, NULL, "A was held to %s, and B to %s", first, second);
    else if (same_selection && difference_of_function(before, after))
        finding_add(findings, LEVEL_NOTE, NULL, "A and B were held to different functions");
    g_autofree char *undecided = figure_undecided(after);
    if (undecided)
        finding_add(findings, LEVEL_NOTE, NULL, "%s", undecided);
    size_t notes = json_array_size(findings);
    difference_of_accuracy(findings, before, after, same_selection);
    if (json_array_size(findings) == notes && !difference_is_none(before, after))
        finding_add(findings, LEVEL_NOTE, NULL,
                    "the bits differ, but no region is better or worse");
    difference_of_timing(findings, before, after);
}

/* Adds a case for each row of one document, or only for those without a partner. */
static void add_cases(json_t *cases, json_t *const documents[2], int side) {
    const json_t *rows = json_object_get(documents[side], "results");
    bool same_selection = json_equal(json_object_get(documents[0], "selection"),
                                     json_object_get(documents[1], "selection"));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const json_t *partner =
            comparison_partner(row, rows, json_object_get(documents[!side], "results"));
        if (partner && side == 0)
            continue;
        json_t *entry = json_copy(row);
        json_t *findings = json_array();
        json_object_update_new(entry,
                               json_pack("{so sb}", "findings", findings, "untested", !partner));
        json_array_append_new(cases, entry);
        if (partner)
            compare_rows(findings, partner, row, same_selection);
        else
            finding_add(findings, LEVEL_NOTE, NULL, "only %c has this row", 'A' + side);
        json_object_set_new(entry, "identical",
                            json_boolean(partner && difference_is_none(partner, row)));
    }
}

json_t *comparison_cases(json_t *a, json_t *b) {
    json_t *cases = json_array();
    for (int side = 1; side >= 0; side--)
        add_cases(cases, (json_t *const[]){a, b}, side);
    return cases;
}

char *comparison_text(const json_t *cases) {
    g_autoptr(GString) identical = g_string_new(NULL);
    size_t compared = 0;
    size_t counts[2] = {0};
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *entry = json_array_get(cases, i);
        compared += !json_flag(entry, "untested");
        for (Level level = LEVEL_WORSE; level <= LEVEL_BETTER; level++)
            counts[level] += case_has(entry, level);
        if (json_flag(entry, "identical"))
            g_string_append_printf(identical, "%s%s %s %s", identical->len > 0 ? ", " : "",
                                   json_text(entry, "op"), json_text(entry, "dtype"),
                                   json_text(entry, "variant"));
    }
    if (compared == 0)
        return NULL;
    g_autofree char *details = findings_text(cases, "worse");
    GString *out = g_string_new(details);
    text_wrap(out, 0, "Bit-identical: %s", identical->len > 0 ? identical->str : "none");
    text_wrap(out, 0, "Of %zu rows, B is worse somewhere in %zu, and better somewhere in %zu.",
              compared, counts[LEVEL_WORSE], counts[LEVEL_BETTER]);
    return g_string_free(out, FALSE);
}
