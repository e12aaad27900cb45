#include "harness/catalog/known_inputs.h"

#include <math.h>

/* Timing needs finite inputs. A mistake in the range is for the plan to report. */
static void take_selected_range(Problem *problem, const char *range) {
    const Format *format = problem_input_format(problem);
    uint64_t low = 0;
    uint64_t high = 0;
    if (!range_parse(format, range, &low, &high, NULL))
        return;
    uint64_t least = format_ordinal(format, -INFINITY) + format_is_float(format);
    uint64_t most = format_ordinal(format, INFINITY) - format_is_float(format);
    problem->typical_low = CLAMP(low, least, most);
    problem->typical_high = CLAMP(high, least, most);
}

static bool is_finite(const Format *format, uint64_t ordinal) {
    return !format_is_float(format) || isfinite(format_value(format, ordinal));
}

static bool read_typical(Problem *problem, const Stanza *stanza, const Selection *selection,
                         GError **error) {
    const Format *format = problem_input_format(problem);
    const char *text = stanza_text_for(stanza, KEY_TYPICAL, format);
    problem->typical_low = format_ordinal(format, -10);
    problem->typical_high = format_ordinal(format, 10);
    if (text && !range_parse(format, text, &problem->typical_low, &problem->typical_high, error))
        return false;
    bool stated = stanza->built_in || (text && !stanza->borrows_typical);
    problem->typical_source = stated ? TYPICAL_STATED : TYPICAL_ASSUMED;

    if (problem->method > METHOD_FIRST && (selection->range || selection->at)) {
        problem->typical_source = TYPICAL_SELECTED;
        if (selection->range)
            take_selected_range(problem, selection->range);
    }
    if (!is_finite(format, problem->typical_low) || !is_finite(format, problem->typical_high))
        return fail(error, "the typical range must be finite in %s", format->name);
    return true;
}

static bool read_hard(Problem *problem, const Stanza *stanza, GError **error) {
    const Format *format = problem_input_format(problem);
    problem->hard_text = g_strdup(stanza_text_for(stanza, KEY_HARD, format));
    if (!problem->hard_text)
        return true;
    g_auto(GStrv) texts = g_regex_split_simple("\\s+", problem->hard_text, 0, 0);
    for (char **text = texts; *text; text++)
        if (!input_parse(format, problem->arity, *text, LIST_NEW(problem->hard), error))
            return false;
    return true;
}

bool known_inputs_read(Problem *problem, const Stanza *stanza, const Selection *selection,
                       GError **error) {
    return read_typical(problem, stanza, selection, error) && read_hard(problem, stanza, error);
}
