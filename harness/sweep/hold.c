#include "harness/sweep/hold.h"

/* The error of a finite result in a clause's unit, and the most that the clause allows there. */
static double measure_clause(const Comparison *comparison, size_t lane, const Clause *clause,
                             double *limit) {
    const Format *format = comparison->format;
    double got = comparison->got[lane];
    double want = comparison->truth.want[lane];
    *limit = clause->limit + clause->slope * lesser(fabs(comparison->x[lane]), DBL_MAX);
    if (clause->unit == UNIT_STEPS)
        return (double)steps_between(got, want, power_of_two(format->emin), format->precision);
    return lesser(fabs(got - want) / (clause->unit == UNIT_RELATIVE ? fabs(want) : 1), DBL_MAX);
}

/* The clause of all the block's inputs, bound->count if they have none, or SIZE_MAX if that may
 * vary. */
static size_t common_clause(const Judge *judge, const Bound *bound) {
    const Comparison *comparison = judge->comparison;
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
static bool is_well_within(const Comparison *comparison, const Summary *summary,
                           const Clause *clause, double record) {
    double least = lesser(fabs(comparison->x[0]), fabs(comparison->x[comparison->count - 1]));
    double limit = lesser(
        clause->limit + clause->slope * (clause->slope < 0 ? DBL_MAX : lesser(least, DBL_MAX)),
        record);
    if (clause->unit == UNIT_RELATIVE)
        return comparison->truth.ordinary &&
               2 * summary->bounds[METRIC_ULP] * power_of_two(2 - comparison->format->precision) <
                   limit;
    return clause->unit == UNIT_STEPS ? (double)summary->max_steps <= limit
                                      : 2.001 * summary->bounds[METRIC_ABSOLUTE] < limit;
}

void hold_to_bound(const Judge *judge, const Block *block, const Summary *summary,
                   const Entry *entry) {
    const Comparison *comparison = judge->comparison;
    const Bound *bound = entry->bound;
    Compliance *compliance = entry->tally->compliance;
    double smallest_normal = power_of_two(comparison->format->emin);
    size_t common = summary->max_steps == 0 ? bound->count : common_clause(judge, bound);
    if (common == bound->count ||
        (common != SIZE_MAX &&
         is_well_within(comparison, summary, &bound->clauses[common], compliance[common].largest)))
        return;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        double got = comparison->got[lane];
        double want = comparison->truth.want[lane];
        size_t index = bound_clause(bound, comparison->x[lane], comparison->y[lane]);
        if (got == want || !is_finite(got) || !is_finite(want) || index == bound->count ||
            (bound->normal_only && !lane_error(comparison, lane, smallest_normal).normal))
            continue;
        double limit = 0;
        double size = measure_clause(comparison, lane, &bound->clauses[index], &limit);
        compliance[index].largest = MAX(compliance[index].largest, size);
        if (size > limit)
            compliance_merge(
                &compliance[index],
                (Compliance){size, block->counted, true, block_case(judge, block, lane)},
                judge->plan);
    }
}

/* One input, and what is known of it. */
typedef struct {
    size_t lane;
    double got, want;
    Fault fault;
    bool subnormal; /* in its arguments, or in the result that is due */
} Sample;

#define UNTESTED (-1.0)

static double share_of(double size, double limit) {
    return size <= 0       ? 0
           : size <= limit ? size / limit
                           : lesser(greater(size / limit, 1 + DBL_EPSILON), DBL_MAX);
}

static double against_ulps(const Judge *judge, const Sample *sample, double limit) {
    const Comparison *comparison = judge->comparison;
    LaneError lane = lane_error(comparison, sample->lane, 0);
    double error = lane.finite ? comparison->errors[sample->lane] : 0;
    if (sample->fault != FAULT_NONE)
        return DBL_MAX;
    if (!lane.finite || fabs(error - limit) > ERROR_RESOLUTION)
        return share_of(error, limit);
    double high = error_rounded(lane.error + lane.doubt);
    if (high > limit && error_rounded(lane.error - lane.doubt) <= limit)
        high = reference_error(judge->reference, comparison->x[sample->lane],
                               comparison->y[sample->lane], sample->got)
                   .ulps;
    return high > limit ? 1 + DBL_EPSILON : 1;
}

static double against_precise(const Judge *judge, const Sample *sample, double margin) {
    const Comparison *comparison = judge->comparison;
    const Precise *precise = judge->precise;
    size_t lane = sample->lane;
    if (double_bits(sample->got) == double_bits(precise->got[lane]))
        return 0;
    if (sample->fault != FAULT_NONE && sample->fault != precise->kinds[lane])
        return DBL_MAX;
    bool unbounded = precise->kinds[lane] != FAULT_NONE && !is_finite(precise->got[lane]);
    return unbounded ? 0 : share_of(comparison->errors[lane] - precise->errors[lane], margin);
}

