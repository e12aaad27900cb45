#include "reports/figures.h"

#include "reference/format.h"
#include "reports/results.h"

#include <math.h>

G_GNUC_PRINTF(1, 2) static Figure figure(const char *pattern, ...) {
    Figure result;
    va_list arguments;
    va_start(arguments, pattern);
    g_vsnprintf(result.text, sizeof result.text, pattern, arguments);
    va_end(arguments);
    return result;
}

Figure figure_count(double count) {
    g_autoptr(GString) digits = g_string_new(figure("%.0f", count).text);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    return figure("%s", digits->str);
}

Figure figure_number(const json_t *number, int digits) {
    return json_is_number(number) ? figure("%.*g", digits, json_number_value(number)) : figure("-");
}

Figure figure_maximum(const json_t *row, const char *key) {
    const json_t *number = json_member(row, key);
    double value = json_number_value(number);
    bool plain = value >= 1e-3 && value < 1e4;
    if (!number || json_flag(row, "exhaustive") || json_flag(row, "listed"))
        return figure_number(number, plain ? 6 : 3);
    int digits = plain ? 4 : 2;
    double unit = value > 0 ? pow(10, floor(log10(value)) + 1 - digits) : 1;
    /* The nudge keeps 0.5 from becoming 0.4999 by the rounding of the quotient. */
    return figure(">=%.*g", digits, floor(value / unit * (1 + 0x1p-48)) * unit);
}

Figure figure_misrounded(const json_t *row) {
    double count = json_number(row, "misrounded");
    double percent = 100 * count / json_number(row, "inputs");
    if (count == 0)
        return figure("0");
    return percent < 0.001 ? figure("<0.001%%") : figure("%.3g%%", percent);
}

Figure figure_value(const json_t *row, const json_t *value) {
    const Format *format = format_find(json_text(row, "dtype"), NULL);
    uint64_t ordinal = 0;
    return json_is_string(value) && format_parse(format, json_string_value(value), &ordinal, NULL)
               ? figure("%s", format_decimal(format, ordinal).text)
               : figure("undecided");
}

Figure figure_input(const json_t *row, const json_t *entry) {
    const json_t *input = json_object_get(entry, "input");
    Figure x = figure_value(row, json_array_get(input, 0));
    return json_array_size(input) < 2
               ? x
               : figure("%s, %s", x.text, figure_value(row, json_array_get(input, 1)).text);
}

Figure figure_time(double nanoseconds) {
    return nanoseconds < 0.1 ? figure("%.3g ps", nanoseconds * 1000)
                             : figure("%.3g ns", nanoseconds);
}

static const char *unstable_mark(const json_t *regime) {
    return json_flag(regime, "stable") ? "" : "~";
}

Figure figure_streaming(const json_t *row) {
    return figure_rate(json_object_get(json_object_get(row, "timing"), "streaming"));
}

Figure figure_rate(const json_t *streaming) {
    if (!streaming)
        return figure("-");
    return figure("%s%.3g G/s %3.0f%%", unstable_mark(streaming),
                  1 / json_number(json_object_get(streaming, "ns_per_element"), "median"),
                  100 * json_number(streaming, "copy_share"));
}

Figure figure_compute(const json_t *row) {
    const json_t *compute = json_member(json_object_get(row, "timing"), "compute");
    const json_t *instructions = json_member(row, "instructions");
    const json_t *net = json_object_get(compute, "net_ns_per_element");
    /* A difference that is lost in the noise of the loop's own time has no digits to show. */
    double noise = 0.02 * json_number(json_object_get(compute, "loop_ns_per_element"), "median");
    if (compute && json_number(net, "low") < noise)
        return figure("<%s", figure_time(fmax(json_number(net, "high"), noise)).text);
    if (compute)
        return figure("%s%s", unstable_mark(compute), figure_time(json_number(net, "median")).text);
    return instructions ? figure("%.3g instr", json_number(instructions, "total")) : figure("-");
}

