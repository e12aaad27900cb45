/* The plots of one op's errors: against input, over the plane of two arguments, and by size. */
#include "reports/plots.h"

#include "reports/borrowed.h"
#include "reports/figures.h"

#include <math.h>

/* The rows that are worth a line: those of distinct code that have errors to show. */
static BorrowedRows drawable(const Rows *rows) {
    BorrowedRows chosen = {0};
    FOR_EACH (row, *rows)
        if (!rows_repeat(rows, row) && row->accuracy.max[METRIC_ULP].known &&
            row->accuracy.regions.count > 0)
            LIST_ADD(chosen, *row);
    return chosen;
}

/* The x axis is the ordinal, which makes it a signed logarithmic one that includes zero. */
typedef struct {
    const Format *format; /* of the inputs */
    uint64_t origin;      /* so that a narrow range of f64 keeps its places apart */
    double low, high;
    double largest_error;
} Axes;

static const double lowest_error = 1e-3, highest_error = 1e8;

static double place(const Axes *axes, Value value) {
    return (double)((__int128)value.ordinal - axes->origin);
}

static double place_of_real(const Axes *axes, double value) {
    return place(axes, (Value){axes->format, format_ordinal(axes->format, value)});
}

static Axes measure_axes(const Rows *rows) {
    const Row *first = &rows->at[0];
    Axes axes = {.format = first->key.format, .low = INFINITY, .largest_error = 1};
    if (first->accuracy.regions.count > 0)
        axes.origin = first->accuracy.regions.at[0].from.ordinal;
    FOR_EACH (row, *rows) {
        FOR_EACH (region, row->accuracy.regions) {
            if (isnan(value_real(region->from)))
                continue;
            axes.low = fmin(axes.low, place(&axes, region->from));
            axes.high = fmax(axes.high, place(&axes, region->to) + 1);
            axes.largest_error = fmax(axes.largest_error, region->max_ulp.value);
        }
    }
    return axes;
}

/* A power of the round numbers below, which suit f32, that stretches them to a format's range. */
static double stretch_for(const Format *format) {
    if (format->emax == 127)
        return 1;
    return format->emax > 127 ? 8 : 2.0 / 15;
}

static void add_tic(Plots *plots, const Axes *axes, bool first, double value, double at) {
    int digits = axes->high - axes->low < 1e6 ? 9 : 4;
    PLOTS_ADD(plots, "%s'%.*g' %.0f", first ? "" : ", ", digits, value, at);
}

static void add_round_tics(Plots *plots, const Axes *axes) {
    static const double round[] = {-1e30, -1e15, -1, -1e-15, 0, 1e-15, 1, 1e15, 1e30};
    for (size_t i = 0; i < G_N_ELEMENTS(round); i++) {
        double value = copysign(pow(fabs(round[i]), stretch_for(axes->format)), round[i]);
        add_tic(plots, axes, i == 0, value, place_of_real(axes, value));
    }
}

static void add_even_tics(Plots *plots, const Axes *axes) {
    enum { TICS = 5 };
    for (int i = 0; i < TICS; i++) {
        double at = axes->low + (axes->high - 1 - axes->low) * i / (TICS - 1);
        double value = format_value(axes->format, axes->origin + (uint64_t)fmax(at, 0));
        add_tic(plots, axes, i == 0, value, at);
    }
}

/* Round numbers if the axis spans many decades, and else evenly spaced ones. */
static void add_input_tics(Plots *plots, const Axes *axes, char axis) {
    double power = stretch_for(axes->format);
    double many_decades =
        place_of_real(axes, pow(1e30, power)) - place_of_real(axes, pow(1e-15, power));
    PLOTS_ADD(plots, "set %ctics font ',12' (", axis);
    if (axes->high - axes->low > many_decades)
        add_round_tics(plots, axes);
    else
        add_even_tics(plots, axes);
    PLOTS_ADD(plots, ")\n");
}

/* Shading, and above it a strip for each variant. `index` counts the strips from the top. */
static void add_fault_strip(Plots *plots, const Axes *axes, const Row *row, size_t index) {
    static const char rectangle[] =
        "set object rect from first %.17g, graph %g to first %.17g, graph %g fc '%s' fs %s\n";
    const char *colour = plots_colour(row->key.variant);
    double top = 0.995 - 0.022 * (double)index;
    double bottom = 0.977 - 0.022 * (double)index;
    double least = (axes->high - axes->low) / 150;
    FOR_EACH (fault, row->accuracy.faults) {
        FOR_EACH (range, fault->inputs.ranges[0]) {
            if (isnan(value_real(range->low)))
                continue;
            double from = fmin(place(axes, range->low), axes->high - least);
            double to = fmax(place(axes, range->high) + 1, from + least);
            PLOTS_ADD(plots, rectangle, from, top, to, 0.0, colour,
                      "transparent solid 0.12 noborder back");
            PLOTS_ADD(plots, rectangle, from, top, to, bottom, colour, "solid noborder front");
        }
    }
}

