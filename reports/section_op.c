/* The section of a report about one op and type. */
#include "reports/sections.h"

#include "base/strings.h"
#include "reports/advice_text.h"
#include "reports/figures.h"

static void add_heading(Page *page, const char *text) {
    page_heading(page, 4, NULL);
    page_text(page, "%s", text);
}

static void add_accuracy(Page *page, const Rows *rows) {
    static const char *const headings[] = {"Variant",     "Evidence",          "#Max ULP",
                                           "#Normal ULP", "#Max steps",        "#Max absolute",
                                           "#Mean ULP",   "~Documented bound", NULL};
    page_table(page, headings);
    FOR_EACH (row, *rows) {
        page_row(page, false);
        cells_variant(page, row);
        cell_maximum(page, row, METRIC_ULP);
        cell_maximum(page, row, METRIC_ULP_NORMAL);
        cell_max_steps(page, row);
        cell_maximum(page, row, METRIC_ABSOLUTE);
        page_value(page, "%s", figure_number(row->accuracy.mean_ulp, 3).text);
        page_cell(page);
        FOR_EACH (check, row->accuracy.bounds) {
            g_autofree char *bound = figure_bound(check);
            if (check > row->accuracy.bounds.at)
                page_break(page);
            page_span(page, check->holds ? SPAN_NOTE : SPAN_PLAIN, "%s", bound);
        }
    }
}

static void add_plots(Page *page, Plots *plots, Rows *rows) {
    const Groups alone = {rows, 1};
    page_figure(page, plots_error_by_input(plots, rows),
                "Largest error by input. Dashed lines are documented bounds. Shading and the "
                "strips above it mark faults; in a gap, no result is finite.");
    page_figure(page, plots_histogram(plots, rows), "Inputs by the size of their error.");
    FOR_EACH (row, *rows)
        page_figure(page, plots_map(plots, rows, row), "Largest error over both arguments.");
    page_figure(page, plots_trade(plots, rows),
                "Accuracy against cost. Lower and further left is better.");
    page_figure(page, plots_cost(plots, &alone, PLOT_STREAMING, false),
                "Throughput on the GPU, with 95% intervals. Dashes mark copy bandwidth.");
    page_figure(page, plots_cost(plots, &alone, PLOT_STREAMING, true),
                "Throughput on one CPU core, with 95% intervals. Dashes mark copy bandwidth.");
    page_figure(page, plots_by_size(plots, rows),
                "Throughput by size, with 95% intervals. Dashes mark copy bandwidth.");
}

static void add_faults(Page *page, const Rows *rows) {
    static const char *const headings[] = {"Variant", "Evidence", "Kind", "Count",
                                           "~Ranges", "~Example", NULL};
    size_t faults = 0;
    FOR_EACH (row, *rows)
        faults += row->accuracy.faults.count;
    if (faults == 0)
        return;
    add_heading(page, "Faults");
    page_table(page, headings);
    FOR_EACH (row, *rows) {
        FOR_EACH (fault, row->accuracy.faults) {
            g_autofree char *count = figure_fault_count(&fault->inputs);
            g_autofree char *ranges = figure_fault_ranges(&fault->inputs);
            g_autofree char *example = figure_case(&fault->inputs.example);
            page_row(page, fault == row->accuracy.faults.at);
            cells_variant(page, row);
            page_cell(page);
            page_span(page, SPAN_BAD, "%s", fault_names[fault->kind]);
            page_value(page, "%s", count);
            page_value(page, "%s", ranges);
            page_value(page, "%s", example);
        }
    }
}

/* A comment on a row's worst case, and the command that runs it. */
static void add_command(GString *script, const Reruns *reruns, const Row *row, Metric metric) {
    const Case *worst = row->accuracy.worst[metric];
    g_autofree char *example = figure_case(worst);
    g_autofree char *command = figure_command(reruns, &row->key, worst);
    g_autofree char *comment =
        g_strdup_printf("%s%s, %s ULP: %s", row->key.variant,
                        metric == METRIC_ULP_NORMAL ? " among normal numbers" : "",
                        figure_maximum(row, metric).text, example);
    g_string_append_printf(script, "# %s\n%s\n", g_strdelimit(comment, "\r\n", ' '), command);
}

static void add_worst(Page *page, const Reruns *reruns, const Rows *rows) {
    g_autoptr(GString) script = g_string_new(NULL);
    FOR_EACH (row, *rows) {
        if (!accuracy_has_errors(&row->accuracy) || rows_repeat(rows, row))
            continue;
        const Case *worst = row->accuracy.worst[METRIC_ULP];
        const Case *normal = row->accuracy.worst[METRIC_ULP_NORMAL];
        if (worst)
            add_command(script, reruns, row, METRIC_ULP);
        if (normal && !(worst && model_equal(&case_type, worst, normal)))
            add_command(script, reruns, row, METRIC_ULP_NORMAL);
    }
    if (script->len > 0) {
        add_heading(page, "Worst inputs");
        page_code(page, script->str);
    }
}

/* All NaNs count as alike. */
static bool is_as_wanted(const Case *example) {
    return example->want.format &&
           g_str_equal(value_spell(example->got).text, value_spell(example->want).text);
}

