#include "reports/figures.h"
#include "reports/sections.h"

char *section_name(size_t number) {
    return g_strdup_printf("op%zu", number + 1);
}

json_t *section_main_rows(const json_t *document, const json_t *rows) {
    json_t *chosen = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!json_member(document, "advice") ||
            g_regex_match_simple("^(precise|intrinsic|fast-math|cpu.*)$",
                                 json_text(json_array_get(rows, i), "variant"), 0, 0))
            json_array_append(chosen, json_array_get(rows, i));
    if (json_array_size(chosen) == 0)
        json_array_extend(chosen, (json_t *)rows);
    return chosen;
}

void cell_op(Page *page, const json_t *row, Links links, size_t index) {
    g_autofree char *name = section_name(links.first + index);
    page_cell(page);
    page_link(page, name, !links.apart, json_text(row, "op"));
    page_span(page, SPAN_NOTE, " %s", json_text(row, "dtype"));
}

void cells_variant(Page *page, const json_t *row) {
    page_cell(page);
    page_swatch(page, plots_colour(json_text(row, "variant")));
    page_text(page, "%s", json_text(row, "variant"));
    page_value(page, "%s", json_text(row, "evidence"));
}

void cell_maximum(Page *page, const json_t *row, const char *key) {
    Figure maximum = figure_maximum(row, key);
    bool bound = g_str_has_prefix(maximum.text, ">=");
    page_value(page, "%s%s", bound ? "\u2265\u2009" : "", maximum.text + (bound ? 2 : 0));
}

void cell_faults(Page *page, const json_t *row) {
    const json_t *faults = json_object_get(row, "faults");
    page_cell(page);
    for (size_t i = 0; i < json_array_size(faults); i++) {
        page_span(page, SPAN_BAD, "%s", json_text(json_array_get(faults, i), "kind"));
        page_text(page, " ");
    }
}
