#include "reports/csv.h"

#include "reports/advice_text.h"
#include "reports/figures.h"

/* Each column's heading, and its path in a flattened row. */
static const char *const columns[][2] = {
    {"file", "file"},
    {"op", "op"},
    {"dtype", "dtype"},
    {"variant", "variant"},
    {"evidence", "evidence"},
    {"verdict", "verdict"},
    {"inputs", "inputs"},
    {"exhaustive", "exhaustive"},
    {"undecided", "undecided"},
    {"max_ulp", "max_ulp"},
    {"max_ulp_normal", "max_ulp_normal"},
    {"max_steps", "max_steps"},
    {"max_abs", "max_abs"},
    {"mean_ulp", "mean_ulp"},
    {"misrounded", "misrounded"},
    {"worst_x", "worst_x"},
    {"worst_y", "worst_y"},
    {"faults", "kinds"},
    {"streaming_ns", "timing.streaming.ns_per_element.median"},
    {"streaming_ns_low", "timing.streaming.ns_per_element.low"},
    {"streaming_ns_high", "timing.streaming.ns_per_element.high"},
    {"copy_share", "timing.streaming.copy_share"},
    {"compute_net_ns", "timing.compute.net_ns_per_element.median"},
    {"compute_net_ns_low", "timing.compute.net_ns_per_element.low"},
    {"compute_net_ns_high", "timing.compute.net_ns_per_element.high"},
    {"instructions", "instructions.total"},
    {"math", "math"},
    {"source", "source"},
    {"flags", "typed"}};

/* A spreadsheet takes a cell that starts with one of = + - @ for a formula, unless an apostrophe
 * comes first. Where it splits lines at semicolons instead, each of those starts a cell. */
static void add_text(GString *out, const char *text) {
    static const char number[] = "^-?\\d+(\\.\\d+)?(e[-+]\\d+)?\\z";
    g_autoptr(GString) cell = g_string_new(NULL);
    bool starts = !g_regex_match_simple(number, text, 0, 0);
    for (; *text; text++) {
        if (starts && strchr("=+-@", *text))
            g_string_append_c(cell, '\'');
        starts = *text == ';' ||
                 (starts && (g_ascii_isspace(*text) || g_ascii_iscntrl(*text) || *text == '"'));
        g_string_append_c(cell, g_ascii_iscntrl(*text) ? ' ' : *text);
    }
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(out, strpbrk(cell->str, "\",; ") ? "\"%s\"" : "%s", cell->str);
}

static json_t *flatten(const char *name, const json_t *document, json_t *row) {
    json_t *flat = json_copy(row);
    const json_t *faults = json_object_get(row, "faults");
    g_autoptr(json_t) kinds = json_array();
    for (size_t i = 0; i < json_array_size(faults); i++)
        json_array_append(kinds, json_object_get(json_array_get(faults, i), "kind"));
    g_autofree char *all_kinds = json_join(kinds, " ");
    g_autofree char *flags = json_join(json_object_get(row, "flags"), " ");
    bool fast = g_str_equal(json_text(row, "variant"), "fast-math");
    json_object_update_new(
        flat, json_pack("{ss ss ss ss?}", "file", name, "kinds", all_kinds, "typed", flags,
                        "verdict", fast ? json_text(advice_find(document, row), "verdict") : NULL));
    const json_t *input = json_object_get(json_object_get(row, "worst"), "input");
    for (size_t i = 0; i < json_array_size(input); i++)
        json_object_set_new(flat, i ? "worst_y" : "worst_x",
                            json_string(figure_value(row, json_array_get(input, i)).text));
    return flat;
}

static void add_line(GString *out, const json_t *flat) {
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        g_auto(GStrv) keys = g_strsplit(columns[i][1], ".", 0);
        const json_t *value = flat;
        for (char **key = keys; *key; key++)
            value = json_member(value, *key);
        g_autofree char *dump =
            value ? json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12)) : NULL;
        if (!flat)
            g_string_append(out, columns[i][0]);
        else if (json_is_number(value) || json_is_boolean(value))
            g_string_append(out, dump);
        else if (json_is_string(value))
            add_text(out, json_string_value(value));
        g_string_append(out, i + 1 < G_N_ELEMENTS(columns) ? "," : "\r\n");
    }
}

char *csv_render(json_t *documents) {
    GString *out = g_string_new(NULL);
    add_line(out, NULL);
    const char *name;
    json_t *document;
    json_object_foreach(documents, name, document) {
        const json_t *rows = json_object_get(document, "results");
        for (size_t i = 0; i < json_array_size(rows); i++) {
            g_autoptr(json_t) flat = flatten(name, document, json_array_get(rows, i));
            add_line(out, flat);
        }
    }
    return g_string_free(out, FALSE);
}
