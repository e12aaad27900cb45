/* Plots of what ops cost, with confidence intervals for times. */
#include "reports/plots.h"

#include "reports/results.h"

#include <math.h>

typedef struct {
    double value, low, high;
    double ceiling; /* the rate at copy bandwidth, or 0 */
} Bar;

static double ceiling_of(const json_t *streaming) {
    double ceiling = 1 / (json_number(json_object_get(streaming, "ns_per_element"), "median") *
                          json_number(streaming, "copy_share"));
    return isfinite(ceiling) ? ceiling : 0;
}

static bool find_bar(const json_t *row, CostPlot kind, bool on_host, Bar *bar) {
    const json_t *timing = json_member(row, "timing");
    const json_t *time =
        kind == PLOT_STREAMING
            ? json_object_get(json_object_get(timing, "streaming"), "ns_per_element")
            : json_object_get(json_object_get(timing, "compute"), "net_ns_per_element");
    double total = json_number(json_object_get(row, "instructions"), "total");
    double unit = on_host ? 1 : 1000;
    if (kind == PLOT_INSTRUCTIONS)
        *bar = (Bar){total, total, total, 0};
    else if (kind == PLOT_STREAMING)
        *bar =
            (Bar){1 / json_number(time, "median"), 1 / json_number(time, "high"),
                  1 / json_number(time, "low"), ceiling_of(json_object_get(timing, "streaming"))};
    else
        *bar = (Bar){unit * json_number(time, "median"), unit * json_number(time, "low"),
                     unit * json_number(time, "high"), 0};
    return (kind == PLOT_INSTRUCTIONS ? json_member(row, "instructions") : time) &&
           isfinite(bar->value + bar->low + bar->high) &&
           g_str_equal(json_text(row, "evidence"), "cpu") == on_host;
}

/* Maps each variant that has bars to its points: [group, value, low, high, ceiling]. */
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
            json_array_append_new(
                json_object_get(series, variant),
                json_pack("[fffff]", (double)i, bar.value, bar.low, bar.high, bar.ceiling));
            *longest = fmax(*longest, fmax(bar.high, bar.ceiling));
        }
    }
    return series;
}

static void add_bars(Plots *plots, const json_t *points, double offset, double thickness) {
    enum { BOXES, WHISKERS, CEILINGS, LAYERS };
    for (int layer = 0; layer < LAYERS; layer++) {
        for (size_t i = 0; i < json_array_size(points); i++) {
            Bar bar = {0};
            double y = 0;
            json_unpack(json_array_get(points, i), "[fffff]", &y, &bar.value, &bar.low, &bar.high,
                        &bar.ceiling);
            y += offset;
            double ceiling = bar.ceiling > 0 ? bar.ceiling : -1e30;
            if (layer == BOXES)
                PLOTS_ADD(plots, "0 %g 0 %g %g %g\n", y, bar.value, y - thickness / 2,
                          y + thickness / 2);
            else if (layer == WHISKERS)
                PLOTS_ADD(plots, "%g %g\n%g %g\n\n", bar.low, y, bar.high, y);
            else
                PLOTS_ADD(plots, "%g %g\n%g %g\n\n", ceiling, y - thickness / 1.5, ceiling,
                          y + thickness / 1.5);
        }
        PLOTS_ADD(plots, "e\n");
    }
}

static const char *label_of(CostPlot kind, bool on_host) {
    const char *labels[] = {
        [PLOT_STREAMING] = "billion elements per second",
        [PLOT_COMPUTE] = on_host ? "nanoseconds per element" : "picoseconds per element",
        [PLOT_INSTRUCTIONS] = "PTX instructions executed per element (a count, not a time)"};
    return labels[kind];
}

/* These are labels and not tics, whose text gnuplot takes for a format, and cuts at 49 bytes even
 * inside a character. */
static void add_op_names(Plots *plots, const json_t *groups) {
    enum { LONGEST_NAME = 44 };
    long widest = 0;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *row = json_array_get(json_array_get(groups, i), 0);
        const char *op = json_text(row, "op");
        g_autofree char *start = g_utf8_substring(op, 0, MIN(g_utf8_strlen(op, -1), LONGEST_NAME));
        g_autofree char *name = g_strdup_printf("%s%s %s", start, op[strlen(start)] ? "\u2026" : "",
                                                json_text(row, "dtype"));
        widest = MAX(widest, g_utf8_strlen(name, -1));
        PLOTS_ADD(plots, "set label ");
        plots_quote(plots, name);
        PLOTS_ADD(plots, " at graph 0, first %zu right offset -1,0 tc " PLOTS_INK "\n", i);
    }
    PLOTS_ADD(plots, "unset ytics\nset lmargin %ld\n", 3 + widest * 4 / 5);
}