char *figure_inputs(const json_t *row) {
    double inputs = json_number(row, "inputs");
    bool all = json_flag(row, "exhaustive");
    return g_strdup_printf("%s%s %sinput%s", all ? "all " : "", figure_count(inputs).text,
                           all                        ? ""
                           : json_flag(row, "listed") ? "given "
                                                      : "sampled ",
                           inputs == 1 ? "" : "s");
}

/* A parameter need not be a value of the row's type. */
static Figure figure_parameter(const json_t *row, double value) {
    if (value == rint(value) && fabs(value) <= 0x1p31)
        return figure("%.0f", value);
    const Format *format = format_find(json_text(row, "dtype"), NULL);
    if (format_value(format, format_ordinal(format, value)) != value)
        format = format_find((double)(float)value == value ? "f32" : "f64", NULL);
    return figure("%s", format_decimal(format, format_ordinal(format, value)).text);
}

char *figure_formula(const json_t *row) {
    GString *text = g_string_new(json_text(row, "math"));
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(row, "params"), name, value) {
        g_string_append_printf(text, ", %s = %s", name,
                               figure_parameter(row, results_value(value)).text);
    }
    return g_string_free(text, FALSE);
}

char *figure_fault_count(const json_t *fault) {
    double count = json_number(fault, "count");
    return count == 0
               ? g_strdup("inputs outside the sample")
               : g_strdup_printf("%s input%s", figure_count(count).text, count == 1 ? "" : "s");
}

static void add_ranges(GString *text, const json_t *row, const json_t *ranges,
                       const json_t *scattered) {
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        Figure low = figure_value(row, json_array_get(json_array_get(ranges, i), 0));
        Figure high = figure_value(row, json_array_get(json_array_get(ranges, i), 1));
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", low.text);
        if (!g_str_equal(low.text, high.text))
            g_string_append_printf(text, ":%s%s", high.text,
                                   json_is_true(json_array_get(scattered, i)) ? " (scattered)"
                                                                              : "");
    }
}

char *figure_fault_ranges(const json_t *row, const json_t *fault) {
    const json_t *of_y = json_object_get(fault, "ranges_y");
    GString *text = g_string_new(of_y ? "some x in " : "");
    add_ranges(text, row, json_object_get(fault, "ranges"),
               of_y ? NULL : json_object_get(fault, "scattered"));
    add_ranges(g_string_append(text, of_y ? " with some y in " : ""), row, of_y, NULL);
    return g_string_free(text, FALSE);
}

char *figure_case(const json_t *row, const json_t *entry) {
    return g_strdup_printf("%s = %s gave %s, want %s",
                           json_array_size(json_object_get(entry, "input")) < 2 ? "x" : "x, y",
                           figure_input(row, entry).text,
                           figure_value(row, json_object_get(entry, "got")).text,
                           figure_value(row, json_object_get(entry, "want")).text);
}

char *figure_undecided(const json_t *row) {
    double count = json_number(row, "undecided");
    const json_t *example = json_member(row, "undecided_example");
    if (count == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "undecided: the formula gives no value at %s input%s",
                    figure_count(count).text, count == 1 ? "" : "s");
    if (example)
        g_string_append_printf(text, ", such as %s = %s, which gave %s",
                               json_number(row, "arguments") == 2 ? "x, y" : "x",
                               figure_input(row, example).text,
                               figure_value(row, json_object_get(example, "got")).text);
    return g_string_free(text, FALSE);
}

char *figure_tail(const json_t *row) {
    const json_t *tail = json_member(row, "tail");
    if (json_number(tail, "differing") == 0)
        return NULL;
    const json_t *example = json_member(tail, "example");
    g_autofree char *shown = example ? figure_case(row, example) : NULL;
    return g_strdup_printf(
        "tail: of %s inputs tried there, %s differ from the body and %s are worse%s%s",
        figure_count(json_number(tail, "inputs")).text,
        figure_count(json_number(tail, "differing")).text,
        figure_count(json_number(tail, "worse")).text, shown ? "; " : "", shown ? shown : "");
}

