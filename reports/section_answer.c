/* The results of `advise` hold the answer. Those of `run` were not held to a tolerance input by
 * input, so they settle it only where the bits are the same, or the default one is surely broken.
 */
#include "reports/advice_text.h"
#include "reports/difference.h"
#include "reports/figures.h"
#include "reports/results.h"
#include "reports/sections.h"

typedef enum { SAFE, IN_RANGE, TOO_CLOSE, UNKNOWN, SOMEWHERE, UNSAFE, VERDICTS } Verdict;

static const struct {
    const char *name, *phrase;
    SpanStyle style;
} verdicts[VERDICTS] = {{"safe", "safe", SPAN_GOOD},
                        {"safe-in-range", "safe only on typical inputs", SPAN_DOUBTFUL},
                        {"too-close", "too close to call", SPAN_DOUBTFUL},
                        {"not settled", "not settled by these results", SPAN_DOUBTFUL},
                        {"not safe everywhere", "not safe on all inputs", SPAN_BAD},
                        {"unsafe", "unsafe", SPAN_BAD}};

/* Where precise has a fault, anything that fast math gives passes, and no row says where that is
 * input by input. So only a fault that is more frequent, all kinds together, is sure to be new. */
static bool is_surely_worse(const json_t *precise, const json_t *fast) {
    bool sound = json_array_size(json_object_get(precise, "faults")) == 0;
    if (results_count_faults(fast) > results_count_faults(precise))
        return true;
    /* A sample's maxima may be at different inputs, but a region's worst case is among the shared.
     */
    const json_t *regions = json_object_get(fast, "regions");
    double margin = results_margin(format_find(json_text(fast, "dtype"), NULL));
    bool worse = false;
    for (size_t i = 0; sound && i < json_array_size(regions); i++)
        worse |= json_number(json_member(json_array_get(regions, i), "worst"), "ulp") >
                 json_number(precise, "max_ulp") + margin + 0.01;
    return worse;
}

/* VERDICTS if the op lacks one of the two variants. */
static Verdict verdict_of(const json_t *document, const json_t *rows) {
    const json_t *precise = results_variant(rows, "precise");
    const json_t *fast = results_variant(rows, "fast-math");
    if (!precise || !fast)
        return VERDICTS;
    /* The user's own flags can make precise fast, or fast math less so. */
    g_autoptr(json_t) own = results_fast_math_flags(precise);
    if (json_array_size(own) > 0)
        return UNKNOWN;
    const char *given = json_text(advice_find(document, fast), "verdict");
    for (Verdict verdict = 0; given && verdict < VERDICTS; verdict++)
        if (g_str_equal(given, verdicts[verdict].name))
            return verdict;
    if (is_surely_worse(precise, fast))
        return SOMEWHERE;
    bool certain = !json_member(document, "shard") &&
                   (json_text(fast, "same_as") || !json_member(fast, "estimated_because"));
    return difference_is_none(precise, fast) && certain ? SAFE : UNKNOWN;
}

static void add_sentence(Page *page, const size_t counts[VERDICTS], bool whole) {
    size_t total = 0;
    Verdict worst = SAFE;
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++) {
        total += counts[verdict];
        worst = counts[verdict] > 0 ? verdict : worst;
    }
    bool open = worst == TOO_CLOSE || worst == UNKNOWN || (worst <= IN_RANGE && !whole);
    page_paragraph(page, "answer");
    page_span(page, open ? SPAN_DOUBTFUL : verdicts[worst].style, "%s:",
              open                ? "Not known"
              : worst == SAFE     ? "Yes"
              : worst == IN_RANGE ? "Only with care"
                                  : "No");
    const char *joint = " --use_fast_math is";
    for (int verdict = (int)worst; verdict >= 0; verdict--) {
        if (counts[verdict] == 0)
            continue;
        page_text(page, "%s %s for %zu", joint, verdicts[verdict].phrase, counts[verdict]);
        if (verdict == (int)worst)
            page_text(page, " of %zu op%s", total, total == 1 ? "" : "s");
        size_t next = 0;
        for (int later = 0; later < verdict; later++)
            next += counts[later] > 0;
        joint = next > 1 ? "," : ", and";
    }
    page_text(page, "%s.", whole ? "" : "; some variants could not be measured");
}

