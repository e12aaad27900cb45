/* The plots of one op's errors: against input, over the plane of two arguments, and by size. */
#include "reports/plots.h"

#include "reference/format.h"
#include "reports/results.h"

#include <math.h>

/* The rows that are worth a line: those of distinct code that have errors to show. */
static json_t *drawable(const json_t *rows) {
    json_t *chosen = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (!results_repeats(rows, row) && json_member(row, "max_ulp") &&
            json_array_size(json_object_get(row, "regions")) > 0)
            json_array_append(chosen, row);
    }
    return chosen;
}

/* The x axis is the ordinal, which makes it a signed logarithmic one that includes zero. */
typedef struct {
    const Format *format;
    uint64_t origin; /* so that a narrow range of f64 keeps its places apart */
    double low, high;
    double largest_error;
} Axes;

static const double lowest_error = 1e-3, highest_error = 1e8;

static double place(const Axes *axes, double value) {
    return (double)((__int128)format_ordinal(axes->format, value) - axes->origin);
}

static Axes measure_axes(const json_t *rows) {
    Axes axes = {format_find(json_text(json_array_get(rows, 0), "dtype"), NULL), 0, INFINITY, 0, 1};
    const json_t *lowest = json_array_get(json_object_get(json_array_get(rows, 0), "regions"), 0);
    if (lowest)
        axes.origin = format_ordinal(axes.format, results_value(json_object_get(lowest, "from")));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *regions = json_object_get(json_array_get(rows, i), "regions");
        for (size_t j = 0; j < json_array_size(regions); j++) {
            const json_t *region = json_array_get(regions, j);
            double from = results_value(json_object_get(region, "from"));
            if (isnan(from))
                continue;
            axes.low = fmin(axes.low, place(&axes, from));
            axes.high =
                fmax(axes.high, place(&axes, results_value(json_object_get(region, "to"))) + 1);
            axes.largest_error = fmax(axes.largest_error, json_number(region, "max_ulp"));
        }
    }
    return axes;
}

/* Round numbers if the axis spans many decades, and else evenly spaced ones. */
static void add_input_tics(Plots *plots, const Axes *axes, char axis) {
    static const double round[] = {-1e30, -1e15, -1, -1e-15, 0, 1e-15, 1, 1e15, 1e30};
    enum { EVEN_TICS = 5 };
    /* The list suits f32, and is stretched to other formats' exponents. */
    double power = axes->format->emax > 127 ? 8 : axes->format->emax < 127 ? 2.0 / 15 : 1;
    bool wide =
        axes->high - axes->low > place(axes, pow(1e30, power)) - place(axes, pow(1e-15, power));
    PLOTS_ADD(plots, "set %ctics font ',12' (", axis);
    for (size_t i = 0; i < (wide ? G_N_ELEMENTS(round) : EVEN_TICS); i++) {
        double value = wide ? copysign(pow(fabs(round[i]), power), round[i]) : 0;
        double at = wide ? place(axes, value)
                         : axes->low + (axes->high - 1 - axes->low) * (double)i / (EVEN_TICS - 1);
        PLOTS_ADD(plots, "%s'%.*g' %.0f", i > 0 ? ", " : "", axes->high - axes->low < 1e6 ? 9 : 4,
                  wide ? value : format_value(axes->format, axes->origin + (uint64_t)fmax(at, 0)),
                  at);
    }
    PLOTS_ADD(plots, ")\n");
}

/* Shading, and above it a strip for each variant. */
static void add_fault_strip(Plots *plots, const Axes *axes, const json_t *row, size_t index) {
    const json_t *faults = json_object_get(row, "faults");
    double least = (axes->high - axes->low) / 150;
    for (size_t i = 0; i < json_array_size(faults); i++) {
        const json_t *ranges = json_object_get(json_array_get(faults, i), "ranges");
        for (size_t j = 0; j < json_array_size(ranges); j++) {
            double low = results_value(json_array_get(json_array_get(ranges, j), 0));
            double high = results_value(json_array_get(json_array_get(ranges, j), 1));
            if (isnan(low))
                continue;
            double from = fmin(place(axes, low), axes->high - least);
            for (int strip = 0; strip < 2; strip++)
                PLOTS_ADD(plots,
                          "set object rect from first %.17g, graph %g to first %.17g, graph %g fc "
                          "'%s' fs %s\n",
                          from, 0.995 - 0.022 * (double)index,
                          fmax(place(axes, high) + 1, from + least),
                          strip ? 0.977 - 0.022 * (double)index : 0,
                          plots_colour(json_text(row, "variant")),
                          strip ? "solid noborder front" : "transparent solid 0.12 noborder back");
        }
    }
}

/* The most that a bound allows in a region, in ULP, or NaN. Bounds are distances from `want`, which
 * is itself up to half an ULP off. An absolute one is taken at the region's worst case. */
