#include "reports/html.h"

#include "base/embedded.h"
#include "base/output.h"
#include "reports/figures.h"
#include "reports/plots.h"
#include "reports/results.h"

typedef struct {
    GString *html;
    Plots plots;
    unsigned sections; /* of ops, so far; they are numbered for links */
} Page;

/* The pattern is markup, and every argument is escaped as text. */
G_GNUC_PRINTF(2, 3) static void add(Page *page, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    g_autofree char *markup = g_markup_vprintf_escaped(pattern, arguments);
    va_end(arguments);
    g_string_append(page->html, markup);
}

static void begin_table(Page *page, const char *class, const char *const *headings) {
    add(page, "<div class=scroll><table class='%s'><thead><tr>", class);
    for (; *headings; headings++)
        add(page, "<th>%s", *headings);
    add(page, "<tbody>\n");
}

static void end_table(Page *page) {
    add(page, "</table></div>\n");
}

static void add_figure(Page *page, const char *file, const char *caption) {
    if (file)
        add(page, "<figure><img src='%s' alt='%s'><figcaption>%s</figcaption></figure>\n", file,
            caption, caption);
}

static void add_variant(Page *page, const json_t *row) {
    const char *variant = json_text(row, "variant");
    add(page, "<span class=swatch style='background:%s'></span>%s", plots_colour(variant), variant);
}

static void add_variant_cells(Page *page, const json_t *row) {
    add(page, "<td>");
    add_variant(page, row);
    add(page, "<td>%s", json_text(row, "evidence"));
}

static void add_maximum(Page *page, const json_t *row, const char *key) {
    Figure maximum = figure_maximum(row, key);
    bool bound = g_str_has_prefix(maximum.text, ">=");
    add(page, "<td class=number>%s%s", bound ? "\u2265\u2009" : "", maximum.text + (bound ? 2 : 0));
}

static void add_members(Page *page, json_t *object, const char *prefix) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        g_autofree char *name = g_strconcat(prefix, key, " ", NULL);
        g_autofree char *dump = json_dumps(value, JSON_ENCODE_ANY);
        if (json_is_object(value))
            add_members(page, value, name);
        else if (!json_is_null(value))
            add(page, "<dt>%s<dd>%s\n", g_strdelimit(name, "_", ' '),
                json_is_string(value) ? json_string_value(value) : dump);
    }
}

static bool exceeds_bound(const json_t *row) {
    const json_t *bounds = json_object_get(row, "bounds");
    bool exceeds = false;
    for (size_t i = 0; i < json_array_size(bounds); i++)
        exceeds |= !json_flag(json_array_get(bounds, i), "holds");
    return exceeds;
}

static void add_summary(Page *page, const json_t *groups) {
    begin_table(page, "summary",
                (const char *const[]){"Op", "Variant", "Evidence", "Max ULP", "Normal ULP",
                                      "Misrounded", "Streaming", "Compute", "Faults", NULL});
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *rows = json_array_get(groups, i);
        for (size_t j = 0; j < json_array_size(rows); j++) {
            const json_t *row = json_array_get(rows, j);
            const json_t *faults = json_object_get(row, "faults");
            if (j == 0)
                add(page,
                    "<tr class=first><th rowspan=%zu><a href='#op%zu'>%s</a> <span "
                    "class=note>%s</span>",
                    json_array_size(rows), page->sections + i, json_text(row, "op"),
                    json_text(row, "dtype"));
            else
                add(page, "<tr>");
            add_variant_cells(page, row);
            add_maximum(page, row, "max_ulp");
            add_maximum(page, row, "max_ulp_normal");
            add(page, "<td class=number>%s<td class=number>%s<td class=number>%s<td class=wraps>",
                figure_misrounded(row).text, figure_streaming(row).text, figure_compute(row).text);
            for (size_t k = 0; k < json_array_size(faults); k++)
                add(page, "<span class=fault>%s</span> ",
                    json_text(json_array_get(faults, k), "kind"));
            if (exceeds_bound(row))
                add(page, "<span class=fault>over documented bound</span> ");
            if (json_text(row, "same_as"))
                add(page, "<span class=note>same code as %s</span>", json_text(row, "same_as"));
            add(page, "\n");
        }
    }
    end_table(page);
}