static void add_gain(Page *page, const json_t *precise, const json_t *fast) {
    if (json_member(precise, "instructions") && json_member(fast, "instructions")) {
        page_text(page, "%.3g \u2192 %.3g ",
                  json_number(json_member(precise, "instructions"), "total"),
                  json_number(json_member(fast, "instructions"), "total"));
        page_span(page, SPAN_NOTE, "instructions, not timed");
        if (json_number(json_member(precise, "instructions"), "divide") >
            json_number(json_member(fast, "instructions"), "divide")) {
            page_break(page);
            page_span(page, SPAN_NOTE, "saves a slow division or root");
        }
        return;
    }
    g_autoptr(json_t) streaming = results_speed_up(precise, fast, "streaming");
    g_autoptr(json_t) compute = results_speed_up(precise, fast, "compute");
    page_text(page, "%s", figure_gain(streaming).text);
    page_span(page, SPAN_NOTE, "%s", streaming ? " streaming" : "");
    if (compute) {
        page_break(page);
        page_text(page, "%s", figure_gain(compute).text);
        page_span(page, SPAN_NOTE, " compute-bound");
    }
}

static void add_line(Page *page, const json_t *document, const json_t *rows, Verdict verdict) {
    const json_t *precise = results_variant(rows, "precise");
    const json_t *fast = results_variant(rows, "fast-math");
    const json_t *advice = advice_find(document, fast);
    g_autofree char *blame = json_join(json_object_get(advice, "blame"), ", ");
    page_cell(page);
    page_span(page, verdicts[verdict].style, "%s", verdicts[verdict].name);
    if (*blame)
        page_span(page, SPAN_NOTE, " %s", blame);
    if (verdict == IN_RANGE && g_strcmp0(json_text(fast, "typical_source"), "assumed") == 0) {
        g_autofree char *typical = figure_typical(fast);
        page_break(page);
        page_span(page, SPAN_NOTE, "%s", typical);
    }
    if (json_flag(advice, "precise_is_wrong") || json_flag(advice, "precise_is_beyond")) {
        page_break(page);
        page_span(page, SPAN_BAD, "precise is %s",
                  json_flag(advice, "precise_is_wrong") ? "badly wrong" : "beyond the tolerance");
    }
    cell_maximum(page, precise, "max_ulp_normal");
    cell_maximum(page, fast, "max_ulp_normal");
    cell_faults(page, fast);
    page_cell(page);
    add_gain(page, precise, fast);
    page_value(page, "%s",
               json_text(json_member(precise, "estimated_because") ? precise : fast, "evidence"));
    page_span(page, SPAN_NOTE, " %s",
              json_flag(fast, "exhaustive") ? "all inputs"
              : json_flag(fast, "listed")   ? "given inputs"
                                            : "sample");
}

void section_answer(Page *page, const json_t *document, Links links) {
    static const char *const headings[] = {
        "Op",       "Verdict", "#Precise ULP", "#Fast ULP", "~Faults under fast math", "Speed-up",
        "Evidence", NULL};
    g_autoptr(json_t) groups = results_by_op(document);
    size_t counts[VERDICTS + 1] = {0};
    for (size_t i = 0; i < json_array_size(groups); i++)
        counts[verdict_of(document, json_array_get(groups, i))]++;
    if (counts[VERDICTS] == json_array_size(groups)) {
        page_paragraph(page, "answer");
        page_text(page,
                  "These results do not say: no op was measured both as precise and as fast-math.");
        return;
    }
    add_sentence(page, counts, json_array_size(json_object_get(document, "failures")) == 0);
    page_table(page, headings);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *rows = json_array_get(groups, i);
        Verdict verdict = verdict_of(document, rows);
        if (verdict == VERDICTS)
            continue;
        page_row(page, true);
        cell_op(page, json_array_get(rows, 0), links, i);
        add_line(page, document, rows, verdict);
    }
    g_autofree char *recommendation = advice_recommendation(document);
    g_autofree char *target = figure_target(json_object_get(document, "environment"));
    const char *range = json_text(json_object_get(document, "selection"), "range");
    page_paragraph(page, "");
    page_text(page, "%s",
              recommendation ? recommendation
              : json_member(document, "advice")
                  ? ""
                  : "The tolerance is precise's error plus 4 ULP, or 1 in 16-bit types, and no new "
                    "fault. For safe "
                    "ranges and the blame, make the report from the results of ulpscope advise.");
    page_paragraph(page, "note");
    page_text(page, "ULP are the largest among normal inputs and results. Measured with %s%s%s.",
              target ? target : "no toolkit", range ? ", on inputs in " : "", range ? range : "");
}
