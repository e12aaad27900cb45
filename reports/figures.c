#include "reports/figures.h"

#include "base/strings.h"

#include <math.h>

G_GNUC_PRINTF(1, 2) static Figure figure(const char *pattern, ...) {
    Figure result;
    va_list arguments;
    va_start(arguments, pattern);
    g_vsnprintf(result.text, sizeof result.text, pattern, arguments);
    va_end(arguments);
    return result;
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

Figure figure_count(uint64_t count) {
    g_autoptr(GString) digits = g_string_new(figure("%" G_GUINT64_FORMAT, count).text);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    return figure("%s", digits->str);
}

Figure figure_number(MaybeReal number, int digits) {
    return number.known ? figure("%.*g", digits, number.value) : figure("-");
}

static Figure maximum_of(const Accuracy *accuracy, MaybeReal maximum) {
    double value = maximum.value;
    bool moderate = value >= 1e-3 && value < 1e4;
    if (!maximum.known || accuracy->exhaustive || accuracy->listed)
        return figure_number(maximum, moderate ? 6 : 3);
    int digits = moderate ? 4 : 2;
    double last_place = value > 0 ? pow(10, floor(log10(value)) + 1 - digits) : 1;
    /* The nudge keeps 0.5 from becoming 0.4999 by the rounding of the quotient. */
    return figure(">=%.*g", digits, floor(value / last_place * (1 + 0x1p-48)) * last_place);
}

Figure figure_maximum(const Row *row, Metric metric) {
    return maximum_of(&row->accuracy, row->accuracy.max[metric]);
}

Figure figure_max_steps(const Row *row) {
    MaybeCount steps = row->accuracy.max_steps;
    return maximum_of(&row->accuracy, (MaybeReal){(double)steps.value, steps.known});
}

Figure figure_misrounded(const Row *row) {
    if (row->accuracy.misrounded == 0)
        return figure("0");
    double percent = 100 * (double)row->accuracy.misrounded / (double)row->accuracy.inputs;
    return percent < 0.001 ? figure("<0.001%%") : figure("%.3g%%", percent);
}

Figure figure_value(Value value) {
    if (!value.format)
        return figure("undecided");
    return figure("%s", format_decimal(value.format, value.ordinal).text);
}

Figure figure_input(const Case *example) {
    Figure values = figure_value(example->input[0]);
    for (int i = 1; i < case_arity(example); i++)
        values = figure("%s, %s", values.text, figure_value(example->input[i]).text);
    return values;
}

/* "x, y = 1, 2". */
static char *named_input(const Case *example) {
    return g_strdup_printf("%s = %s", case_arity(example) < 2 ? "x" : "x, y",
                           figure_input(example).text);
}

Figure figure_time(double nanoseconds) {
    return nanoseconds < 0.1 ? figure("%.3g ps", nanoseconds * 1000)
                             : figure("%.3g ns", nanoseconds);
}

static const char *stability_mark(bool stable) {
    return stable ? "" : "~";
}

Figure figure_rate(const Streaming *streaming) {
    return figure("%s%.3g G/s %3.0f%%", stability_mark(streaming->stable),
                  1 / streaming->ns_per_element.median, 100 * streaming->copy_share);
}

Figure figure_streaming(const Row *row) {
    return row->cost.timing ? figure_rate(&row->cost.timing->streaming) : figure("-");
}

static Figure net_time(const ComputeBound *compute) {
    const Estimate *net = &compute->net_ns_per_element;
    /* A difference that is lost in the noise of the loop's own time has no digits to show. */
    double noise = 0.02 * compute->loop_ns_per_element.median;
    if (net->low < noise)
        return figure("<%s", figure_time(fmax(net->high, noise)).text);
    return figure("%s%s", stability_mark(compute->stable), figure_time(net->median).text);
}

Figure figure_compute(const Row *row) {
    const Cost *cost = &row->cost;
    if (cost->timing && cost->timing->compute)
        return net_time(cost->timing->compute);
    return cost->instructions ? figure("%.3g instr", cost->instructions->total) : figure("-");
}

Figure figure_gain(const SpeedUp *speed_up) {
    if (!speed_up)
        return figure("not timed");
    if (!speed_up->measurable)
        return figure("no measurable gain");
    const Estimate *ratio = &speed_up->ratio;
    return figure("%.2fx (%.2f to %.2f)", ratio->median, ratio->low, ratio->high);
}

char *figure_variant(const Row *row) {
    return g_strdup_printf("%s (%s)", row->key.variant, evidence_names[row->evidence]);
}

char *figure_inputs(const Row *row) {
    uint64_t inputs = row->accuracy.inputs;
    if (row->accuracy.exhaustive)
        return g_strdup_printf("all %s input%s", figure_count(inputs).text, plural(inputs));
    return g_strdup_printf("%s %s input%s", figure_count(inputs).text,
                           row->accuracy.listed ? "given" : "sampled", plural(inputs));
}

/* A parameter need not be a value of the row's type. */
static Figure parameter(const Format *format, double value) {
    if (value == rint(value) && fabs(value) <= 0x1p31)
        return figure("%.0f", value);
    if (!format_is_float(format) || format_value(format, format_ordinal(format, value)) != value)
        format = format_find((double)(float)value == value ? "f32" : "f64", NULL);
    return figure_value((Value){format, format_ordinal(format, value)});
}

char *figure_formula(const Row *row) {
    GString *text = g_string_new(row->math);
    FOR_EACH (param, row->params)
        g_string_append_printf(text, ", %s = %s", param->name,
                               parameter(row->key.format, param->value).text);
    return g_string_free(text, FALSE);
}

static char *list_ranges(const Ranges *ranges, bool mark_scattered) {
    GString *text = g_string_new(NULL);
    FOR_EACH (range, *ranges) {
        Figure low = figure_value(range->low);
        Figure high = figure_value(range->high);
        g_string_append_printf(text, "%s%s", range > ranges->at ? ", " : "", low.text);
        if (!g_str_equal(low.text, high.text))
            g_string_append_printf(text, ":%s%s", high.text,
                                   mark_scattered && range->scattered ? " (scattered)" : "");
    }
    return g_string_free(text, FALSE);
}

char *figure_ranges(const Ranges *ranges) {
    return list_ranges(ranges, true);
}

char *figure_fault_count(const InputSet *inputs) {
    if (inputs->count == 0)
        return g_strdup("inputs outside the sample");
    return g_strdup_printf("%s input%s", figure_count(inputs->count).text, plural(inputs->count));
}

char *figure_fault_ranges(const InputSet *inputs) {
    if (inputs->ranges[1].count == 0)
        return figure_ranges(&inputs->ranges[0]);
    g_autofree char *of_x = list_ranges(&inputs->ranges[0], false);
    g_autofree char *of_y = list_ranges(&inputs->ranges[1], false);
    return g_strdup_printf("some x in %s with some y in %s", of_x, of_y);
}

char *figure_case(const Case *example) {
    static const Case none;
    if (!example)
        example = &none;
    g_autofree char *input = named_input(example);
    return g_strdup_printf("%s gave %s, want %s", input, figure_value(example->got).text,
                           figure_value(example->want).text);
}

char *figure_undecided(const Row *row) {
    uint64_t count = row->accuracy.undecided;
    const Case *example = row->accuracy.undecided_example;
    if (count == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "undecided: the formula gives no value at %s input%s",
                    figure_count(count).text, plural(count));
    if (example) {
        g_autofree char *input = named_input(example);
        g_string_append_printf(text, ", such as %s, which gave %s", input,
                               figure_value(example->got).text);
    }
    return g_string_free(text, FALSE);
}

char *figure_tail(const Row *row) {
    const Tail *tail = row->accuracy.tail;
    if (!tail || tail->differing == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "tail: of %s inputs tried there, %s differ from the body and %s are worse",
                    figure_count(tail->inputs).text, figure_count(tail->differing).text,
                    figure_count(tail->worse).text);
    if (tail->example) {
        g_autofree char *example = figure_case(tail->example);
        g_string_append_printf(text, "; %s", example);
    }
    return g_string_free(text, FALSE);
}

char *figure_typical(const Row *row) {
    if (row->accuracy.listed && row->typical_source == TYPICAL_SELECTED)
        return g_strdup("the given inputs");
    bool assumed = row->typical_source == TYPICAL_ASSUMED;
    return g_strdup_printf("%s:%s%s", figure_value(row->typical.low).text,
                           figure_value(row->typical.high).text,
                           assumed ? ", assumed for want of --range" : "");
}

char *figure_bound(const BoundCheck *check) {
    bool steps = check->clause.unit == BOUND_STEPS;
    Figure measured = steps || check->measured == 0 ? figure("%.0f", check->measured)
                                                    : figure("2^%.2f", log2(check->measured));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "documented %s%s; measured %s", steps ? "steps " : "", check->clause.text,
                    measured.text);
    if (!check->holds) {
        g_autofree char *example = figure_case(check->example);
        g_string_append_printf(text, "; EXCEEDED, as where %s", example);
    }
    return g_string_free(text, FALSE);
}

