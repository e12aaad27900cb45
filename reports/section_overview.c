/* The section of a report that sums up every row of a document, and the legend for it. */
#include "reports/sections.h"

#include "reports/figures.h"

static void add_notes(Page *page, const Rows *rows, const Row *row) {
    bool exceeds = false;
    FOR_EACH (check, row->accuracy.bounds)
        exceeds |= !check->holds;
    if (exceeds)
        page_span(page, SPAN_BAD, "over documented bound");
    if (row->same_as && rows_variant(rows, row->same_as))
        page_span(page, SPAN_NOTE, " same code as %s", row->same_as);
}

static void add_summary(Page *page, const Groups *groups, Links links) {
    static const char *const headings[] = {"Op",          "Variant",     "Evidence",   "#Max ULP",
                                           "#Normal ULP", "#Misrounded", "#Streaming", "#Compute",
                                           "~Faults",     NULL};
    page_table(page, headings);
    for (size_t i = 0; i < groups->count; i++) {
        const Rows *rows = &groups->at[i];
        FOR_EACH (row, *rows) {
            bool is_first = row == rows->at;
            page_row(page, is_first);
            if (is_first)
                cell_op(page, row, links, i);
            else
                page_cell(page);
            cells_variant(page, row);
            cell_maximum(page, row, METRIC_ULP);
            cell_maximum(page, row, METRIC_ULP_NORMAL);
            page_value(page, "%s", figure_misrounded(row).text);
            page_value(page, "%s", figure_streaming(row).text);
            page_value(page, "%s", figure_compute(row).text);
            cell_faults(page, row);
            add_notes(page, rows, row);
        }
    }
}

static void add_costs(Page *page, Plots *plots, const Groups *groups) {
    static const struct {
        CostPlot kind;
        bool on_host;
        const char *caption;
    } all[] = {
        {PLOT_STREAMING, false,
         "GPU, streaming from memory, with 95% intervals. Dashes mark copy bandwidth."},
        {PLOT_COMPUTE, false, "GPU, compute-bound, less the cost of the loop."},
        {PLOT_INSTRUCTIONS, false, "Emulator: instructions on typical inputs. No GPU was timed."},
        {PLOT_STREAMING, true,
         "One CPU core, streaming from memory, with 95% intervals. Dashes mark copy bandwidth."},
        {PLOT_COMPUTE, true, "One CPU core, in cache, less the cost of the loop."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        page_figure(page, plots_cost(plots, groups, all[i].kind, all[i].on_host), all[i].caption);
}

static void add_omissions(Page *page, const Omissions *omissions, const char *what) {
    FOR_EACH (omission, *omissions) {
        const RowKey *key = &omission->key;
        g_autofree char *text = g_strdup_printf("%s %s, %s, %s: %s", key->op, key->variant,
                                                key->format->name, what, omission->reason);
        page_code(page, text);
    }
}

void section_overview(Page *page, Plots *plots, const Results *results, Links links) {
    if (results->shard) {
        page_paragraph(page, "");
        page_span(page, SPAN_BAD, "This is shard %d of %d.", results->shard->index,
                  results->shard->count);
        page_text(page, " Its figures are of a part of the inputs; merge gives the whole.");
    }
    add_omissions(page, &results->failures, "was not measured");
    add_omissions(page, &results->skipped, "was skipped");
    g_auto(Groups) groups = rows_by_op(&results->rows);
    FOR_EACH (rows, groups)
        *rows = section_main_rows(results, rows);
    add_summary(page, &groups, links);
    if (!links.apart)
        add_costs(page, plots, &groups);
    FOR_EACH (rows, groups)
        borrowed_rows_clear(rows);
    section_settings(page, results);
}

void section_legend(Page *page) {
    static const char *const headings[] = {"Term", "~Meaning", NULL};
    static const char *const terms[][2] = {
        {"Evidence", "gpu and cpu were measured. emulated ran the machine code on the CPU, and "
                     "has a GPU's bits by construction or by calibration. estimated did too, but "
                     "its bits may differ from a GPU's."},
        {"Max ULP", "The largest distance from the exact value where both results are finite. "
                    "\u2265 marks a maximum from a sample, which is a lower bound."},
        {"Normal ULP", "The same, without subnormal inputs and results."},
        {"Streaming", "Billions of elements per second, and the share of measured copy bandwidth. "
                      "~ marks a time that did not settle to 1%."},
        {"Compute", "Compute-bound time per element, less the cost of the loop. instr is a count "
                    "of instructions executed per element, not a time."}};
    page_table(page, headings);
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
        page_row(page, false);
        page_value(page, "%s", terms[i][0]);
        page_value(page, "%s", terms[i][1]);
    }
}
