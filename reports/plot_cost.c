/* Plots of what ops cost, with confidence intervals for times. */
#include "reports/plots.h"

#include "reports/borrowed.h"

#include <math.h>

typedef struct {
    double value, low, high;
    double ceiling; /* the rate at copy bandwidth, or 0 */
    size_t group;   /* the index of its op, in a plot of several */
} Bar;

/* Billions of elements per second. */
static Bar rate_bar(const Streaming *streaming) {
    const Estimate *time = &streaming->ns_per_element;
    double ceiling = 1 / (time->median * streaming->copy_share);
    return (Bar){1 / time->median, 1 / time->high, 1 / time->low,
                 .ceiling = isfinite(ceiling) ? ceiling : 0};
}

/* False if the row does not belong in this plot, or has no such cost. */
static bool find_bar(const Row *row, CostPlot kind, bool on_host, Bar *bar) {
    const Timing *timing = row->cost.timing;
    if ((row->evidence == EVIDENCE_CPU) != on_host)
        return false;
    if (kind == PLOT_STREAMING && timing) {
        *bar = rate_bar(&timing->streaming);
    } else if (kind == PLOT_COMPUTE && timing && timing->compute) {
        const Estimate *net = &timing->compute->net_ns_per_element;
        double scale = on_host ? 1 : 1000;
        *bar = (Bar){scale * net->median, scale * net->low, .high = scale * net->high};
    } else if (kind == PLOT_INSTRUCTIONS && row->cost.instructions) {
        double total = row->cost.instructions->total;
        *bar = (Bar){.value = total, .low = total, .high = total};
    } else {
        return false;
    }
    return isfinite(bar->value + bar->low + bar->high);
}

/* The bars of one variant. */
typedef struct {
    const char *variant;
    LIST_OF(Bar) bars;
} BarSeries;

typedef struct {
    LIST_OF(BarSeries) series;
    double longest;
} BarChart;