static double allowed_in(const Format *format, const Bound *bound, const json_t *region) {
    const json_t *worst = json_member(region, "worst");
    double from = results_value(json_object_get(region, "from"));
    double to = results_value(json_object_get(region, "to"));
    size_t index = bound_clause(
        bound, worst ? results_value(json_array_get(json_object_get(worst, "input"), 0)) : from,
        NAN);
    if (index == bound->count || !json_member(region, "max_ulp"))
        return NAN;
    const Clause *clause = &bound->clauses[index];
    double limit =
        clause->limit + (clause->slope == 0 ? 0 : clause->slope * fmax(fabs(from), fabs(to)));
    double binade = fmax(logb(results_value(json_object_get(worst, "want"))), format->emin);
    if (clause->unit == UNIT_ABSOLUTE)
        return worst ? limit / exp2(binade + 1 - format->precision) + 0.5 : (double)NAN;
    return (clause->unit == UNIT_STEPS ? floor(limit) : ldexp(limit, format->precision)) + 0.5;
}

/* A step for each region: its largest error, or else what its bound allows. */
static void add_steps(Plots *plots, const Axes *axes, const json_t *row, bool of_bound) {
    const json_t *regions = json_object_get(row, "regions");
    Bound bound = {0};
    bound.count = results_bound(row, &bound, NULL) ? bound.count : 0;
    double end = axes->low;
    double level = NAN;
    /* gnuplot refuses a series without points, and leaves out one that is off the plot. */
    PLOTS_ADD(plots, "-1e30 1\n\n");
    for (size_t j = 0; j <= json_array_size(regions); j++) {
        const json_t *region = json_array_get(regions, j);
        double from = place(axes, results_value(json_object_get(region, "from")));
        double error =
            of_bound ? allowed_in(axes->format, &bound, region) : json_number(region, "max_ulp");
        error = !json_member(region, "max_ulp") || from >= axes->high ||
                        (of_bound && !(error <= highest_error))
                    ? (double)NAN
                    : CLAMP(error, lowest_error, highest_error);
        bool joined = fabs(from - end) <= axes->high * 1e-12;
        if (!isnan(level) && (error != level || !joined))
            PLOTS_ADD(plots, "%.0f %g\n", end, level);
        if (!isnan(error) && (error != level || !joined))
            PLOTS_ADD(plots, "%s%.0f %g\n", joined && !isnan(level) ? "" : "\n", from, error);
        end = place(axes, results_value(json_object_get(region, "to"))) + 1;
        level = error;
    }
    PLOTS_ADD(plots, "e\n");
}

const char *plots_error_by_input(Plots *plots, const json_t *rows) {
    g_autoptr(json_t) chosen = drawable(rows);
    size_t count = json_array_size(chosen);
    Axes axes = measure_axes(rows);
    if (count == 0 || !(axes.low < axes.high))
        return NULL;
    const char *file = plots_begin(plots, 680, 420);
    double top = CLAMP(2 * axes.largest_error, 5, highest_error);
    PLOTS_ADD(plots, "set xrange [%.0f.:%.0f.]\nset logscale y\nset yrange [%g:%g]\n", axes.low,
              axes.high, lowest_error / 1.5, top * pow(top / lowest_error, 0.16));
    PLOTS_ADD(plots,
              "set xlabel 'input x'\nset ylabel 'largest error (ULP)'\nset grid ytics " PLOTS_GRID
              "\n"
              "set ytics ('\u22640.001' 0.001, '0.01' 0.01, '0.1' 0.1, '1' 1, '10' 10, '100' 100, "
              "'1e4' 1e4, '1e6' 1e6, '\u22651e8' 1e8)\n");
    add_input_tics(plots, &axes, 'x');
    for (size_t i = 0; i < count; i++)
        add_fault_strip(plots, &axes, json_array_get(chosen, i), i);
    /* Later lines are thinner, so that equal errors leave every colour visible. */
    for (size_t i = 0; i < count; i++) {
        g_autofree char *style = g_strdup_printf("lines lw %g", 1 + 1.2 * (double)(count - 1 - i));
        plots_series(plots, json_array_get(chosen, i), i == 0, style);
    }
    for (size_t i = 0; i < count; i++)
        PLOTS_ADD(plots, ", '-' with lines dt (6,5) lw 1.5 lc '%s' notitle",
                  plots_colour(json_text(json_array_get(chosen, i), "variant")));
    PLOTS_ADD(plots, "\n");
    for (size_t i = 0; i < 2 * count; i++)
        add_steps(plots, &axes, json_array_get(chosen, i % count), i >= count);
    return file;
}