static void add_result(Page *page, const Point *point) {
    page_span(page, is_as_wanted(&point->example) ? SPAN_NOTE : SPAN_PLAIN, "%s ",
              figure_value(point->example.got).text);
    if (point->fault != FAULT_NONE)
        page_span(page, SPAN_BAD, "%s", fault_names[point->fault]);
}

static void cell_point(Page *page, const Row *row, size_t index) {
    static const Point missing;
    const Point *point =
        index < row->accuracy.points.count ? &row->accuracy.points.at[index] : &missing;
    page_cell(page);
    add_result(page, point);
    if (point->tail) {
        page_break(page);
        page_span(page, SPAN_NOTE, "tail: ");
        add_result(page, point->tail);
    }
}

static void add_points(Page *page, const Rows *rows) {
    const Accuracy *first = &rows->at[0].accuracy;
    if (first->points.count == 0)
        return;
    g_auto(GStrv) headings = NULL;
    strings_add_all(&headings, (char *const[]){"Input", "Want", NULL});
    FOR_EACH (row, *rows)
        strings_take(&headings, figure_variant(row));
    add_heading(page, first->listed ? "Given inputs" : "Special values");
    page_table(page, (const char *const *)headings);
    for (size_t i = 0; i < first->points.count; i++) {
        const Case *example = &first->points.at[i].example;
        page_row(page, false);
        page_value(page, "%s", figure_input(example).text);
        page_value(page, "%s", figure_value(example->want).text);
        FOR_EACH (row, *rows)
            cell_point(page, row, i);
    }
}

static void add_time(Page *page, const char *label, const Estimate *time) {
    page_text(page, "%s %s (%s to %s)", label, figure_time(time->median).text,
              figure_time(time->low).text, figure_time(time->high).text);
}

static void add_timing(Page *page, const Timing *timing) {
    add_time(page, "streaming", &timing->streaming.ns_per_element);
    page_text(page, ", %.4g of %.4g GB/s", timing->streaming.gb_per_second,
              timing->streaming.copy_gb_per_second);
    FOR_EACH (other, timing->by_layout) {
        if (other->layout == LAYOUT_CONTIGUOUS)
            continue;
        page_break(page);
        add_time(page, layout_names[other->layout], &other->ns_per_element);
    }
    if (timing->compute) {
        page_break(page);
        add_time(page, "compute-bound", &timing->compute->ns_per_element);
        page_text(page, ", of which the loop %s",
                  figure_time(timing->compute->loop_ns_per_element.median).text);
    }
}

static void add_instructions(Page *page, const Instructions *instructions) {
    page_text(page, "instruction count: ");
    for (CostKind kind = 0; kind < COST_KINDS; kind++)
        if (instructions->counts[kind] > 0)
            page_text(page, "%s %.3g, ", cost_names[kind], instructions->counts[kind]);
    page_text(page, "total %.3g", instructions->total);
}

/* Nothing, if the text is null or empty. */
static void add_note(Page *page, const char *label, const char *text) {
    if (!text || !*text)
        return;
    page_break(page);
    page_span(page, SPAN_NOTE, "%s%s", label, text);
}

static void add_sources(Page *page, const Rows *rows) {
    static const char *const headings[] = {"Variant",     "Evidence",          "~Source and flags",
                                           "#Normal ULP", "~Cost per element", NULL};
    add_heading(page, "Code and cost");
    page_table(page, headings);
    FOR_EACH (row, *rows) {
        g_autofree char *flags = strings_join(row->flags, " ");
        g_autofree char *warnings = strings_join(row->warnings, "; ");
        g_autofree char *tail = figure_tail(row);
        page_row(page, true);
        cells_variant(page, row);
        page_cell(page);
        page_span(page, SPAN_CODE, "%s", row->source);
        add_note(page, "kernel: ", row->kernel);
        add_note(page, "block: ", row->block);
        add_note(page, "bytes of dynamic shared memory: ", row->shared);
        add_note(page, "", tail);
        add_note(page, "", flags);
        add_note(page, "warning: ", warnings);
        add_note(page, "estimated, since ", row->estimated_because);
        cell_maximum(page, row, METRIC_ULP_NORMAL);
        page_cell(page);
        if (row->cost.timing)
            add_timing(page, row->cost.timing);
        if (row->cost.instructions)
            add_instructions(page, row->cost.instructions);
    }
}

void section_op(Page *page, Plots *plots, const Results *results, const Rows *rows, size_t number) {
    const Row *first = &rows->at[0];
    g_autofree char *name = section_name(number);
    g_autofree char *formula = figure_formula(first);
    g_autofree char *inputs = figure_inputs(first);
    page_heading(page, 3, name);
    page_text(page, "%s", first->key.op);
    page_span(page, SPAN_NOTE, " %s", first->key.format->name);
    page_paragraph(page, "");
    page_text(page, "Held to ");
    page_span(page, SPAN_CODE, "%s", formula);
    page_text(page, ", on %s.", inputs);
    g_autofree char *undecided = figure_undecided(first);
    if (undecided)
        page_text(page, " Some are %s.", undecided);
    g_autofree char *advice = advice_details(results, rows);
    if (advice)
        page_code(page, advice);
    g_auto(BorrowedRows) shown = section_main_rows(results, rows);
    add_accuracy(page, &shown);
    add_plots(page, plots, &shown);
    add_faults(page, &shown);
    add_worst(page, &results->reruns, &shown);
    add_points(page, &shown);
    add_sources(page, rows);
}
