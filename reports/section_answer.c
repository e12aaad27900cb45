#include "reports/section_answer.h"

#include "base/strings.h"
#include "reports/advice_text.h"
#include "reports/figures.h"

static const struct {
    const char *name, *phrase;
    SpanStyle style;
} verdicts[VERDICTS] = {
    [VERDICT_SAFE] = {"safe", "safe", SPAN_GOOD},
    [VERDICT_SAFE_IN_RANGE] = {"safe-in-range", "safe only on typical inputs", SPAN_DOUBTFUL},
    [VERDICT_TOO_CLOSE] = {"too-close", "too close to call", SPAN_DOUBTFUL},
    [VERDICT_NOT_SETTLED] = {"not settled", "not settled by these results", SPAN_DOUBTFUL},
    [VERDICT_NOT_SAFE_EVERYWHERE] = {"not safe everywhere", "not safe on all inputs", SPAN_BAD},
    [VERDICT_UNSAFE] = {"unsafe", "unsafe", SPAN_BAD}};

static const struct {
    const char *words;
    SpanStyle style;
} overall_answers[OVERALL_ANSWERS] = {[ANSWER_NOT_KNOWN] = {"Not known", SPAN_DOUBTFUL},
                                      [ANSWER_YES] = {"Yes", SPAN_GOOD},
                                      [ANSWER_WITH_CARE] = {"Only with care", SPAN_DOUBTFUL},
                                      [ANSWER_NO] = {"No", SPAN_BAD}};

static void add_sentence(Page *page, const Answer *answer) {
    const VerdictCount *worst = &answer->counts.at[0];
    page_paragraph(page, "answer");
    page_span(page, overall_answers[answer->overall].style,
              "%s:", overall_answers[answer->overall].words);
    page_text(page, " --use_fast_math is %s for %zu", verdicts[worst->verdict].phrase, worst->ops);
    page_text(page, " of %zu op%s", answer->ops.count, answer->ops.count == 1 ? "" : "s");
    for (size_t i = 1; i < answer->counts.count; i++) {
        const VerdictCount *count = &answer->counts.at[i];
        bool last = i + 1 == answer->counts.count;
        page_text(page, "%s %s for %zu", last ? ", and" : ",", verdicts[count->verdict].phrase,
                  count->ops);
    }
    page_text(page, "%s.", answer->complete ? "" : "; some variants could not be measured");
}

static void add_instructions(Page *page, const Instructions *precise, const Instructions *fast) {
    page_text(page, "%.3g \u2192 %.3g ", precise->total, fast->total);
    page_span(page, SPAN_NOTE, "instructions, not timed");
    if (precise->counts[COST_DIVIDE] > fast->counts[COST_DIVIDE]) {
        page_break(page);
        page_span(page, SPAN_NOTE, "saves a slow division or root");
    }
}

static void add_speed_ups(Page *page, const SpeedUps *speed_ups) {
    const SpeedUp *streaming = speed_ups->in[REGIME_STREAMING];
    const SpeedUp *compute = speed_ups->in[REGIME_COMPUTE];
    page_text(page, "%s", figure_gain(streaming).text);
    page_span(page, SPAN_NOTE, "%s", streaming ? " streaming" : "");
    if (compute) {
        page_break(page);
        page_text(page, "%s", figure_gain(compute).text);
        page_span(page, SPAN_NOTE, " compute-bound");
    }
}

static void cell_gain(Page *page, const OpAnswer *op) {
    const Instructions *precise = op->precise->cost.instructions;
    const Instructions *fast = op->fast->cost.instructions;
    page_cell(page);
    if (precise && fast)
        add_instructions(page, precise, fast);
    else
        add_speed_ups(page, &op->speed_up);
}

static void cell_verdict(Page *page, const OpAnswer *op) {
    const Advice *advice = op->advice;
    g_autofree char *blame = strings_join(advice ? advice->blame : NULL, ", ");
    page_cell(page);
    page_span(page, verdicts[op->verdict].style, "%s", verdicts[op->verdict].name);
    if (*blame)
        page_span(page, SPAN_NOTE, " %s", blame);
    if (op->verdict == VERDICT_SAFE_IN_RANGE && op->fast->typical_source == TYPICAL_ASSUMED) {
        g_autofree char *typical = figure_typical(op->fast);
        page_break(page);
        page_span(page, SPAN_NOTE, "%s", typical);
    }
    if (advice && (advice->precise_is_wrong || advice->precise_is_beyond)) {
        page_break(page);
        page_span(page, SPAN_BAD, "precise is %s",
                  advice->precise_is_wrong ? "badly wrong" : "beyond the tolerance");
    }
}

static const char *coverage_of(const Row *row) {
    if (row->accuracy.exhaustive)
        return "all inputs";
    return row->accuracy.listed ? "given inputs" : "sample";
}

static void add_line(Page *page, const OpAnswer *op, Links links) {
    page_row(page, true);
    cell_op(page, op->fast, links, op->group);
    cell_verdict(page, op);
    cell_maximum(page, op->precise, METRIC_ULP_NORMAL);
    cell_maximum(page, op->fast, METRIC_ULP_NORMAL);
    cell_faults(page, op->fast);
    cell_gain(page, op);
    page_value(page, "%s", evidence_names[op->evidence]);
    page_span(page, SPAN_NOTE, " %s", coverage_of(op->fast));
}

static void add_closing(Page *page, const Results *results) {
    g_autofree char *recommendation = advice_recommendation(results);
    page_paragraph(page, "");
    if (recommendation)
        page_text(page, "%s", recommendation);
    else if (!results->advised)
        page_text(page, "The tolerance is precise's error plus 4 ULP, or 1 in 16-bit types, and no "
                        "new fault. For safe ranges and the blame, make the report from the "
                        "results of ulpscope advise.");
    g_autofree char *target = figure_target(&results->environment);
    const char *range = results->selection.range;
    page_paragraph(page, "note");
    page_text(page, "ULP are the largest among normal inputs and results. Measured with %s%s%s.",
              target ? target : "no toolkit", range ? ", on inputs in " : "", range ? range : "");
}

void section_answer(Page *page, const Results *results, const Answer *answer, Links links) {
    static const char *const headings[] = {
        "Op",       "Verdict", "#Precise ULP", "#Fast ULP", "~Faults under fast math", "Speed-up",
        "Evidence", NULL};
    if (answer->ops.count == 0) {
        page_paragraph(page, "answer");
        page_text(page,
                  "These results do not say: no op was measured both as precise and as fast-math.");
        return;
    }
    add_sentence(page, answer);
    page_table(page, headings);
    FOR_EACH (op, answer->ops)
        add_line(page, op, links);
    add_closing(page, results);
}
