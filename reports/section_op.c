#include "reports/advice_text.h"
#include "reports/figures.h"
#include "reports/results.h"
#include "reports/sections.h"

static void add_heading(Page *page, const char *text) {
    page_heading(page, 4, NULL);
    page_text(page, "%s", text);
}

static void add_accuracy(Page *page, const json_t *rows) {
    static const char *const headings[] = {"Variant",     "Evidence",          "#Max ULP",
                                           "#Normal ULP", "#Max steps",        "#Max absolute",
                                           "#Mean ULP",   "~Documented bound", NULL};
    page_table(page, headings);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        page_row(page, false);
        cells_variant(page, row);
        cell_maximum(page, row, "max_ulp");
        cell_maximum(page, row, "max_ulp_normal");
        cell_maximum(page, row, "max_steps");
        cell_maximum(page, row, "max_abs");
        page_value(page, "%s", figure_number(json_object_get(row, "mean_ulp"), 3).text);
        page_cell(page);
        const json_t *bounds = json_object_get(row, "bounds");
        for (size_t j = 0; j < json_array_size(bounds); j++) {
            g_autofree char *bound = figure_bound(row, json_array_get(bounds, j));
            if (j > 0)
                page_break(page);
            page_span(page, json_flag(json_array_get(bounds, j), "holds") ? SPAN_NOTE : SPAN_PLAIN,
                      "%s", bound);
        }
    }
}

static void add_plots(Page *page, Plots *plots, json_t *rows) {
    g_autoptr(json_t) alone = json_pack("[O]", rows);
    page_figure(page, plots_error_by_input(plots, rows),
                "Largest error by input. Dashed lines are documented bounds. Shading and the "
                "strips above it mark faults; in a gap, no result is finite.");
    page_figure(page, plots_histogram(plots, rows), "Inputs by the size of their error.");
    for (size_t i = 0; i < json_array_size(rows); i++)
        page_figure(page, plots_map(plots, rows, i), "Largest error over both arguments.");
    page_figure(page, plots_trade(plots, rows),
                "Accuracy against cost. Lower and further left is better.");
    page_figure(page, plots_cost(plots, alone, PLOT_STREAMING, false),
                "Throughput on the GPU, with 95% intervals. Dashes mark copy bandwidth.");
    page_figure(page, plots_cost(plots, alone, PLOT_STREAMING, true),
                "Throughput on one CPU core, with 95% intervals. Dashes mark copy bandwidth.");
    page_figure(page, plots_by_size(plots, rows),
                "Throughput by size, with 95% intervals. Dashes mark copy bandwidth.");
}

static void add_faults(Page *page, const json_t *rows) {
    static const char *const headings[] = {"Variant", "Evidence", "Kind", "Count",
                                           "~Ranges", "~Example", NULL};
    bool any = false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *faults = json_object_get(row, "faults");
        for (size_t j = 0; j < json_array_size(faults); j++) {
            const json_t *fault = json_array_get(faults, j);
            g_autofree char *count = figure_fault_count(fault);
            g_autofree char *ranges = figure_fault_ranges(row, fault);
            g_autofree char *example = figure_case(row, json_object_get(fault, "example"));
            if (!any) {
                add_heading(page, "Faults");
                page_table(page, headings);
            }
            any = true;
            page_row(page, j == 0);
            cells_variant(page, row);
            page_cell(page);
            page_span(page, SPAN_BAD, "%s", json_text(fault, "kind"));
            page_value(page, "%s", count);
            page_value(page, "%s", ranges);
            page_value(page, "%s", example);
        }
    }
}

static void add_worst(Page *page, const json_t *document, const json_t *rows) {
    static const char *const keys[][2] = {{"worst", "max_ulp"}, {"worst_normal", "max_ulp_normal"}};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(rows) * G_N_ELEMENTS(keys); i++) {
        const json_t *row = json_array_get(rows, i / 2);
        const json_t *worst = json_member(row, keys[i % 2][0]);
        if (!worst || !results_has_errors(row) || results_repeats(rows, row) ||
            (i % 2 && json_equal(worst, json_member(row, "worst"))))
            continue;
        g_autofree char *shown = figure_case(row, worst);
        g_autofree char *command = figure_command(json_member(document, "reruns"), row, worst);
        g_autofree char *comment = g_strdup_printf("%s%s, %s ULP: %s", json_text(row, "variant"),
                                                   i % 2 ? " among normal numbers" : "",
                                                   figure_maximum(row, keys[i % 2][1]).text, shown);
        g_string_append_printf(text, "# %s\n%s\n", g_strdelimit(comment, "\r\n", ' '), command);
    }
    if (text->len > 0) {
        add_heading(page, "Worst inputs");
        page_code(page, text->str);
    }
}

static void add_result(Page *page, const json_t *row, const json_t *point) {
    const json_t *got = json_object_get(point, "got");
    page_span(page, json_equal(got, json_object_get(point, "want")) ? SPAN_NOTE : SPAN_PLAIN, "%s ",
              figure_value(row, got).text);
    if (json_text(point, "fault"))
        page_span(page, SPAN_BAD, "%s", json_text(point, "fault"));
}

