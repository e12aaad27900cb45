#include "reports/section_comparison.h"

#include "reports/cells.h"
#include "reports/comparison.h"
#include "reports/figures.h"

static void add_change(Page *page, const RowOutcome *outcome) {
    bool worse = outcome_has(outcome, FINDING_WORSE);
    bool better = outcome_has(outcome, FINDING_BETTER);
    page_cell(page);
    if (worse)
        page_span(page, SPAN_BAD, "worse");
    page_text(page, " ");
    if (better)
        page_span(page, SPAN_GOOD, "better");
    if (outcome->identical)
        page_span(page, SPAN_NOTE, " same bits");
    else if (!worse && !better)
        page_span(page, SPAN_NOTE, "other bits");
}

static void add_line(Page *page, const RowOutcome *outcome) {
    const Row *before = outcome->before;
    const Row *after = outcome->after;
    page_value(page, "%s", after->key.op);
    page_span(page, SPAN_NOTE, " %s", after->key.format->name);
    cells_variant(page, after);
    if (before->evidence != after->evidence)
        page_span(page, SPAN_NOTE, " A: %s", evidence_names[before->evidence]);
    cell_maximum(page, before, METRIC_ULP_NORMAL);
    cell_maximum(page, after, METRIC_ULP_NORMAL);
    page_value(page, "%s", figure_misrounded(before).text);
    page_value(page, "%s", figure_misrounded(after).text);
    page_value(page, "%s", figure_compute(before).text);
    page_value(page, "%s", figure_compute(after).text);
    add_change(page, outcome);
}

void section_comparison(Page *page, const char *a, const char *b, const RowOutcomes *outcomes) {
    static const char *const headings[] = {"Op", "Variant",        "Evidence, B", "#Normal ULP, A",
                                           "#B", "#Misrounded, A", "#B",          "#Compute, A",
                                           "#B", "B, somewhere",   NULL};
    page_heading(page, 2, NULL);
    page_text(page, "From %s (A) to %s (B)", a, b);
    g_autofree char *text = comparison_text(outcomes);
    if (!text) {
        page_paragraph(page, "");
        page_text(page, "They have no op, type and variant in common.");
        return;
    }
    page_table(page, headings);
    for (size_t i = 0; i < outcomes->count; i++) {
        const RowOutcome *outcome = &outcomes->at[i];
        if (outcome->untested)
            continue;
        bool starts_op = i == 0 || !g_str_equal(outcome->key.op, outcomes->at[i - 1].key.op);
        page_row(page, starts_op);
        add_line(page, outcome);
    }
    page_fold(page, "What changed, by input region");
    page_code(page, text);
    page_unfold(page);
}