static void bar_chart_clear(BarChart *chart) {
    FOR_EACH (series, chart->series)
        g_free(series->bars.at);
    g_free(chart->series.at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BarChart, bar_chart_clear)

/* Adds it if it is not there. */
static BarSeries *series_of(BarChart *chart, const char *variant) {
    FOR_EACH (series, chart->series)
        if (g_str_equal(series->variant, variant))
            return series;
    BarSeries *series = LIST_NEW(chart->series);
    series->variant = variant;
    return series;
}

static BarChart collect_bars(const Groups *groups, CostPlot kind, bool on_host) {
    BarChart chart = {0};
    for (size_t i = 0; i < groups->count; i++) {
        FOR_EACH (row, groups->at[i]) {
            Bar bar;
            if (!find_bar(row, kind, on_host, &bar))
                continue;
            bar.group = i;
            BarSeries *series = series_of(&chart, row->key.variant);
            LIST_ADD(series->bars, bar);
            chart.longest = fmax(chart.longest, fmax(bar.high, bar.ceiling));
        }
    }
    return chart;
}

/* The data of three clauses: the boxes, their whiskers, and the ceilings. */
static void add_bars(Plots *plots, const BarSeries *series, double offset, double thickness) {
    FOR_EACH (bar, series->bars) {
        double y = (double)bar->group + offset;
        PLOTS_ADD(plots, "0 %g 0 %g %g %g\n", y, bar->value, y - thickness / 2, y + thickness / 2);
    }
    PLOTS_ADD(plots, "e\n");
    FOR_EACH (bar, series->bars) {
        double y = (double)bar->group + offset;
        PLOTS_ADD(plots, "%g %g\n%g %g\n\n", bar->low, y, bar->high, y);
    }
    PLOTS_ADD(plots, "e\n");
    FOR_EACH (bar, series->bars) {
        double y = (double)bar->group + offset;
        double ceiling = bar->ceiling > 0 ? bar->ceiling : -1e30;
        PLOTS_ADD(plots, "%g %g\n%g %g\n\n", ceiling, y - thickness / 1.5, ceiling,
                  y + thickness / 1.5);
    }
    PLOTS_ADD(plots, "e\n");
}

/* Where the bars come from. */
static const char *origin_of(CostPlot kind, bool on_host) {
    if (on_host)
        return "cpu";
    return kind == PLOT_INSTRUCTIONS ? "count" : "gpu";
}

static const char *label_of(CostPlot kind, bool on_host) {
    const char *labels[] = {
        [PLOT_STREAMING] = "billion elements per second",
        [PLOT_COMPUTE] = on_host ? "nanoseconds per element" : "picoseconds per element",
        [PLOT_INSTRUCTIONS] = "Instructions executed per element (a count, not a time)"};
    return labels[kind];
}

/* These are labels and not tics, whose text gnuplot takes for a format, and cuts at 49 bytes even
 * inside a character. */
static void add_op_names(Plots *plots, const Groups *groups) {
    enum { LONGEST_NAME = 44 };
    long widest = 0;
    for (size_t i = 0; i < groups->count; i++) {
        const RowKey *key = &groups->at[i].at[0].key;
        long length = g_utf8_strlen(key->op, -1);
        g_autofree char *start = g_utf8_substring(key->op, 0, MIN(length, LONGEST_NAME));
        g_autofree char *name = g_strdup_printf(
            "%s%s %s", start, length > LONGEST_NAME ? "\u2026" : "", key->format->name);
        widest = MAX(widest, g_utf8_strlen(name, -1));
        PLOTS_ADD(plots, "set label ");
        plots_quote(plots, name);
        PLOTS_ADD(plots, " at graph 0, first %zu right offset -1,0 tc " PLOTS_INK "\n", i);
    }
    PLOTS_ADD(plots, "unset ytics\nset lmargin %ld\n", 3 + widest * 4 / 5);
}

const char *plots_cost(Plots *plots, const Groups *groups, CostPlot kind, bool on_host) {
    g_auto(BarChart) chart = collect_bars(groups, kind, on_host);
    if (chart.series.count == 0)
        return NULL;
    size_t lines = groups->count == 1 ? chart.series.count : groups->count;
    const char *file = plots_begin(plots, 680, 130 + 30 * (int)lines);
    PLOTS_ADD(plots,
              "set xlabel '%s'\nset xrange [0:%g]\nset yrange [%g:-0.6]\n"
              "set grid xtics " PLOTS_GRID "\n",
              label_of(kind, on_host), chart.longest > 0 ? 1.05 * chart.longest : 1,
              (double)groups->count - 0.4);
    add_op_names(plots, groups);
    PLOTS_ADD(plots, "plot ");
    FOR_EACH (series, chart.series) {
        PLOTS_ADD(plots, "'-' with boxxyerror lc '%s' title ", plots_colour(series->variant));
        g_autofree char *title =
            g_strdup_printf("%s (%s)", series->variant, origin_of(kind, on_host));
        plots_quote(plots, title);
        PLOTS_ADD(plots, ", '-' with lines lc " PLOTS_INK
                         " lw 2 notitle, '-' with lines dt (4,3) lw 2 lc " PLOTS_INK " notitle, ");
    }
    PLOTS_ADD(plots, "\n");
    double thickness = 0.75 / (double)chart.series.count;
    double offset = (thickness - 0.75) / 2;
    FOR_EACH (series, chart.series) {
        add_bars(plots, series, offset, thickness);
        offset += thickness;
    }
    return file;
}

/* The data of one clause: the rate at each size, or else its ceiling. */
static void add_rates(Plots *plots, const StreamingList *sizes, bool of_ceiling) {
    FOR_EACH (size, *sizes) {
        Bar bar = rate_bar(size);
        PLOTS_ADD(plots, "%g %g %g %g\n", (double)size->elements,
                  of_ceiling ? bar.ceiling : bar.value, bar.low, bar.high);
    }
    PLOTS_ADD(plots, "e\n");
}

const char *plots_by_size(Plots *plots, const Rows *rows) {
    g_auto(BorrowedRows) chosen = {0};
    FOR_EACH (row, *rows)
        if (row->cost.timing && row->cost.timing->by_size.count > 0 && !rows_repeat(rows, row))
            LIST_ADD(chosen, *row);
    const char *file = NULL;
    if (chosen.count > 0) {
        file = plots_begin(plots, 680, 380);
        PLOTS_ADD(
            plots,
            "set logscale xy\nset xlabel 'elements'\nset ylabel 'billion elements per second'\n"
            "set format x '%%.0e'\nset grid " PLOTS_GRID "\nunset mxtics\n");
    }
    FOR_EACH (row, chosen) {
        plots_series(plots, row, row == chosen.at, "yerrorlines pt 7 ps 0.5 lw 2");
        PLOTS_ADD(plots, ", '-' with lines dt (6,5) lc '%s' notitle",
                  plots_colour(row->key.variant));
    }
    PLOTS_ADD(plots, "\n");
    FOR_EACH (row, chosen) {
        add_rates(plots, &row->cost.timing->by_size, false);
        add_rates(plots, &row->cost.timing->by_size, true);
    }
    return file;
}

/* A row's error, and what it costs. */
typedef struct {
    const Row *row;
    double error;
    Bar cost;
} TradeOff;

typedef LIST_OF(TradeOff) TradeOffs;

static TradeOffs find_trade_offs(const Rows *rows, CostPlot kind, bool on_host) {
    TradeOffs found = {0};
    FOR_EACH (row, *rows) {
        MaybeReal error = row->accuracy.max[METRIC_ULP_NORMAL];
        Bar cost;
        if (error.known && !rows_repeat(rows, row) && find_bar(row, kind, on_host, &cost))
            LIST_ADD(found, {row, error.value, cost});
    }
    return found;
}

static const char *add_trade_offs(Plots *plots, const TradeOffs *all, const char *label) {
    const double lowest = 0.1;
    const double highest = 1e8;
    double largest_cost = 0;
    double largest_error = 1;
    FOR_EACH (one, *all) {
        largest_cost = fmax(largest_cost, one->cost.high);
        largest_error = fmax(largest_error, one->error);
    }
    const char *file = plots_begin(plots, 680, 360);
    PLOTS_ADD(plots,
              "set xlabel '%s'\nset ylabel 'normal ULP'\nset xrange [0:%g]\nset logscale y\n"
              "set yrange [%g:%g]\nset grid " PLOTS_GRID "\nset key maxcols 2\n"
              "set ytics ('\u22640.1' 0.1, '1' 1, '10' 10, '100' 100, "
              "'1e4' 1e4, '1e6' 1e6, '\u22651e8' 1e8)\n",
              label, largest_cost > 0 ? 1.1 * largest_cost : 1, lowest / 2,
              3 * fmin(largest_error, highest));
    for (size_t i = 0; i < all->count; i++) {
        g_autofree char *style = g_strdup_printf("xerrorbars pt %zu ps %g lw 2", 7 + 2 * (i % 4),
                                                 1.5 - 0.15 * (double)(i % 4));
        plots_series(plots, all->at[i].row, i == 0, style);
    }
    PLOTS_ADD(plots, "\n");
    FOR_EACH (one, *all)
        PLOTS_ADD(plots, "%g %g %g %g\ne\n", one->cost.value, CLAMP(one->error, lowest, highest),
                  one->cost.low, one->cost.high);
    return file;
}

/* Against the first of these costs that some row has. */
const char *plots_trade(Plots *plots, const Rows *rows) {
    static const struct {
        CostPlot kind;
        bool on_host;
    } costs[] = {{PLOT_COMPUTE, false}, {PLOT_INSTRUCTIONS, false}, {PLOT_COMPUTE, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++) {
        TradeOffs found = find_trade_offs(rows, costs[i].kind, costs[i].on_host);
        if (found.count == 0)
            continue;
        const char *file = add_trade_offs(plots, &found, label_of(costs[i].kind, costs[i].on_host));
        g_free(found.at);
        return file;
    }
    return NULL;
}
