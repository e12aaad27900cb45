#include "harness/gate/comparison.h"

#include "harness/gate/difference.h"
#include "harness/gate/difference_timing.h"
#include "reports/figures.h"

static bool has_one_op(const Rows *rows) {
    FOR_EACH (row, *rows)
        if (!g_str_equal(row->key.op, rows->at[0].key.op))
            return false;
    return rows->count > 0;
}

/* The row of `others` that stands for this one, or NULL. */
static const Row *find_partner(const Row *row, const Rows *others, bool ignore_names) {
    RowKey like = row->key;
    if (ignore_names)
        like.op = others->at[0].key.op;
    return rows_find(others, &like, like.variant);
}

static void add_notes(Findings *findings, const Row *before, const Row *after,
                      bool same_selection) {
    if (before->evidence != after->evidence && !difference_is_none(before, after))
        findings_add(findings, FINDING_NOTE, "A's figures are %s, and B's are %s",
                     evidence_names[before->evidence], evidence_names[after->evidence]);
    g_autofree char *first = figure_formula(before);
    g_autofree char *second = figure_formula(after);
    if (!g_str_equal(first, second))
        findings_add(findings, FINDING_NOTE, "A was held to %s, and B to %s", first, second);
    else if (same_selection && difference_of_function(before, after))
        findings_add(findings, FINDING_NOTE, "A and B were held to different functions");
    g_autofree char *undecided = figure_undecided(after);
    if (undecided)
        findings_add(findings, FINDING_NOTE, "%s", undecided);
}

static void add_pair(RowOutcomes *outcomes, const Row *before, const Row *after,
                     bool same_selection) {
    RowOutcome *outcome = outcomes_add_row(outcomes, after);
    outcome->before = before;
    outcome->after = after;
    outcome->identical = difference_is_none(before, after);
    Findings *findings = &outcome->findings;
    add_notes(findings, before, after, same_selection);
    size_t notes = findings->count;
    difference_of_accuracy(findings, before, after, same_selection);
    if (findings->count == notes && !outcome->identical)
        findings_add(findings, FINDING_NOTE, "the bits differ, but no region is better or worse");
    difference_of_timing(findings, before, after);
}

static void add_unpaired(RowOutcomes *outcomes, const Row *row, char side) {
    RowOutcome *outcome = outcomes_add_row(outcomes, row);
    outcome->untested = true;
    findings_add(&outcome->findings, FINDING_NOTE, "only %c has this row", side);
}

RowOutcomes comparison_between(const Results *a, const Results *b) {
    bool same_selection = model_equal(&selection_type, &a->selection, &b->selection);
    /* Two forms of one kernel may have different names. */
    bool ignore_names = has_one_op(&a->rows) && has_one_op(&b->rows);
    RowOutcomes outcomes = {0};
    FOR_EACH (row, b->rows) {
        const Row *partner = find_partner(row, &a->rows, ignore_names);
        if (partner)
            add_pair(&outcomes, partner, row, same_selection);
        else
            add_unpaired(&outcomes, row, 'B');
    }
    FOR_EACH (row, a->rows)
        if (!find_partner(row, &b->rows, ignore_names))
            add_unpaired(&outcomes, row, 'A');
    return outcomes;
}
