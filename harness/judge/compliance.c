#include "harness/judge/compliance.h"

/* The error of a finite result in a clause's unit, and the most that the clause allows there. */
static double measure_clause(const Comparison *comparison, size_t lane, const Clause *clause,
                             double *limit) {
    const Format *format = comparison->format;
    double got = comparison->got[lane];
    double want = comparison->truth.want[lane];
    *limit = clause->limit + clause->slope * lesser(fabs(comparison->x[lane]), DBL_MAX);
    if (clause->unit == BOUND_STEPS)
        return (double)steps_between(got, want, power_of_two(format->emin), format->precision);
    return lesser(fabs(got - want) / (clause->unit == BOUND_RELATIVE ? fabs(want) : 1), DBL_MAX);
}

/* The clause of all the block's inputs, bound->count if they have none, or SIZE_MAX if that may
 * vary. */
static size_t common_clause(const Comparison *comparison, const Bound *bound) {
    double first = comparison->x[0];
    double last = comparison->x[comparison->count - 1];
    for (size_t i = 0; i < bound->count; i++) {
        const Clause *clause = &bound->clauses[i];
        bool mirrored = clause->of_size && signbit(first);
        double low = mirrored ? -last : first;
        double high = mirrored ? -first : last;
        if (!clause->limited ||
            (clause->argument == 0 && low >= clause->low && high <= clause->high))
            return i;
        if (clause->argument != 0 || !(high < clause->low || low > clause->high))
            return SIZE_MAX;
    }
    return bound->count;
}

/* Whether the summary shows that no result exceeds the clause, or sets a record under it. `want` is
 * no further from the exact value than a result is. */
static bool is_well_within(const Comparison *comparison, const BlockSummary *summary,
                           const Clause *clause, double record) {
    double least = lesser(fabs(comparison->x[0]), fabs(comparison->x[comparison->count - 1]));
    double tightest = clause->slope < 0 ? DBL_MAX : lesser(least, DBL_MAX);
    double limit = lesser(clause->limit + clause->slope * tightest, record);
    if (clause->unit == BOUND_RELATIVE)
        return comparison->truth.ordinary &&
               2 * summary->bounds[METRIC_ULP] * power_of_two(2 - comparison->format->precision) <
                   limit;
    return clause->unit == BOUND_STEPS ? (double)summary->max_steps <= limit
                                       : 2.001 * summary->bounds[METRIC_ABSOLUTE] < limit;
}

void compliance_add(const Judge *judge, const InputBlock *block, const BlockSummary *summary,
                    const Evaluation *evaluation) {
    const Comparison *comparison = block->comparison;
    const Bound *bound = &evaluation->candidate->bound;
    BoundTally *compliance = evaluation->tally->bounds;
    const SmallestNormal smallest = comparison->smallest;
    size_t common = summary->max_steps == 0 ? bound->count : common_clause(comparison, bound);
    if (common == bound->count ||
        (common != SIZE_MAX &&
         is_well_within(comparison, summary, &bound->clauses[common], compliance[common].largest)))
        return;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        double got = comparison->got[lane];
        double want = comparison->truth.want[lane];
        size_t index = bound_clause(bound, comparison->x[lane], comparison->y[lane]);
        if (got == want || !is_finite(got) || !is_finite(want) || index == bound->count ||
            (bound->normal_only && !lane_error(comparison, lane, smallest).normal))
            continue;
        double limit = 0;
        double size = measure_clause(comparison, lane, &bound->clauses[index], &limit);
        compliance[index].largest = MAX(compliance[index].largest, size);
        if (size > limit)
            bound_merge(&compliance[index],
                        (BoundTally){size, block->counted, true, block_witness(judge, block, lane)},
                        judge->plan);
    }
}

double compliance_share(const Comparison *comparison, size_t lane, FaultKind fault,
                        const Bound *bound) {
    double got = comparison->got[lane];
    double want = comparison->truth.want[lane];
    size_t index = bound_clause(bound, comparison->x[lane], comparison->y[lane]);
    if (index == bound->count ||
        (fault == FAULT_NONE && !truth_is_settled(&comparison->truth, lane)) ||
        (bound->normal_only && touches_subnormals(comparison, lane, comparison->smallest)))
        return UNTESTED;
    const Clause *clause = &bound->clauses[index];
    if (!is_finite(got) || !is_finite(want))
        return fault == FAULT_NONE ? 0 : DBL_MAX;
    if (fault != FAULT_NONE && clause->unit == BOUND_STEPS)
        return DBL_MAX;
    double limit = 0;
    double size = got == want ? 0 : measure_clause(comparison, lane, clause, &limit);
    return share_of(size, limit);
}
