/* Plots of what ops cost, with confidence intervals for times. */
#include "reports/plots.h"

#include <math.h>

typedef struct {
    double value, low, high;
} Bar;

static bool find_bar(const json_t *row, CostPlot kind, bool on_host, Bar *bar) {
    const json_t *timing = json_member(row, "timing");
    const json_t *time =
        kind == PLOT_STREAMING
            ? json_object_get(json_object_get(timing, "streaming"), "ns_per_element")
            : json_object_get(json_object_get(timing, "compute"), "net_ns_per_element");
    double total = json_number(json_object_get(row, "instructions"), "total");
    double unit = on_host ? 1 : 1000;
    if (kind == PLOT_INSTRUCTIONS)
        *bar = (Bar){total, total, total};
    else if (kind == PLOT_STREAMING)
        *bar = (Bar){1 / json_number(time, "median"), 1 / json_number(time, "high"),
                     1 / json_number(time, "low")};
    else
        *bar = (Bar){unit * json_number(time, "median"), unit * json_number(time, "low"),
                     unit * json_number(time, "high")};
    return (kind == PLOT_INSTRUCTIONS ? json_member(row, "instructions") : time) &&
           isfinite(bar->value + bar->low + bar->high) &&
           g_str_equal(json_text(row, "evidence"), "cpu") == on_host;
}

/* Maps each variant that has bars to its points: [group, value, low, high]. */
static json_t *collect_bars(const json_t *groups, CostPlot kind, bool on_host, double *longest) {
    json_t *series = json_object();
    *longest = 0;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *rows = json_array_get(groups, i);
        for (size_t j = 0; j < json_array_size(rows); j++) {
            const char *variant = json_text(json_array_get(rows, j), "variant");
            Bar bar;
            if (!find_bar(json_array_get(rows, j), kind, on_host, &bar))
                continue;
            if (!json_object_get(series, variant))
                json_object_set_new(series, variant, json_array());
            json_array_append_new(json_object_get(series, variant),
                                  json_pack("[ffff]", (double)i, bar.value, bar.low, bar.high));
            *longest = fmax(*longest, bar.high);
        }
    }
    return series;
}

static void add_bars(Plots *plots, const json_t *points, double offset, double thickness) {
    for (int whiskers = 0; whiskers < 2; whiskers++) {
        for (size_t i = 0; i < json_array_size(points); i++) {
            Bar bar = {0};
            double y = 0;
            json_unpack(json_array_get(points, i), "[ffff]", &y, &bar.value, &bar.low, &bar.high);
            y += offset;
            if (whiskers)
                PLOTS_ADD(plots, "%g %g\n%g %g\n\n", bar.low, y, bar.high, y);
            else
                PLOTS_ADD(plots, "0 %g 0 %g %g %g\n", y, bar.value, y - thickness / 2,
                          y + thickness / 2);
        }
        PLOTS_ADD(plots, "e\n");
    }
}

const char *plots_cost(Plots *plots, const json_t *groups, CostPlot kind, bool on_host) {
    double longest = 0;
    g_autoptr(json_t) series = collect_bars(groups, kind, on_host, &longest);
    size_t count = json_object_size(series);
    size_t ops = json_array_size(groups);
    if (count == 0)
        return NULL;
    const char *file = plots_begin(plots, 680, 110 + (int)ops * 30);
    const char *labels[] = {
        [PLOT_STREAMING] = "billion elements per second",
        [PLOT_COMPUTE] = on_host ? "nanoseconds per element" : "picoseconds per element",
        [PLOT_INSTRUCTIONS] = "PTX instructions executed per element (a count, not a time)"};
    PLOTS_ADD(plots,
              "set xlabel '%s'\nset xrange [0:%g]\nset yrange [%g:-0.6]\n"
              "set grid xtics lc '#bbbbbb'\nset ytics scale 0 format '' (",
              labels[kind], longest > 0 ? 1.05 * longest : 1, (double)ops - 0.4);
    for (size_t i = 0; i < ops; i++) {
        /* A tic's label is a format, in which a percent sign must be doubled. */
        g_autoptr(GString) name =
            g_string_new(json_text(json_array_get(json_array_get(groups, i), 0), "op"));
        g_string_replace(name, "%", "%%", 0);
        g_string_append_printf(name, " %s",
                               json_text(json_array_get(json_array_get(groups, i), 0), "dtype"));
        PLOTS_ADD(plots, "%s", i > 0 ? ", " : "");
        plots_quote(plots, name->str);
        PLOTS_ADD(plots, " %zu", i);
    }
    PLOTS_ADD(plots, ")\nplot ");
    const char *variant;
    json_t *points;
    json_object_foreach(series, variant, points) {
        PLOTS_ADD(plots, "'-' with boxxyerror lc '%s' title ", plots_colour(variant));
        plots_quote(plots, variant);
        PLOTS_ADD(plots, ", '-' with lines lc 'black' lw 1.5 notitle, ");
    }
    PLOTS_ADD(plots, "\n");
    double thickness = 0.75 / (double)count;
    double offset = (thickness - 0.75) / 2;
    json_object_foreach(series, variant, points) {
        add_bars(plots, points, offset, thickness);
        offset += thickness;
    }
    return file;
}

const char *plots_by_size(Plots *plots, const json_t *rows) {
    const char *file = NULL;
    g_autoptr(GString) data = g_string_new("\n");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *sizes = json_object_get(json_object_get(row, "timing"), "by_size");
        if (json_array_size(sizes) == 0 || json_text(row, "same_as"))
            continue;
        bool first = !file;
        if (first) {
            file = plots_begin(plots, 680, 380);
            PLOTS_ADD(
                plots,
                "set logscale xy\nset xlabel 'elements'\nset ylabel 'billion elements per second'\n"
                "set format x '%%.0e'\nset grid lc '#bbbbbb'\nunset mxtics\n");
        }
        plots_series(plots, row, first, "yerrorlines pt 7 ps 0.5 lw 2");
        for (size_t j = 0; j < json_array_size(sizes); j++) {
            const json_t *time = json_object_get(json_array_get(sizes, j), "ns_per_element");
            g_string_append_printf(data, "%g %g %g %g\n",
                                   json_number(json_array_get(sizes, j), "elements"),
                                   1 / json_number(time, "median"), 1 / json_number(time, "high"),
                                   1 / json_number(time, "low"));
        }
        g_string_append(data, "e\n");
    }
    if (file)
        PLOTS_ADD(plots, "%s", data->str);
    return file;
}