char *figure_typical(const json_t *row) {
    const json_t *typical = json_object_get(row, "typical");
    const char *source = json_text(row, "typical_source");
    if (json_flag(row, "listed") && g_strcmp0(source, "selected") == 0)
        return g_strdup("the given inputs");
    return g_strdup_printf("%s:%s%s", figure_value(row, json_array_get(typical, 0)).text,
                           figure_value(row, json_array_get(typical, 1)).text,
                           g_strcmp0(source, "assumed") == 0 ? ", assumed for want of --range"
                                                             : "");
}

char *figure_bound(const json_t *row, const json_t *bound) {
    GString *text = g_string_new(NULL);
    double measured = json_number(bound, "measured");
    bool steps = g_str_equal(json_text(bound, "unit"), "steps");
    g_string_printf(
        text, "documented %s%s; measured %s", steps ? "steps " : "", json_text(bound, "documented"),
        (steps || measured == 0 ? figure("%.0f", measured) : figure("2^%.2f", log2(measured)))
            .text);
    if (!json_flag(bound, "holds")) {
        g_autofree char *example = figure_case(row, json_object_get(bound, "example"));
        g_string_append_printf(text, "; EXCEEDED, as where %s", example);
    }
    return g_string_free(text, FALSE);
}

static const char *text_or_unknown(const json_t *object, const char *key) {
    return json_text(object, key) ? json_text(object, key) : "unknown";
}

char *figure_target(const json_t *environment) {
    const json_t *gpu = json_member(environment, "gpu");
    if (!json_member(environment, "toolkit"))
        return NULL;
    return g_strdup_printf("CUDA %s for %s, on %s", text_or_unknown(environment, "toolkit"),
                           text_or_unknown(environment, "arch"),
                           gpu ? text_or_unknown(gpu, "name") : "the emulator (no GPU timing)");
}

Figure figure_gain(const json_t *ratio) {
    Figure text = {"not timed"};
    if (ratio)
        g_snprintf(text.text, sizeof text.text,
                   json_flag(ratio, "measurable") ? "%.2fx (%.2f to %.2f)" : "no measurable gain",
                   json_number(ratio, "median"), json_number(ratio, "low"),
                   json_number(ratio, "high"));
    return text;
}

static void add_word(GString *command, const char *word) {
    g_autofree char *quoted = g_regex_match_simple("^[\\w.,:+/=-]+\\z", word, G_REGEX_RAW, 0)
                                  ? g_strdup(word)
                                  : g_shell_quote(word);
    g_string_append_printf(command, " %s", quoted);
}

char *figure_command(const json_t *reruns, const json_t *row, const json_t *entry) {
    const json_t *stored = json_object_get(reruns, json_text(row, "op"));
    g_autoptr(json_t) words = json_is_array(stored) ? json_copy((json_t *)stored)
                                                    : json_pack("[s]", json_text(row, "op"));
    g_autofree char *input = json_join(json_object_get(entry, "input"), ",");
    const char *const own[] = {
        "--dtype",    json_text(row, "dtype"),
        "--variant",  json_text(row, "variant"),
        "--at",       json_text(entry, "at") ? json_text(entry, "at") : input,
        "--no-timing"};
    /* A name that looks like an option comes last, after two dashes. */
    size_t end = json_array_size(words);
    end -= g_strcmp0(json_string_value(json_array_get(words, end - 2)), "--") == 0 ? 2 : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        json_array_insert_new(words, end + i, json_string(own[i]));
    GString *command = g_string_new("ulpscope run");
    for (size_t i = 0; i < json_array_size(words); i++)
        if (json_is_string(json_array_get(words, i)))
            add_word(command, json_string_value(json_array_get(words, i)));
    return g_string_free(command, FALSE);
}