static const char *or_unknown(const char *text) {
    return text ? text : "unknown";
}

char *figure_target(const Environment *environment) {
    if (!environment->toolkit)
        return NULL;
    const Gpu *gpu = environment->gpu;
    return g_strdup_printf("CUDA %s for %s, on %s", environment->toolkit,
                           or_unknown(environment->arch),
                           gpu ? or_unknown(gpu->name) : "the emulator (no GPU timing)");
}

static void add_words(GString *command, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool harmless = g_regex_match_simple("^[\\w.,:+/=-]+\\z", words[i], G_REGEX_RAW, 0);
        g_autofree char *quoted = harmless ? g_strdup(words[i]) : g_shell_quote(words[i]);
        g_string_append_printf(command, " %s", quoted);
    }
}

char *figure_command(const Reruns *reruns, const RowKey *key, const Case *example) {
    char *const *stored = reruns ? reruns_find(reruns, key->op) : NULL;
    const char *const *words = (const char *const *)(stored ? stored : &key->op);
    size_t count = stored ? strings_count(stored) : 1;
    /* A name that looks like an option comes last, after two dashes. */
    size_t trailing = count >= 2 && g_str_equal(words[count - 2], "--") ? 2 : 0;
    g_autofree char *input = case_spell_input(example);
    const char *const options[] = {"--dtype", key->format->name, "--variant", key->variant, "--at",
                                   input,     "--no-timing"};
    GString *command = g_string_new("ulpscope run");
    add_words(command, words, count - trailing);
    add_words(command, options, G_N_ELEMENTS(options));
    add_words(command, words + count - trailing, trailing);
    return g_string_free(command, FALSE);
}