const char *plots_cost(Plots *plots, const json_t *groups, CostPlot kind, bool on_host) {
    double longest = 0;
    g_autoptr(json_t) series = collect_bars(groups, kind, on_host, &longest);
    size_t count = json_object_size(series);
    size_t ops = json_array_size(groups);
    if (count == 0)
        return NULL;
    const char *file = plots_begin(plots, 680, 130 + (int)ops * (ops == 1 ? 30 * (int)count : 30));
    PLOTS_ADD(plots,
              "set xlabel '%s'\nset xrange [0:%g]\nset yrange [%g:-0.6]\n"
              "set grid xtics " PLOTS_GRID "\n",
              label_of(kind, on_host), longest > 0 ? 1.05 * longest : 1, (double)ops - 0.4);
    add_op_names(plots, groups);
    PLOTS_ADD(plots, "plot ");
    const char *variant;
    json_t *points;
    json_object_foreach(series, variant, points) {
        PLOTS_ADD(plots, "'-' with boxxyerror lc '%s' title ", plots_colour(variant));
        g_autofree char *title = g_strdup_printf("%s (%s)", variant,
                                                 on_host                     ? "cpu"
                                                 : kind == PLOT_INSTRUCTIONS ? "count"
                                                                             : "gpu");
        plots_quote(plots, title);
        PLOTS_ADD(plots, ", '-' with lines lc " PLOTS_INK
                         " lw 2 notitle, '-' with lines dt (4,3) lw 2 lc " PLOTS_INK " notitle, ");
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
    g_autoptr(GString) data = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *sizes = json_object_get(json_object_get(row, "timing"), "by_size");
        if (json_array_size(sizes) == 0 || results_repeats(rows, row))
            continue;
        if (data->len == 0) {
            file = plots_begin(plots, 680, 380);
            PLOTS_ADD(
                plots,
                "set logscale xy\nset xlabel 'elements'\nset ylabel 'billion elements per second'\n"
                "set format x '%%.0e'\nset grid " PLOTS_GRID "\nunset mxtics\n");
        }
        plots_series(plots, row, data->len == 0, "yerrorlines pt 7 ps 0.5 lw 2");
        PLOTS_ADD(plots, ", '-' with lines dt (6,5) lc '%s' notitle",
                  plots_colour(json_text(row, "variant")));
        for (size_t j = 0; j < 2 * json_array_size(sizes); j++) {
            const json_t *size = json_array_get(sizes, j % json_array_size(sizes));
            const json_t *time = json_object_get(size, "ns_per_element");
            g_string_append_printf(data, "%g %g %g %g\n%s", json_number(size, "elements"),
                                   j < json_array_size(sizes) ? 1 / json_number(time, "median")
                                                              : ceiling_of(size),
                                   1 / json_number(time, "high"), 1 / json_number(time, "low"),
                                   (j + 1) % json_array_size(sizes) == 0 ? "e\n" : "");
        }
    }
    PLOTS_ADD(plots, "\n%s", data->str);
    return file;
}

/* The rows that have an error and this kind of cost, with the largest of each. */
static json_t *priced(const json_t *rows, CostPlot kind, bool on_host, double *cost,
                      double *error) {
    json_t *chosen = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        Bar bar;
        if (!json_member(row, "max_ulp_normal") || results_repeats(rows, row) ||
            !find_bar(row, kind, on_host, &bar))
            continue;
        json_array_append(chosen, row);
        *cost = fmax(*cost, bar.high);
        *error = fmax(*error, json_number(row, "max_ulp_normal"));
    }
    return chosen;
}

const char *plots_trade(Plots *plots, const json_t *rows) {
    static const struct {
        CostPlot kind;
        bool on_host;
    } costs[] = {{PLOT_COMPUTE, false}, {PLOT_INSTRUCTIONS, false}, {PLOT_COMPUTE, true}};
    const double lowest = 0.1;
    const double highest = 1e8;
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++) {
        double cost = 0;
        double error = 1;
        g_autoptr(json_t) chosen = priced(rows, costs[i].kind, costs[i].on_host, &cost, &error);
        if (json_array_size(chosen) == 0)
            continue;
        const char *file = plots_begin(plots, 680, 360);
        PLOTS_ADD(plots,
                  "set xlabel '%s'\nset ylabel 'normal ULP'\nset xrange [0:%g]\nset logscale "
                  "y\nset yrange [%g:%g]\n"
                  "set grid " PLOTS_GRID
                  "\nset key maxcols 2\nset ytics ('\u22640.1' 0.1, '1' 1, '10' 10, '100' 100, "
                  "'1e4' 1e4, '1e6' 1e6, '\u22651e8' 1e8)\n",
                  label_of(costs[i].kind, costs[i].on_host), cost > 0 ? 1.1 * cost : 1, lowest / 2,
                  3 * fmin(error, highest));
        for (size_t j = 0; j < json_array_size(chosen); j++) {
            g_autofree char *style = g_strdup_printf("xerrorbars pt %zu ps %g lw 2",
                                                     7 + 2 * (j % 4), 1.5 - 0.15 * (double)(j % 4));
            plots_series(plots, json_array_get(chosen, j), j == 0, style);
        }
        PLOTS_ADD(plots, "\n");
        for (size_t j = 0; j < json_array_size(chosen); j++) {
            Bar bar;
            find_bar(json_array_get(chosen, j), costs[i].kind, costs[i].on_host, &bar);
            PLOTS_ADD(
                plots, "%g %g %g %g\ne\n", bar.value,
                CLAMP(json_number(json_array_get(chosen, j), "max_ulp_normal"), lowest, highest),
                bar.low, bar.high);
        }
        return file;
    }
    return NULL;
}