static const Format *result_format(const Row *row) {
    const Case *worst = row->accuracy.worst[METRIC_ULP];
    return worst ? worst->got.format : row->key.format;
}

/* The most that a bound allows in a region, in ULP, or NaN. Bounds are distances from `want`, which
 * is itself up to half an ULP off. An absolute one is taken at the region's worst case. */
static double allowed_in(const Format *output, const Bound *bound, const Region *region) {
    const Case *worst = region->worst ? &region->worst->example : NULL;
    double from = value_real(region->from);
    double to = value_real(region->to);
    size_t index = bound_clause(bound, worst ? value_real(worst->input[0]) : from, NAN);
    if (index == bound->count)
        return NAN;
    const Clause *clause = &bound->clauses[index];
    double limit = clause->limit;
    if (clause->slope != 0)
        limit += clause->slope * fmax(fabs(from), fabs(to));
    if (clause->unit == BOUND_STEPS)
        return floor(limit) + 0.5;
    if (clause->unit == BOUND_RELATIVE)
        return ldexp(limit, output->precision) + 0.5;
    if (!worst)
        return NAN;
    double binade = fmax(logb(value_real(worst->want)), output->emin);
    return limit / exp2(binade + 1 - output->precision) + 0.5;
}

/* Where a region's step is drawn: at its largest error, or if there is a bound, at what that
 * allows. NaN leaves a gap. */
static double level_in(const Axes *axes, const Row *row, const Bound *bound, const Region *region) {
    if (!region->max_ulp.known || place(axes, region->from) >= axes->high)
        return NAN;
    if (!bound)
        return CLAMP(region->max_ulp.value, lowest_error, highest_error);
    double allowed = allowed_in(result_format(row), bound, region);
    return allowed <= highest_error ? fmax(allowed, lowest_error) : (double)NAN;
}

/* A step for each region. `bound` may be null. */
static void add_steps(Plots *plots, const Axes *axes, const Row *row, const Bound *bound) {
    double end = axes->low;
    double before = NAN;
    /* gnuplot refuses a series without points, and leaves out one that is off the plot. */
    PLOTS_ADD(plots, "-1e30 1\n\n");
    FOR_EACH (region, row->accuracy.regions) {
        double from = place(axes, region->from);
        double level = level_in(axes, row, bound, region);
        bool joined = !isnan(before) && fabs(from - end) <= axes->high * 1e-12;
        bool continues = joined && level == before;
        if (!continues && !isnan(before))
            PLOTS_ADD(plots, "%.0f %g\n", end, before);
        if (!continues && !isnan(level))
            PLOTS_ADD(plots, "%s%.0f %g\n", joined ? "" : "\n", from, level);
        end = place(axes, region->to) + 1;
        before = level;
    }
    if (!isnan(before))
        PLOTS_ADD(plots, "%.0f %g\n", end, before);
    PLOTS_ADD(plots, "e\n");
}

const char *plots_error_by_input(Plots *plots, const Rows *rows) {
    g_auto(BorrowedRows) chosen = drawable(rows);
    if (chosen.count == 0 || !format_is_float(rows->at[0].key.format))
        return NULL;
    Axes axes = measure_axes(rows);
    if (axes.low >= axes.high)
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
    for (size_t i = 0; i < chosen.count; i++)
        add_fault_strip(plots, &axes, &chosen.at[i], i);
    /* Later lines are thinner, so that equal errors leave every colour visible. */
    for (size_t i = 0; i < chosen.count; i++) {
        g_autofree char *style =
            g_strdup_printf("lines lw %g", 1 + 1.2 * (double)(chosen.count - 1 - i));
        plots_series(plots, &chosen.at[i], i == 0, style);
    }
    FOR_EACH (row, chosen)
        PLOTS_ADD(plots, ", '-' with lines dt (6,5) lw 1.5 lc '%s' notitle",
                  plots_colour(row->key.variant));
    PLOTS_ADD(plots, "\n");
    FOR_EACH (row, chosen)
        add_steps(plots, &axes, row, NULL);
    FOR_EACH (row, chosen) {
        Bound bound = accuracy_bound(&row->accuracy);
        add_steps(plots, &axes, row, &bound);
    }
    return file;
}