static void add_costs(Page *page, const json_t *groups) {
    static const struct {
        CostPlot kind;
        bool on_host;
        const char *caption;
    } plots[] = {
        {PLOT_STREAMING, false, "GPU, streaming from memory. Black lines are 95% intervals."},
        {PLOT_COMPUTE, false, "GPU, compute-bound, less the cost of the loop."},
        {PLOT_INSTRUCTIONS, false, "Emulator: instructions on typical inputs. No GPU was timed."},
        {PLOT_STREAMING, true,
         "One CPU core, streaming from memory. Black lines are 95% intervals."},
        {PLOT_COMPUTE, true, "One CPU core, in cache, less the cost of the loop."},
    };
    add(page, "<div class=plots>\n");
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++)
        add_figure(page, plots_cost(&page->plots, groups, plots[i].kind, plots[i].on_host),
                   plots[i].caption);
    add(page, "</div>\n");
}

static void add_accuracy(Page *page, const json_t *rows) {
    begin_table(page, "accuracy",
                (const char *const[]){"Variant", "Evidence", "Max ULP", "Normal ULP", "Max steps",
                                      "Max absolute", "Mean ULP",
                                      "Worst case, and documented bound", NULL});
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *worst = json_member(row, "worst");
        g_autofree char *text =
            worst && json_number(row, "max_ulp") > 0 ? figure_case(row, worst) : g_strdup("");
        add(page, "<tr>");
        add_variant_cells(page, row);
        add_maximum(page, row, "max_ulp");
        add_maximum(page, row, "max_ulp_normal");
        add_maximum(page, row, "max_steps");
        add_maximum(page, row, "max_abs");
        add(page, "<td class=number>%s<td class=wraps>%s\n",
            figure_number(json_object_get(row, "mean_ulp"), 3).text, text);
        const json_t *bounds = json_object_get(row, "bounds");
        for (size_t j = 0; j < json_array_size(bounds); j++) {
            g_autofree char *bound = figure_bound(row, json_array_get(bounds, j));
            add(page, "<div class=note>%s</div>", bound);
        }
    }
    end_table(page);
}

static void add_faults(Page *page, const json_t *rows) {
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
                add(page, "<h4>Faults</h4>");
                begin_table(page, "",
                            (const char *const[]){"Variant", "Evidence", "Kind", "Count", "Ranges",
                                                  "Example", NULL});
            }
            any = true;
            add(page, "<tr>");
            add_variant_cells(page, row);
            add(page, "<td><span class=fault>%s</span><td>%s<td class=wraps>%s<td class=wraps>%s\n",
                json_text(fault, "kind"), count, ranges, example);
        }
    }
    if (any)
        end_table(page);
}

static void add_points(Page *page, const json_t *rows) {
    const json_t *first = json_array_get(rows, 0);
    const json_t *points = json_object_get(first, "points");
    if (json_array_size(points) == 0)
        return;
    add(page, "<h4>%s</h4><div class=scroll><table><thead><tr><th>Input<th>Want",
        json_flag(first, "listed") ? "Given inputs" : "Special values");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        add(page, "<th>");
        add_variant(page, json_array_get(rows, i));
        add(page, " <span class=note>%s</span>", json_text(json_array_get(rows, i), "evidence"));
    }
    add(page, "<tbody>\n");
    for (size_t j = 0; j < json_array_size(points); j++) {
        const json_t *want = json_object_get(json_array_get(points, j), "want");
        add(page, "<tr><td>%s<td>%s", figure_input(first, json_array_get(points, j)).text,
            figure_value(first, want).text);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *point =
                json_array_get(json_object_get(json_array_get(rows, i), "points"), j);
            const json_t *got = json_object_get(point, "got");
            add(page, "<td class='%s'>%s", json_equal(got, want) ? "note" : "",
                figure_value(first, got).text);
            if (json_text(point, "fault"))
                add(page, " <span class=fault>%s</span>", json_text(point, "fault"));
        }
        add(page, "\n");
    }
    end_table(page);
}

static void add_time(Page *page, const json_t *estimate) {
    add(page, "%s (%s to %s)", figure_time(json_number(estimate, "median")).text,
        figure_time(json_number(estimate, "low")).text,
        figure_time(json_number(estimate, "high")).text);
}

