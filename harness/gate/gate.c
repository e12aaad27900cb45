#include "harness/gate/gate.h"

#include "harness/gate/difference.h"
#include "harness/gate/difference_timing.h"
#include "harness/gate/waivers.h"
#include "reports/figures.h"

/* The baseline's row with the same key, or NULL. */
static const Row *baseline_row(const Gate *gate, const Row *row) {
    return gate->baseline ? rows_find(&gate->baseline->rows, &row->key, row->key.variant) : NULL;
}

/* Says whether any input was checked against a tolerance. */
static bool check_budget(Findings *findings, const Row *row) {
    bool tested = false;
    FOR_EACH (check, row->standing.tolerances) {
        const InputSet *beyond = check->all.beyond;
        tested |= check->all.overall != NULL;
        if (!beyond)
            continue;
        g_autofree char *ranges = figure_fault_ranges(beyond);
        Finding *finding = findings_add(findings, FINDING_WORSE, "beyond %s, or with a fault%s%s",
                                        check->tolerance, *ranges ? ", at " : "", ranges);
        finding->example = example_of(&beyond->example);
    }
    return tested;
}

static void add_notes(Findings *findings, const Row *row) {
    for (char **warning = row->warnings; warning && *warning; warning++)
        findings_add(findings, FINDING_NOTE, "warning: %s", *warning);
    if (row->estimated_because)
        findings_add(findings, FINDING_NOTE, "estimated, since %s", row->estimated_because);
    g_autofree char *undecided = figure_undecided(row);
    if (undecided)
        findings_add(findings, FINDING_NOTE, "%s", undecided);
    g_autofree char *tail = figure_tail(row);
    if (tail)
        findings_add(findings, FINDING_NOTE, "%s", tail);
}

/* What today's method finds in code that is unchanged since a baseline of an earlier one. */
static void note_newly_found(Findings *findings, const char *text) {
    findings_add(findings, FINDING_NOTE,
                 "the bits are the baseline's, which is from an earlier release; renew it with "
                 "--update. This release finds: %s",
                 text);
}

static void note_failures(Findings *findings, const Findings *others) {
    FOR_EACH (other, *others)
        if (other->kind == FINDING_WORSE)
            note_newly_found(findings, other->text);
}

static void note_superseded(Findings *findings, const Gate *gate, const Row *row) {
    const RowOutcome *superseded = outcomes_find(&gate->superseded, &row->key);
    if (!superseded)
        return;
    note_failures(findings, &superseded->findings);
    if (superseded->error)
        note_newly_found(findings, superseded->error);
}

/* The name of the device that a row's times are from, or NULL. */
static const char *device_of(const Environment *environment, const Row *row) {
    if (row->evidence == EVIDENCE_CPU)
        return environment->cpu;
    return environment->gpu ? environment->gpu->name : NULL;
}

static void check_times(Findings *findings, const Gate *gate, const Results *results,
                        const Row *before, const Row *row) {
    if (!before->cost.timing)
        return;
    const char *device = device_of(&results->environment, row);
    if (row->cost.timing && device &&
        g_strcmp0(device, device_of(&gate->baseline->environment, before)) == 0)
        difference_of_timing(findings, before, row);
    else
        findings_add(findings, FINDING_NOTE,
                     "times were not compared, since this run has none from the baseline's device");
}

bool gate_is_slower(const Gate *gate, const Results *results, const Row *row) {
    const Row *before = baseline_row(gate, row);
    if (!before)
        return false;
    g_auto(Findings) findings = {0};
    check_times(&findings, gate, results, before, row);
    return findings_first(&findings, FINDING_WORSE) != NULL;
}

/* The first method tried no tails. */
static bool has_earlier_bits(const Gate *gate, const Row *before, const Row *row) {
    const Accuracy *now = &row->accuracy;
    uint64_t body_digest = now->digest.value - (now->tail ? now->tail->digest : 0);
    return gate->baseline->method < METHOD && before->accuracy.inputs == now->inputs &&
           before->accuracy.digest.value == body_digest;
}

static bool is_unchanged(const Gate *gate, const Row *before, const Row *row) {
    return has_earlier_bits(gate, before, row) && !difference_of_sample(before, row);
}

bool gate_finds_unchanged(const Gate *gate, const Row *row) {
    const Row *before = baseline_row(gate, row);
    return before && is_unchanged(gate, before, row);
}

/* A results file has the parameters, and a baseline of the first method has neither them nor a
 * digest of `want`. But the same bits fare differently only under another function, or other
 * exemptions. */
static bool has_other_function(const Gate *gate, const Row *before, const Row *row) {
    if (before->accuracy.want_digest.known)
        return difference_of_function(before, row);
    if (gate->baseline->from_results &&
        !model_equal(&parameter_values_type, &before->params, &row->params))
        return true;
    return has_earlier_bits(gate, before, row) && !row->standing.exempts.value;
}