static double against_bound(const Judge *judge, const Sample *sample, const Bound *bound) {
    const Comparison *comparison = judge->comparison;
    size_t index = bound_clause(bound, comparison->x[sample->lane], comparison->y[sample->lane]);
    if (index == bound->count || (bound->normal_only && sample->subnormal))
        return UNTESTED;
    const Clause *clause = &bound->clauses[index];
    if (!is_finite(sample->got) || !is_finite(sample->want))
        return sample->fault == FAULT_NONE ? 0 : DBL_MAX;
    double limit = 0;
    double size =
        sample->got == sample->want ? 0 : measure_clause(comparison, sample->lane, clause, &limit);
    return sample->fault != FAULT_NONE && clause->unit == UNIT_STEPS ? DBL_MAX
                                                                     : share_of(size, limit);
}

/* The share of the tolerance that the result uses: above 1 if it is beyond it. */
static double against(const Judge *judge, const Entry *entry, const Tolerance *tolerance,
                      const Sample *sample) {
    switch (tolerance->kind) {
    case TOLERANCE_ULP:
        return against_ulps(judge, sample, tolerance->ulps);
    case TOLERANCE_PRECISE:
        return against_precise(judge, sample, tolerance->ulps);
    case TOLERANCE_DOCUMENTED:
        return against_bound(judge, sample,
                             judge->policy->purpose == PURPOSE_ADVICE ? &judge->op->bounds[0]
                                                                      : entry->bound);
    default:
        if (!is_finite(sample->got) || !is_finite(sample->want))
            return double_bits(sample->got) == double_bits(sample->want) ? 0 : DBL_MAX;
        return share_of(fabs(sample->got - sample->want),
                        tolerance->atol + tolerance->rtol * fabs(sample->want));
    }
}

/* A flush under 2 ULP is no fault, but whoever accepts flushing means that too. */
static Fault kind_of(const Comparison *comparison, const Sample *sample) {
    double smallest_normal = power_of_two(comparison->format->emin);
    if (sample->fault != FAULT_NONE || double_bits(sample->got) == double_bits(sample->want))
        return sample->fault;
    if (has_subnormal_input(comparison, sample->lane, smallest_normal) &&
        double_bits(sample->got) == double_bits(comparison->flushed[sample->lane]))
        return FAULT_FLUSHED_INPUT;
    return sample->got == 0 ? FAULT_FLUSHED_OUTPUT : FAULT_NONE;
}

/* Whether the input is exempt. A waiver that covers it is told what it hides. */
static bool is_exempt(const Judge *judge, const Block *block, const Entry *entry,
                      const Sample *sample, double share) {
    const Policy *policy = judge->policy;
    Fault kind = kind_of(judge->comparison, sample);
    if ((policy->allowed >> kind & 1) || (policy->allows_subnormals && sample->subnormal))
        return true;
    bool waived = false;
    for (size_t i = 0; i < policy->waiver_count; i++) {
        const Waiver *waiver = &policy->waivers[i];
        double x = judge->comparison->x[sample->lane];
        uint64_t ordinal =
            x == x ? batch_ordinal(judge->plan, block->batch, 0, block->start + sample->lane)
                   : format_ordinal(judge->plan->format, x);
        if (ordinal < waiver->low || ordinal > waiver->high ||
            (waiver->variant && waiver->variant != entry->variant) ||
            (waiver->kind != FAULT_NONE && waiver->kind != kind))
            continue;
        waived = true;
        if (entry->tally)
            waiver_use_merge(
                &entry->tally->waivers[i],
                (WaiverUse){share > 1 || (sample->fault != FAULT_NONE && share == UNTESTED),
                            judge->comparison->errors[sample->lane]});
    }
    return waived;
}

static bool is_typical(const Judge *judge, const Sample *sample) {
    const Comparison *comparison = judge->comparison;
    double x = comparison->x[sample->lane];
    double y = judge->plan->arity == 2 ? comparison->y[sample->lane] : x;
    return !sample->subnormal && x >= judge->typical[0] && x <= judge->typical[1] &&
           y >= judge->typical[0] && y <= judge->typical[1];
}

static inline void record(const Judge *judge, const Block *block, const Sample *sample,
                          double share, Usage *usage) {
    const Format *format = judge->plan->format;
    if (share != UNTESTED &&
        (!usage->tested || share > usage->share ||
         (share == usage->share && share > 1 &&
          format_bits_at(format, block->batch->raw[0], block->start + sample->lane) <=
              format_ordinal_to_bits(format, usage->worst.input.at[0]))))
        usage_merge(usage, (Usage){true, share, block_case(judge, block, sample->lane)},
                    judge->plan);
}

