#include "harness/gate/answer.h"

#include "harness/gate/advice.h"
#include "harness/gate/difference.h"
#include "harness/gate/speed_up.h"

/* From worst to best, each with the answer if no op is worse. */
static const struct {
    Verdict verdict;
    OverallAnswer overall;
} ranking[VERDICTS] = {{VERDICT_UNSAFE, ANSWER_NO},
                       {VERDICT_NOT_SAFE_EVERYWHERE, ANSWER_NO},
                       {VERDICT_NOT_SETTLED, ANSWER_NOT_KNOWN},
                       {VERDICT_TOO_CLOSE, ANSWER_NOT_KNOWN},
                       {VERDICT_SAFE_IN_RANGE, ANSWER_WITH_CARE},
                       {VERDICT_SAFE, ANSWER_YES}};

/* Where precise has a fault, anything that fast math gives passes, and no row says where that is
 * input by input. So only a fault that is more frequent, all kinds together, is sure to be new. */
static bool is_surely_worse(const Row *precise, const Row *fast) {
    if (accuracy_count_faults(&fast->accuracy) > accuracy_count_faults(&precise->accuracy))
        return true;
    if (precise->accuracy.faults.count > 0)
        return false;
    /* A sample's maxima may be at different inputs, but a region's worst case is among the shared.
     */
    double limit =
        precise->accuracy.max[METRIC_ULP].value + default_margin(fast->key.format) + 0.01;
    FOR_EACH (region, fast->accuracy.regions)
        if (region->worst && region->worst->ulp > limit)
            return true;
    return false;
}

static Verdict verdict_of(const Results *results, const OpAnswer *op) {
    /* The user's own flags can make precise fast, or fast math less so. */
    g_auto(GStrv) own_flags = row_fast_math_flags(op->precise);
    if (own_flags[0])
        return VERDICT_NOT_SETTLED;
    if (op->advice)
        return op->advice->verdict;
    if (is_surely_worse(op->precise, op->fast))
        return VERDICT_NOT_SAFE_EVERYWHERE;
    bool certain = !results->shard && (op->fast->same_as || !op->fast->estimated_because);
    return certain && difference_is_none(op->precise, op->fast) ? VERDICT_SAFE
                                                                : VERDICT_NOT_SETTLED;
}

static void add_op(Answer *answer, const Results *results, const Rows *rows, size_t group) {
    const Row *precise = rows_variant(rows, "precise");
    const Row *fast = rows_variant(rows, "fast-math");
    if (!precise || !fast)
        return;
    OpAnswer op = {.group = group,
                   .precise = precise,
                   .fast = fast,
                   .advice = results_advice(results, &fast->key),
                   .evidence = advice_evidence(precise, fast),
                   .speed_up = speed_ups_between(precise, fast)};
    op.verdict = verdict_of(results, &op);
    LIST_ADD(answer->ops, op);
}

static void sum_up(Answer *answer) {
    for (size_t i = 0; i < G_N_ELEMENTS(ranking); i++) {
        VerdictCount count = {.verdict = ranking[i].verdict};
        FOR_EACH (op, answer->ops)
            count.ops += op->verdict == count.verdict;
        if (count.ops == 0)
            continue;
        if (answer->counts.count == 0)
            answer->overall = ranking[i].overall;
        LIST_ADD(answer->counts, count);
    }
    /* What could not be measured might have been worse. */
    if (!answer->complete && answer->overall != ANSWER_NO)
        answer->overall = ANSWER_NOT_KNOWN;
}

Answer answer_decide(const Results *results) {
    Answer answer = {.complete = results->failures.count == 0, .overall = ANSWER_NOT_KNOWN};
    g_auto(Groups) groups = rows_by_op(&results->rows);
    for (size_t i = 0; i < groups.count; i++)
        add_op(&answer, results, &groups.at[i], i);
    sum_up(&answer);
    return answer;
}