/* The last edge is an input of the cells before it, so that they end just after it. */
static double edge_place(const Axes *axes, const ErrorMap *map, size_t index) {
    return place(axes, map->edges.at[index]) + (index + 1 == map->edges.count);
}

/* The cells that have one of these characters. Neighbours along y are one box. */
static void add_cells(Plots *plots, const Axes *axes, const ErrorMap *map, const char *kinds) {
    PLOTS_ADD(plots, "-1e30 0 -2e30 -1e30 0 1\n");
    for (size_t x = 0; map->cells[x]; x++) {
        const char *line = map->cells[x];
        size_t y = strcspn(line, kinds);
        while (line[y]) {
            size_t end = y + strspn(line + y, kinds);
            PLOTS_ADD(plots, "0 0 %.0f %.0f %.0f %.0f\n", edge_place(axes, map, x),
                      edge_place(axes, map, x + 1), edge_place(axes, map, y),
                      edge_place(axes, map, end));
            y = end + strcspn(line + end, kinds);
        }
    }
    PLOTS_ADD(plots, "e\n");
}

const char *plots_map(Plots *plots, const Rows *rows, const Row *row) {
    /* Darker is worse, so that no reader has to tell hues apart. */
    static const struct {
        const char *kinds, *title, *colour;
    } levels[] = {{"012", "\u22640.5", "#deebf7"},  {"34", "\u22641", "#a6cee3"},
                  {"56", "\u22642", "#6baed6"},     {"78", "\u226416", "#2b7bba"},
                  {"9ab", "\u22642^16", "#084594"}, {"c", "more", "#6a3d9a"},
                  {"!", "fault", "#e66100"}};
    const ErrorMap *map = row->accuracy.map;
    if (!map || rows_repeat(rows, row) || !format_is_float(row->key.format))
        return NULL;
    Axes axes = {.format = row->key.format, .origin = map->edges.at[0].ordinal};
    axes.high = fmax(edge_place(&axes, map, map->edges.count - 1), 1);
    const char *file = plots_begin(plots, 680, 480);
    g_autofree char *variant = figure_variant(row);
    g_autofree char *title = g_strconcat(variant, ": largest error in ULP", NULL);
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
                  levels[i].colour, levels[i].title);
    PLOTS_ADD(plots, "\n");
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        add_cells(plots, &axes, map, levels[i].kinds);
    return file;
}

static void add_bin_tics(Plots *plots, const Accuracy *accuracy) {
    PLOTS_ADD(plots, "set xtics font ',10' scale 0 ('\u22480' 0");
    for (size_t bin = 1; bin < accuracy->histogram.count; bin++) {
        MaybeReal up_to = accuracy->histogram.at[bin].up_to;
        if (!up_to.known)
            PLOTS_ADD(plots, ", 'more' %zu", bin);
        else if (up_to.value > 1000)
            PLOTS_ADD(plots, ", '\u22642^%d' %zu", ilogb(up_to.value), bin);
        else
            PLOTS_ADD(plots, ", '\u2264%g' %zu", up_to.value, bin);
    }
    PLOTS_ADD(plots, ")\n");
}

const char *plots_histogram(Plots *plots, const Rows *rows) {
    g_auto(BorrowedRows) chosen = drawable(rows);
    if (chosen.count == 0 || chosen.at[0].accuracy.histogram.count < 2)
        return NULL;
    const Accuracy *first = &chosen.at[0].accuracy;
    const char *file = plots_begin(plots, 680, 420);
    PLOTS_ADD(plots,
              "set logscale y\nset yrange [0.5:%g]\nset format y '%%.0e'\nset xrange [-0.6:%g]\n",
              2 * fmax((double)first->inputs, 5), (double)first->histogram.count - 0.4);
    PLOTS_ADD(plots,
              "set xlabel 'error (ULP), above the bin before'\nset ylabel 'inputs'\nunset mytics\n"
              "set grid ytics " PLOTS_GRID "\n");
    add_bin_tics(plots, first);
    FOR_EACH (row, chosen)
        plots_series(plots, row, row == chosen.at, "boxxyerror");
    PLOTS_ADD(plots, "\n");
    double width = 0.8 / (double)chosen.count;
    for (size_t i = 0; i < chosen.count; i++) {
        const Accuracy *accuracy = &chosen.at[i].accuracy;
        for (size_t bin = 0; bin < accuracy->histogram.count; bin++) {
            double left = (double)bin - 0.4 + width * (double)i;
            PLOTS_ADD(plots, "%g 1 %g %g 0.5 %.17g\n", left, left, left + width,
                      fmax((double)accuracy->histogram.at[bin].count, 0.5));
        }
        PLOTS_ADD(plots, "e\n");
    }
    return file;
}
