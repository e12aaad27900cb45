#include "reports/cells.h"

#include "reports/figures.h"
#include "reports/plots.h"

char *section_name(size_t number) {
    return g_strdup_printf("op%zu", number + 1);
}

static bool is_main(const Row *row) {
    return g_regex_match_simple("^(precise|intrinsic|fast-math|cpu.*)$", row->key.variant, 0, 0);
}

BorrowedRows section_main_rows(const Results *results, const Rows *rows) {
    bool has_main = false;
    FOR_EACH (row, *rows)
        has_main |= is_main(row);
    BorrowedRows chosen = {0};
    FOR_EACH (row, *rows)
        if (!results->advised || !has_main || is_main(row))
            LIST_ADD(chosen, *row);
    return chosen;
}

void cell_op(Page *page, const Row *row, Links links, size_t index) {
    g_autofree char *name = section_name(links.first + index);
    page_cell(page);
    page_link(page, name, !links.apart, row->key.op);
    page_span(page, SPAN_NOTE, " %s", row->key.format->name);
}

void cells_variant(Page *page, const Row *row) {
    page_cell(page);
    page_swatch(page, plots_colour(row->key.variant));
    page_text(page, "%s", row->key.variant);
    page_value(page, "%s", evidence_names[row->evidence]);
}

/* A page has a proper sign for a lower bound. */
static void add_maximum(Page *page, Figure maximum) {
    if (g_str_has_prefix(maximum.text, ">="))
        page_value(page, "\u2265\u2009%s", maximum.text + strlen(">="));
    else
        page_value(page, "%s", maximum.text);
}

void cell_maximum(Page *page, const Row *row, Metric metric) {
    add_maximum(page, figure_maximum(row, metric));
}

void cell_max_steps(Page *page, const Row *row) {
    add_maximum(page, figure_max_steps(row));
}

void cell_faults(Page *page, const Row *row) {
    page_cell(page);
    FOR_EACH (fault, row->accuracy.faults) {
        page_span(page, SPAN_BAD, "%s", fault_names[fault->kind]);
        page_text(page, " ");
    }
}