/* Says whether the input is exempt. */
static bool hold_lane(const Judge *judge, const Block *block, const Entry *entry,
                      const Sample *sample) {
    const Policy *policy = judge->policy;
    double shares[MAX_TOLERANCES] = {UNTESTED};
    for (size_t i = 0; i < policy->tolerance_count; i++)
        shares[i] = against(judge, entry, &policy->tolerances[i], sample);
    if (is_exempt(judge, block, entry, sample, shares[0]))
        return true;
    for (size_t i = 0; entry->tally && i < policy->tolerance_count; i++) {
        Breach *breach = &entry->tally->breaches[i];
        entry->marks[i][block->start + sample->lane] = shares[i] > 1;
        record(judge, block, sample, shares[i], &breach->overall);
        if (is_typical(judge, sample))
            record(judge, block, sample, shares[i], &breach->typical);
    }
    return false;
}

bool hold_needs_every_lane(const Judge *judge, const Entry *entry) {
    const Comparison *comparison = judge->comparison;
    const Policy *policy = judge->policy;
    bool near_typical = policy->purpose == PURPOSE_ADVICE &&
                        comparison->x[comparison->count - 1] >= judge->typical[0] &&
                        comparison->x[0] <= judge->typical[1];
    bool needed = false;
    for (size_t i = 0; entry->tally && i < policy->tolerance_count; i++) {
        const Breach *breach = &entry->tally->breaches[i];
        const Tolerance *tolerance = &policy->tolerances[i];
        needed |= !breach->overall.tested || (near_typical && !breach->typical.tested) ||
                  (tolerance->kind == TOLERANCE_ULP && tolerance->ulps < 0.5);
    }
    return needed;
}

void hold_right(Judge *judge, const Block *block, double error, const Entry *entry) {
    const Comparison *comparison = judge->comparison;
    if (policy_needs_precise(judge->policy) && entry->variant == variants) {
        memcpy(judge->precise->got, comparison->truth.want, sizeof comparison->got);
        ISA_PICK(ulp_loops)->fill(judge->precise->errors, error, comparison->count);
        judge->precise->kinds = entry->kinds + block->start;
    }
    for (size_t i = 0; i < judge->policy->tolerance_count; i++)
        memset(entry->marks[i] + block->start, 0, comparison->count);
}

bool hold_to_policy(Judge *judge, const Block *block, const Summary *summary, const Entry *entry) {
    const Policy *policy = judge->policy;
    Comparison *comparison = judge->comparison;
    uint8_t *kinds = entry->kinds + block->start;
    if (policy_needs_precise(policy) && entry->variant == variants) {
        memcpy(judge->precise->got, comparison->got, sizeof comparison->got);
        memcpy(judge->precise->errors, comparison->errors, sizeof comparison->errors);
        judge->precise->kinds = kinds;
    }
    for (size_t i = 0; i < policy->tolerance_count; i++)
        memset(entry->marks[i] + block->start, 0, comparison->count);
    bool unbounded =
        policy->tolerance_count == 0 ||
        (policy->purpose != PURPOSE_ADVICE && policy->tolerances[0].kind == TOLERANCE_DOCUMENTED &&
         entry->bound->count == 0);
    if (unbounded && policy->waiver_count + policy->allowed + policy->allows_subnormals == 0)
        return false;

    double smallest_normal = power_of_two(comparison->format->emin);
    bool every = hold_needs_every_lane(judge, entry);
    bool changed = false;
    for (size_t lane = 0; (every || summary->misrounded > 0) && lane < comparison->count; lane++) {
        Sample sample = {lane, comparison->got[lane], comparison->truth.want[lane], kinds[lane],
                         false};
        bool correct = double_bits(sample.got) == double_bits(sample.want);
        if ((correct && !every) || !truth_is_settled(&comparison->truth, lane))
            continue;
        /* A value just below the smallest normal number rounds to it, but is flushed all the same.
         */
        sample.subnormal = has_subnormal_input(comparison, lane, smallest_normal) ||
                           is_subnormal(sample.want, smallest_normal) ||
                           (fabs(sample.want) == smallest_normal &&
                            copysign(1, sample.want) * comparison->truth.offset[lane] < 0);
        if (hold_lane(judge, block, entry, &sample) && !correct &&
            policy->purpose != PURPOSE_ADVICE) {
            comparison->got[lane] = sample.want;
            kinds[lane] = FAULT_NONE;
            changed = true;
        }
    }
    return changed;
}