static void add_cost(Page *page, const json_t *row) {
    const json_t *streaming = json_object_get(json_object_get(row, "timing"), "streaming");
    const json_t *compute = json_member(json_object_get(row, "timing"), "compute");
    if (streaming) {
        add(page, "streaming ");
        add_time(page, json_object_get(streaming, "ns_per_element"));
        add(page, ", %.3g of %.3g GB/s", json_number(streaming, "gb_per_second"),
            json_number(streaming, "copy_gb_per_second"));
    }
    const json_t *layouts = json_object_get(json_object_get(row, "timing"), "by_layout");
    for (size_t i = 1; json_text(json_array_get(layouts, i), "layout"); i++) {
        add(page, "<br>%s ", json_text(json_array_get(layouts, i), "layout"));
        add_time(page, json_object_get(json_array_get(layouts, i), "ns_per_element"));
    }
    if (compute) {
        add(page, "<br>compute-bound ");
        add_time(page, json_object_get(compute, "ns_per_element"));
        add(page, ", of which the loop %s",
            figure_time(json_number(json_object_get(compute, "loop_ns_per_element"), "median"))
                .text);
    }
    const char *separator = "instruction count: ";
    const char *kind;
    json_t *count;
    json_object_foreach(json_object_get(row, "instructions"), kind, count) {
        if (json_number_value(count) > 0 || g_str_equal(kind, "total")) {
            add(page, "%s%s %.3g", separator, kind, json_number_value(count));
            separator = ", ";
        }
    }
}

static void add_sources(Page *page, const json_t *rows) {
    add(page, "<h4>Code and cost</h4>");
    begin_table(
        page, "",
        (const char *const[]){"Variant", "Evidence", "Source", "Flags", "Cost per element", NULL});
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *flags = json_object_get(row, "flags");
        add(page, "<tr>");
        add_variant_cells(page, row);
        add(page, "<td class=wraps><code>%s</code><td><code>", json_text(row, "source"));
        for (size_t j = 0; json_is_string(json_array_get(flags, j)); j++)
            add(page, "%s ", json_string_value(json_array_get(flags, j)));
        add(page, "</code><td>");
        add_cost(page, row);
        add(page, "\n");
    }
    end_table(page);
}

static void add_op(Page *page, const json_t *rows) {
    const json_t *first = json_array_get(rows, 0);
    g_autofree char *formula = figure_formula(first);
    g_autofree char *inputs = figure_inputs(first);
    add(page, "<section id=op%u><h3>%s <span class=note>%s</span></h3><p><code>%s</code>, on %s.\n",
        page->sections++, json_text(first, "op"), json_text(first, "dtype"), formula, inputs);
    if (json_number(first, "undecided") > 0)
        add(page, "The formula gives no value at %s of them, which are not judged.\n",
            figure_count(json_number(first, "undecided")).text);
    add_accuracy(page, rows);
    add(page, "<div class=plots>\n");
    add_figure(
        page, plots_error_by_input(&page->plots, rows),
        "Largest error by input. Strips at the top mark faults; in a gap, no result is finite.");
    add_figure(page, plots_histogram(&page->plots, rows), "Inputs by the size of their error.");
    add_figure(page, plots_by_size(&page->plots, rows), "Throughput by size, with 95% intervals.");
    add(page, "</div>\n");
    add_faults(page, rows);
    add_points(page, rows);
    add_sources(page, rows);
    add(page, "</section>\n");
}

static void add_document(Page *page, const char *name, const json_t *document) {
    json_t *environment = json_object_get(document, "environment");
    g_autofree char *target = figure_target(environment);
    add(page, "<h2>%s</h2><p>%s.<details><summary>Environment and selection</summary><dl>\n", name,
        target ? target : "CPU only");
    add_members(page, environment, "");
    add_members(page, json_object_get(document, "selection"), "");
    add(page, "</dl></details>\n");
    const json_t *failures = json_object_get(document, "failures");
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *failure = json_array_get(failures, i);
        add(page, "<pre class=fault>%s %s was not measured: %s</pre>\n", json_text(failure, "op"),
            json_text(failure, "variant"), json_text(failure, "error"));
    }
    g_autoptr(json_t) groups = results_by_op(document);
    add_summary(page, groups);
    g_string_append(page->html, embedded_text("reports/legend.html"));
    add_costs(page, groups);
    for (size_t i = 0; i < json_array_size(groups); i++)
        add_op(page, json_array_get(groups, i));
}

bool html_write(json_t *documents, const char *directory, GError **error) {
    Page page = {.html = g_string_new("<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
                                      "<meta name=viewport content='width=device-width'>\n"
                                      "<title>ulpscope report</title>\n")};
    plots_init(&page.plots);
    g_string_append_printf(page.html, "<style>\n%s</style>\n<h1>ulpscope report</h1>\n",
                           embedded_text("reports/style.css"));
    const char *name;
    json_t *document;
    json_object_foreach(documents, name, document) {
        add_document(&page, name, document);
    }
    g_autofree char *index = g_build_filename(directory, "index.html", NULL);
    bool written =
        plots_draw(&page.plots, directory, error) && output_write(index, page.html->str, error);
    plots_clear(&page.plots);
    g_string_free(page.html, TRUE);
    return written;
}