static void add_points(Page *page, const json_t *rows) {
    const json_t *first = json_array_get(rows, 0);
    const json_t *points = json_object_get(first, "points");
    if (json_array_size(points) == 0)
        return;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "Input", "Want", NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autofree char *title =
            g_strdup_printf("%s (%s)", json_text(json_array_get(rows, i), "variant"),
                            json_text(json_array_get(rows, i), "evidence"));
        g_strv_builder_add(builder, title);
    }
    g_auto(GStrv) headings = g_strv_builder_end(builder);
    add_heading(page, json_flag(first, "listed") ? "Given inputs" : "Special values");
    page_table(page, (const char *const *)headings);
    for (size_t j = 0; j < json_array_size(points); j++) {
        const json_t *want = json_object_get(json_array_get(points, j), "want");
        page_row(page, false);
        page_value(page, "%s", figure_input(first, json_array_get(points, j)).text);
        page_value(page, "%s", figure_value(first, want).text);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *point =
                json_array_get(json_object_get(json_array_get(rows, i), "points"), j);
            page_cell(page);
            add_result(page, first, point);
            if (json_member(point, "tail")) {
                page_break(page);
                page_span(page, SPAN_NOTE, "tail: ");
                add_result(page, first, json_member(point, "tail"));
            }
        }
    }
}

static void add_time(Page *page, const char *label, const json_t *entry) {
    const json_t *time = json_object_get(entry, "ns_per_element");
    page_text(page, "%s %s (%s to %s)", label, figure_time(json_number(time, "median")).text,
              figure_time(json_number(time, "low")).text,
              figure_time(json_number(time, "high")).text);
}

static void add_cost(Page *page, const json_t *row) {
    const json_t *streaming = json_object_get(json_object_get(row, "timing"), "streaming");
    const json_t *compute = json_member(json_object_get(row, "timing"), "compute");
    if (streaming) {
        add_time(page, "streaming", streaming);
        page_text(page, ", %.4g of %.4g GB/s", json_number(streaming, "gb_per_second"),
                  json_number(streaming, "copy_gb_per_second"));
    }
    const json_t *layouts = json_object_get(json_object_get(row, "timing"), "by_layout");
    for (size_t i = 1; json_text(json_array_get(layouts, i), "layout"); i++) {
        page_break(page);
        add_time(page, json_text(json_array_get(layouts, i), "layout"), json_array_get(layouts, i));
    }
    if (compute) {
        page_break(page);
        add_time(page, "compute-bound", compute);
        page_text(
            page, ", of which the loop %s",
            figure_time(json_number(json_object_get(compute, "loop_ns_per_element"), "median"))
                .text);
    }
    const char *separator = "instruction count: ";
    const char *kind;
    json_t *count;
    json_object_foreach(json_object_get(row, "instructions"), kind, count) {
        if (json_number_value(count) > 0 || g_str_equal(kind, "total")) {
            page_text(page, "%s%s %.3g", separator, kind, json_number_value(count));
            separator = ", ";
        }
    }
}

static void add_sources(Page *page, const json_t *rows) {
    static const char *const headings[] = {"Variant",     "Evidence",          "~Source and flags",
                                           "#Normal ULP", "~Cost per element", NULL};
    add_heading(page, "Code and cost");
    page_table(page, headings);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *flags = json_join(json_object_get(row, "flags"), " ");
        g_autofree char *warnings = json_join(json_object_get(row, "warnings"), "; ");
        g_autofree char *tail = figure_tail(row);
        const char *const notes[][2] = {{"kernel: ", json_text(row, "kernel")},
                                        {"", tail},
                                        {"", flags},
                                        {"warning: ", warnings},
                                        {"estimated, since ", json_text(row, "estimated_because")}};
        page_row(page, true);
        cells_variant(page, row);
        page_cell(page);
        page_span(page, SPAN_CODE, "%s", json_text(row, "source"));
        for (size_t j = 0; j < G_N_ELEMENTS(notes); j++) {
            if (!notes[j][1] || !*notes[j][1])
                continue;
            page_break(page);
            page_span(page, SPAN_NOTE, "%s%s", notes[j][0], notes[j][1]);
        }
        cell_maximum(page, row, "max_ulp_normal");
        page_cell(page);
        add_cost(page, row);
    }
}

void section_op(Page *page, Plots *plots, const json_t *document, const json_t *rows,
                size_t number) {
    g_autoptr(json_t) shown = section_main_rows(document, rows);
    const json_t *first = json_array_get(rows, 0);
    g_autofree char *name = section_name(number);
    g_autofree char *formula = figure_formula(first);
    g_autofree char *inputs = figure_inputs(first);
    page_heading(page, 3, name);
    page_text(page, "%s", json_text(first, "op"));
    page_span(page, SPAN_NOTE, " %s", json_text(first, "dtype"));
    page_paragraph(page, "");
    page_text(page, "Held to ");
    page_span(page, SPAN_CODE, "%s", formula);
    page_text(page, ", on %s.", inputs);
    g_autofree char *undecided = figure_undecided(first);
    if (undecided)
        page_text(page, " Some are %s.", undecided);
    g_autofree char *advice = advice_details(document, rows);
    if (advice)
        page_code(page, advice);
    add_accuracy(page, shown);
    add_plots(page, plots, shown);
    add_faults(page, shown);
    add_worst(page, document, shown);
    add_points(page, shown);
    add_sources(page, rows);
}
