#include "base/output.h"
#include "harness/cli/commands.h"
#include "reports/figures.h"
#include "reports/findings.h"
#include "reports/results.h"
#include "reports/text.h"

static const char examples[] = "Example:\n"
                               "  ulpscope run --cuda 'expf(x) - 1' --math expm1 --json old.json\n"
                               "  ulpscope run --cuda 'expm1f(x)' --math expm1 --json new.json\n"
                               "  ulpscope compare old.json new.json\n";

static bool has_one_op(const json_t *rows) {
    bool one = true;
    for (size_t i = 1; i < json_array_size(rows); i++)
        one &= g_str_equal(json_text(json_array_get(rows, i), "op"),
                           json_text(json_array_get(rows, 0), "op"));
    return one;
}

/* Two forms of one kernel may have different names. */
static const json_t *partner_of(const json_t *row, const json_t *own_rows,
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
    size_t notes = json_array_size(findings);
    difference_of_accuracy(findings, before, after, same_selection);
    if (json_array_size(findings) == notes && !difference_is_none(before, after))
        finding_add(findings, LEVEL_NOTE, NULL,
                    "the bits differ, but no region is better or worse");
    difference_of_timing(findings, before, after);
}

/* Adds a case for each row of one document, or only for those without a partner. */
static void add_cases(json_t *cases, GString *identical, json_t *const documents[2], int side) {
    const json_t *rows = json_object_get(documents[side], "results");
    bool same_selection = json_equal(json_object_get(documents[0], "selection"),
                                     json_object_get(documents[1], "selection"));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const json_t *partner = partner_of(row, rows, json_object_get(documents[!side], "results"));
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
        if (partner && difference_is_none(partner, row))
            g_string_append_printf(identical, "%s%s %s %s", identical->len > 0 ? ", " : "",
                                   json_text(row, "op"), json_text(row, "dtype"),
                                   json_text(row, "variant"));
    }
}

bool command_compare(char **arguments, GError **error) {
    const GOptionEntry entries[] = {G_OPTION_ENTRY_NULL};
    g_auto(GStrv) paths =
        command_parse(arguments, "A.json B.json",
                      "Shows what got better and what got worse from A to B, by input region.",
                      examples, entries, error);
    if (!paths)
        return false;
    if (g_strv_length(paths) != 2)
        return fail(error, "compare takes two results files: ulpscope compare A.json B.json");
    g_autoptr(json_t) first = results_read(paths[0], error);
    g_autoptr(json_t) second = first ? results_read(paths[1], error) : NULL;
    if (!second)
        return false;
    json_t *const documents[] = {first, second};
    g_autoptr(json_t) cases = json_array();
    g_autoptr(GString) identical = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    for (int side = 0; side < 2; side++) {
        g_autofree char *target = figure_target(json_object_get(documents[side], "environment"));
        g_autofree char *name = g_filename_display_name(paths[side]);
        text_wrap(out, 0, "%c: %s%s%s", 'A' + side, name, target ? ", " : "", target ? target : "");
        add_cases(cases, identical, documents, !side);
    }
    size_t compared = 0;
    size_t counts[2] = {0};
    for (size_t i = 0; i < json_array_size(cases); i++) {
        compared += !json_flag(json_array_get(cases, i), "untested");
        for (Level level = LEVEL_WORSE; level <= LEVEL_BETTER; level++)
            counts[level] += case_has(json_array_get(cases, i), level);
    }
    if (compared == 0)
        return fail(error, "%s and %s have no op, type and variant in common", paths[0], paths[1]);
    g_autofree char *details = findings_text(cases, "worse");
    g_string_append_printf(out, "\n%s", details);
    text_wrap(out, 0, "Bit-identical: %s", identical->len > 0 ? identical->str : "none");
    text_wrap(out, 0, "Of %zu rows, B is worse somewhere in %zu, and better somewhere in %zu.",
              compared, counts[LEVEL_WORSE], counts[LEVEL_BETTER]);
    return output_write("-", out->str, error);
}
