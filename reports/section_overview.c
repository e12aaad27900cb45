#include "reports/figures.h"
#include "reports/results.h"
#include "reports/sections.h"

static void add_notes(Page *page, const json_t *rows, const json_t *row) {
    const json_t *bounds = json_object_get(row, "bounds");
    bool exceeds = false;
    for (size_t i = 0; i < json_array_size(bounds); i++)
        exceeds |= !json_flag(json_array_get(bounds, i), "holds");
    if (exceeds)
        page_span(page, SPAN_BAD, "over documented bound");
    if (json_text(row, "same_as") && results_variant(rows, json_text(row, "same_as")))
        page_span(page, SPAN_NOTE, " same code as %s", json_text(row, "same_as"));
}

static void add_summary(Page *page, const json_t *groups, Links links) {
    static const char *const headings[] = {"Op",          "Variant",     "Evidence",   "#Max ULP",
                                           "#Normal ULP", "#Misrounded", "#Streaming", "#Compute",
                                           "~Faults",     NULL};
    page_table(page, headings);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *rows = json_array_get(groups, i);
        for (size_t j = 0; j < json_array_size(rows); j++) {
            const json_t *row = json_array_get(rows, j);
            page_row(page, j == 0);
            if (j == 0)
                cell_op(page, row, links, i);
            else
                page_cell(page);
            cells_variant(page, row);
            cell_maximum(page, row, "max_ulp");
            cell_maximum(page, row, "max_ulp_normal");
            page_value(page, "%s", figure_misrounded(row).text);
            page_value(page, "%s", figure_streaming(row).text);
            page_value(page, "%s", figure_compute(row).text);
            cell_faults(page, row);
            add_notes(page, rows, row);
        }
    }
}

static void add_costs(Page *page, Plots *plots, const json_t *groups) {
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

static void add_members(Page *page, json_t *object, const char *prefix) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        g_autofree char *name = g_strconcat(prefix, key, " ", NULL);
        g_autofree char *dump = json_dumps(value, JSON_ENCODE_ANY);
        if (json_is_object(value)) {
            add_members(page, value, name);
        } else if (!json_is_null(value)) {
            page_row(page, false);
            page_value(page, "%s", g_strdelimit(name, "_", ' '));
            page_value(page, "%s", json_is_string(value) ? json_string_value(value) : dump);
        }
    }
}

static void add_absences(Page *page, const json_t *entries, const char *what, const char *key) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        g_autofree char *text = g_strdup_printf(
            "%s %s, %s, %s: %s", json_text(entry, "op"), json_text(entry, "variant"),
            json_text(entry, "dtype"), what, json_text(entry, key));
        page_code(page, text);
    }
}

void section_overview(Page *page, Plots *plots, const json_t *document, Links links) {
    static const char *const headings[] = {"Setting", "~Value", NULL};
    const json_t *shard = json_member(document, "shard");
    if (shard) {
        page_paragraph(page, "");
        page_span(page, SPAN_BAD, "This is shard %.0f of %.0f.", json_number(shard, "index"),
                  json_number(shard, "count"));
        page_text(page, " Its figures are of a part of the inputs; merge gives the whole.");
    }
    add_absences(page, json_object_get(document, "failures"), "was not measured", "error");
    add_absences(page, json_object_get(document, "skipped"), "was skipped", "reason");
    g_autoptr(json_t) groups = results_by_op(document);
    for (size_t i = 0; i < json_array_size(groups); i++)
        json_array_set_new(groups, i, section_main_rows(document, json_array_get(groups, i)));
    add_summary(page, groups, links);
    if (!links.apart)
        add_costs(page, plots, groups);
    page_fold(page, "Environment and selection");
    page_table(page, headings);
    add_members(page, json_object_get(document, "environment"), "");
    add_members(page, json_object_get(document, "selection"), "");
    page_unfold(page);
}

void section_legend(Page *page) {
    static const char *const headings[] = {"Term", "~Meaning", NULL};
    static const char *const terms[][2] = {
        {"Evidence", "gpu and cpu were measured. emulated ran the compiler's PTX on the CPU, and "
                     "has a GPU's bits by construction or by calibration. estimated did too, but "
                     "its bits may differ from a GPU's."},
        {"Max ULP", "The largest distance from the exact value where both results are finite. "
                    "\u2265 marks a maximum from a sample, which is a lower bound."},
        {"Normal ULP", "The same, without subnormal inputs and results."},
        {"Streaming", "Billions of elements per second, and the share of measured copy bandwidth. "
                      "~ marks a time that did not settle to 1%."},
        {"Compute", "Compute-bound time per element, less the cost of the loop. instr is a count "
                    "of PTX instructions executed per element, not a time."}};
    page_table(page, headings);
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
        page_row(page, false);
        page_value(page, "%s", terms[i][0]);
        page_value(page, "%s", terms[i][1]);
    }
}