/* Neighbouring cells of one colour are one box. */
static void add_cells(Plots *plots, const Axes *axes, const json_t *map, const char *kinds) {
    const json_t *edges = json_object_get(map, "edges");
    PLOTS_ADD(plots, "-1e30 0 -2e30 -1e30 0 1\n");
    for (size_t x = 0; x + 1 < json_array_size(edges); x++) {
        const char *line = json_string_value(json_array_get(json_object_get(map, "cells"), x));
        for (size_t y = 0; line && line[y += strcspn(line + y, kinds)];) {
            size_t end = y + strspn(line + y, kinds);
            const size_t corners[] = {x, x + 1, y, end};
            PLOTS_ADD(plots, "0 0");
            for (size_t i = 0; i < G_N_ELEMENTS(corners); i++)
                PLOTS_ADD(plots, " %.0f",
                          place(axes, results_value(json_array_get(edges, corners[i]))) +
                              (corners[i] + 1 == json_array_size(edges)));
            PLOTS_ADD(plots, "\n");
            y = end;
        }
    }
    PLOTS_ADD(plots, "e\n");
}

const char *plots_map(Plots *plots, const json_t *rows, size_t index) {
    /* Darker is worse, so that no reader has to tell hues apart. */
    static const char *const levels[][3] = {
        {"012", "\u22640.5", "#deebf7"},  {"34", "\u22641", "#a6cee3"},
        {"56", "\u22642", "#6baed6"},     {"78", "\u226416", "#2b7bba"},
        {"9ab", "\u22642^16", "#084594"}, {"c", "more", "#6a3d9a"},
        {"!", "fault", "#e66100"}};
    const json_t *row = json_array_get(rows, index);
    const json_t *map = json_member(row, "map");
    const json_t *edges = json_object_get(map, "edges");
    if (json_array_size(edges) < 2 || results_repeats(rows, row))
        return NULL;
    Axes axes = {.format = format_find(json_text(row, "dtype"), NULL)};
    axes.origin = format_ordinal(axes.format, results_value(json_array_get(edges, 0)));
    axes.high =
        fmax(place(&axes, results_value(json_array_get(edges, json_array_size(edges) - 1))), 0) + 1;
    const char *file = plots_begin(plots, 680, 480);
    g_autofree char *title = g_strdup_printf("%s (%s): largest error in ULP",
                                             json_text(row, "variant"), json_text(row, "evidence"));
    PLOTS_ADD(
        plots,
        "set xrange [0:%.0f.]\nset yrange [0:%.0f.]\nset xlabel 'input x'\nset ylabel 'input y'\n"
        "set key above horizontal width 0.5\nset style fill solid border\nset title ",
        axes.high, axes.high);
    plots_quote(plots, title);
    PLOTS_ADD(plots, "\n");
    add_input_tics(plots, &axes, 'x');
    add_input_tics(plots, &axes, 'y');
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        PLOTS_ADD(plots, "%s '-' with boxxyerror lc '%s' title '%s'", i ? "," : "plot",
                  levels[i][2], levels[i][1]);
    PLOTS_ADD(plots, "\n");
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        add_cells(plots, &axes, map, levels[i][0]);
    return file;
}

const char *plots_histogram(Plots *plots, const json_t *rows) {
    g_autoptr(json_t) chosen = drawable(rows);
    size_t count = json_array_size(chosen);
    const json_t *bins = json_object_get(json_array_get(chosen, 0), "histogram");
    if (json_array_size(bins) < 2)
        return NULL;
    const char *file = plots_begin(plots, 680, 420);
    PLOTS_ADD(plots,
              "set logscale y\nset yrange [0.5:%g]\nset format y '%%.0e'\nset xrange [-0.6:%g]\n",
              2 * fmax(json_number(json_array_get(chosen, 0), "inputs"), 5),
              (double)json_array_size(bins) - 0.4);
    PLOTS_ADD(plots,
              "set xlabel 'error (ULP), above the bin before'\nset ylabel 'inputs'\nunset mytics\n"
              "set grid ytics " PLOTS_GRID "\nset xtics font ',10' scale 0 ('\u22480' 0");
    for (size_t bin = 1; bin < json_array_size(bins); bin++) {
        const json_t *edge = json_member(json_array_get(bins, bin), "up_to");
        if (json_number_value(edge) > 1000)
            PLOTS_ADD(plots, ", '\u22642^%d' %zu", ilogb(json_number_value(edge)), bin);
        else if (edge)
            PLOTS_ADD(plots, ", '\u2264%g' %zu", json_number_value(edge), bin);
        else
            PLOTS_ADD(plots, ", 'more' %zu", bin);
    }
    PLOTS_ADD(plots, ")\n");
    for (size_t i = 0; i < count; i++)
        plots_series(plots, json_array_get(chosen, i), i == 0, "boxxyerror");
    PLOTS_ADD(plots, "\n");
    double width = 0.8 / (double)count;
    for (size_t i = 0; i < count; i++) {
        bins = json_object_get(json_array_get(chosen, i), "histogram");
        for (size_t bin = 0; bin < json_array_size(bins); bin++) {
            double left = (double)bin - 0.4 + width * (double)i;
            PLOTS_ADD(plots, "%g 1 %g %g 0.5 %.17g\n", left, left, left + width,
                      fmax(json_number(json_array_get(bins, bin), "count"), 0.5));
        }
        PLOTS_ADD(plots, "e\n");
    }
    return file;
}