static void check_accuracy(Findings *findings, const Gate *gate, const Row *before,
                           const Row *row) {
    if (is_unchanged(gate, before, row)) {
        g_auto(Findings) others = {0};
        difference_of_accuracy(&others, before, row, true);
        note_failures(findings, &others);
        return;
    }
    if (has_other_function(gate, before, row)) {
        findings_add(findings, FINDING_WORSE,
                     "the function has changed: its `math` or a parameter gives other values than "
                     "in the baseline. If that is meant, use --update");
        return;
    }
    bool same = difference_is_none(before, row);
    if ((before->evidence == EVIDENCE_ESTIMATED) != (row->evidence == EVIDENCE_ESTIMATED)) {
        findings_add(findings, same ? FINDING_NOTE : FINDING_WORSE,
                     "these figures are %s and the baseline's are %s; %s",
                     evidence_names[row->evidence], evidence_names[before->evidence],
                     same ? "the bits are the same"
                          : "they cannot be held to each other, so keep a baseline for each");
        return;
    }
    difference_of_accuracy(findings, before, row, true);
    if (!same)
        findings_add(findings, gate->identical ? FINDING_WORSE : FINDING_NOTE,
                     "the bits have changed");
}

/* `before` may be null. */
static void judge_row(RowOutcome *outcome, const Gate *gate, const Results *results,
                      const Row *before, const Row *row) {
    Findings *findings = &outcome->findings;
    bool has_budget = check_budget(findings, row);
    if (row_displaces(row, before)) {
        findings_add(findings, FINDING_WORSE,
                     "this is the built-in op, and the baseline has your own of that name, which "
                     "comes from --ops or the command line");
    } else if (before) {
        check_accuracy(findings, gate, before, row);
        check_times(findings, gate, results, before, row);
    } else if (gate->baseline) {
        findings_add(findings, FINDING_NOTE, "this row is not in the baseline");
    }
    note_superseded(findings, gate, row);
    if (!row->same_as || outcome_has(outcome, FINDING_WORSE))
        add_notes(findings, row);
    bool decided = row->accuracy.undecided < row->accuracy.inputs;
    outcome->untested = !decided || !(has_budget || before);
}

static void add_missing(RowOutcomes *outcomes, const Baseline *baseline, const Results *results) {
    FOR_EACH (row, baseline->rows) {
        if (outcomes_find(outcomes, &row->key))
            continue;
        const Omission *skipped = omissions_find(&results->skipped, &row->key);
        findings_add(&outcomes_add_row(outcomes, row)->findings, FINDING_WORSE,
                     "this row of the baseline is missing: %s",
                     skipped
                         ? skipped->reason
                         : "it was not selected. Your own ops come from --ops or the command line");
    }
}

static void add_skipped(RowOutcomes *outcomes, const Gate *gate, const Results *results) {
    FOR_EACH (skipped, results->skipped) {
        bool worth_a_word = gate->variants_named || g_str_equal(skipped->key.variant, ALL_VARIANTS);
        if (!worth_a_word || outcomes_find(outcomes, &skipped->key))
            continue;
        RowOutcome *outcome = outcomes_add(outcomes, &skipped->key);
        outcome->untested = true;
        findings_add(&outcome->findings, FINDING_NOTE, "it was skipped: %s", skipped->reason);
    }
}

RowOutcomes gate_judge(const Gate *gate, const Results *results) {
    RowOutcomes outcomes = {0};
    g_auto(WaiverNeeds) needs = {0};
    FOR_EACH (row, results->rows) {
        const Row *before = baseline_row(gate, row);
        judge_row(outcomes_add_row(&outcomes, row), gate, results, before, row);
        waiver_needs_add(&needs, before, row);
    }
    FOR_EACH (failure, results->failures)
        outcomes_add(&outcomes, &failure->key)->error = g_strdup(failure->reason);
    if (gate->baseline)
        add_missing(&outcomes, gate->baseline, results);
    add_skipped(&outcomes, gate, results);
    /* These notes are about the whole run, so they come last. */
    if (results->rows.count > 0)
        waiver_needs_report(&needs, gate->waivers, &outcomes.at[outcomes.count - 1].findings);
    return outcomes;
}

bool gate_conclude(const RowOutcomes *outcomes, GError **error) {
    if (outcomes_count(outcomes, ROW_FAILED) > 0)
        return fail_as(ERROR_CHECK_FAILED, error, "the check failed");
    return outcomes_count(outcomes, ROW_PASSED) > 0 ||
           fail(error, "nothing was tested: no input that the formula decides has a budget or a "
                       "baseline; give --max-ulp, --rtol, --tolerance or --baseline");
}
