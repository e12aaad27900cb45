#include "harness/judge/tolerances.h"

#include "harness/judge/compliance.h"

/* One variant's results for a block, on their way through the policy. */
typedef struct {
    Judge *judge;
    const InputBlock *block;
    const Evaluation *evaluation;
    const uint8_t *kinds;
    size_t stated; /* tolerances */
    double shares[STATED_TOLERANCES][BLOCK];
    int64_t typical[BLOCK];
} Checking;

static bool is_within_ulps(const Judge *judge, size_t lane, double limit) {
    const Comparison *comparison = judge->comparison;
    LaneError error = lane_error(comparison, lane, comparison->smallest);
    if (error_rounded(error.error + error.doubt) <= limit)
        return true;
    return error_rounded(error.error - error.doubt) <= limit &&
           reference_error(judge->reference, comparison->x[lane], comparison->y[lane],
                           comparison->got[lane])
                   .ulps <= limit;
}

static void find_shares_of_ulps(const Checking *checking, double limit, double *shares) {
    const Comparison *comparison = checking->judge->comparison;
    size_t close_calls = ISA_PICK(share_loops)->of_ulps(comparison, checking->kinds, limit, shares);
    if (close_calls == 0)
        return;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        if (checking->kinds[lane] != FAULT_NONE || !is_close_call(comparison, lane, limit))
            continue;
        if (!is_within_ulps(checking->judge, lane, limit))
            shares[lane] = 1 + DBL_EPSILON;
        else
            shares[lane] = is_right(comparison, lane) ? 0 : 1;
    }
}

/* Advice checks every variant against precise's bound, and the default where that does not reach.
 */
static void find_shares_of_bound(const Checking *checking, double *shares) {
    const Judge *judge = checking->judge;
    bool advice = judge->policy->purpose == PURPOSE_ADVICE;
    const Bound *bound = advice ? &judge->problem->bound : &checking->evaluation->candidate->bound;
    if (advice)
        ISA_PICK(share_loops)
            ->of_margin(judge->comparison, checking->kinds, judge->precise, judge->policy->margin,
                        shares);
    for (size_t lane = 0; lane < judge->comparison->count; lane++) {
        double share = compliance_share(judge->comparison, lane, checking->kinds[lane], bound);
        if (share != UNTESTED || !advice)
            shares[lane] = share;
    }
}

static void find_shares(const Checking *checking, const Tolerance *tolerance, double *shares) {
    const Judge *judge = checking->judge;
    const ShareLoops *loops = ISA_PICK(share_loops);
    if (tolerance->kind == TOLERANCE_ULP)
        find_shares_of_ulps(checking, tolerance->ulps, shares);
    else if (tolerance->kind == TOLERANCE_DOCUMENTED)
        find_shares_of_bound(checking, shares);
    else if (tolerance->kind == TOLERANCE_CLOSE)
        loops->of_closeness(judge->comparison, checking->kinds, tolerance, shares);
    else
        loops->of_margin(judge->comparison, checking->kinds, judge->precise, tolerance->ulps,
                         shares);
}

/* A flush under 2 ULP is no fault, but whoever accepts flushing means that too. */
static FaultKind kind_of(const Comparison *comparison, size_t lane, FaultKind fault) {
    if (fault != FAULT_NONE || is_right(comparison, lane))
        return fault;
    if (has_subnormal_input(comparison, lane, comparison->smallest) && comparison->flushed[lane])
        return FAULT_FLUSHED_INPUT;
    return comparison->got[lane] == 0 ? FAULT_FLUSHED_OUTPUT : FAULT_NONE;
}

/* Whether the input is exempt. A waiver that covers it is told what it hides. */
static bool is_exempt(const Checking *checking, size_t lane, double share) {
    const Judge *judge = checking->judge;
    const Policy *policy = judge->policy;
    const Comparison *comparison = judge->comparison;
    const Evaluation *evaluation = checking->evaluation;
    FaultKind fault = checking->kinds[lane];
    FaultKind kind = kind_of(comparison, lane, fault);
    if ((policy->allowed >> kind & 1) ||
        (policy->allows_subnormals && touches_subnormals(comparison, lane, comparison->smallest)))
        return true;
    bool waived = false;
    for (size_t i = 0; i < policy->waiver_count; i++) {
        uint64_t ordinal = isnan(comparison->x[lane])
                               ? format_ordinal(judge->plan->format, NAN)
                               : batch_ordinal(judge->plan, checking->block->batch, 0,
                                               checking->block->start + lane);
        if (!(evaluation->waivers >> i & 1) || !waiver_covers(&policy->waivers[i], ordinal, kind))
            continue;
        waived = true;
        if (evaluation->tally)
            waiver_merge(&evaluation->tally->waivers[i],
                         (WaiverTally){share > 1 || (fault != FAULT_NONE && share == UNTESTED),
                                       comparison->errors[lane]});
    }
    return waived;
}

/* Takes exempt inputs out of the shares. Outside advice their wrong results are excused, and
 * this says whether any is. */
static bool apply_exemptions(Checking *checking, bool *excused) {
    const Comparison *comparison = checking->judge->comparison;
    bool advice = checking->judge->policy->purpose == PURPOSE_ADVICE;
    /* For advice, a waiver is needed or not by the chosen tolerance alone. */
    size_t deciding = advice ? MIN(checking->stated, 1) : checking->stated;
    bool any = false;
    memset(excused, false, comparison->count);
    for (size_t lane = 0; lane < comparison->count; lane++) {
        double share = UNTESTED;
        for (size_t i = 0; i < deciding; i++)
            share = greater(share, checking->shares[i][lane]);
        if (!is_exempt(checking, lane, share))
            continue;
        for (size_t i = 0; i < checking->stated; i++)
            checking->shares[i][lane] = UNTESTED;
        excused[lane] =
            !advice && (!is_right(comparison, lane) || checking->kinds[lane] != FAULT_NONE);
        any |= excused[lane];
    }
    return any;
}

/* `only` may be null, or marks the lanes that count. */
static void record(const Checking *checking, const double *shares, const int64_t *only,
                   double largest, ShareTally *usage) {
    const Judge *judge = checking->judge;
    const InputBlock *block = checking->block;
    bool ties = largest == usage->share && largest >= NEAR_LIMIT &&
                block->lowest_bits < plan_pattern(judge->plan, usage->worst.input);
    if (largest == UNTESTED || (usage->tested && largest <= usage->share && !ties))
        return;
    /* With one argument, the lowest bit pattern is the lane nearest zero. */
    size_t count = judge->comparison->count;
    for (size_t i = 0; i < count; i++) {
        size_t lane = block->negative ? count - 1 - i : i;
        if (shares[lane] != largest || (only && !only[lane]))
            continue;
        share_merge(usage, (ShareTally){true, largest, block_witness(judge, block, lane)},
                    judge->plan);
        if (judge->plan->arity == 1)
            return;
    }
}

static void add_to_breach(const Checking *checking, size_t tolerance, const double *shares,
                          ShareSummary summary) {
    const Evaluation *evaluation = checking->evaluation;
    if (evaluation->shares && evaluation->watched == tolerance)
        memcpy(evaluation->shares + checking->block->start, shares,
               checking->judge->comparison->count * sizeof *shares);
    if (!evaluation->tally)
        return;
    ToleranceTally *breach = &evaluation->tally->tolerances[tolerance];
    breach->near[checking->block->region] |=
        (uint8_t)(summary.near[0] * NEAR_OVERALL | summary.near[1] * NEAR_TYPICAL);
    record(checking, shares, NULL, summary.largest[0], &breach->overall);
    record(checking, shares, checking->typical, summary.largest[1], &breach->typical);
}

/* For advice, also for what the variant adds to precise's failures. */
static void add_tolerance(Checking *checking, size_t tolerance) {
    const Evaluation *evaluation = checking->evaluation;
    PreciseBlock *precise = checking->judge->precise;
    size_t count = checking->judge->comparison->count;
    size_t start = checking->block->start;
    double *shares = checking->shares[tolerance];
    ShareSummary summary =
        ISA_PICK(share_loops)
            ->summarize(shares, checking->typical, count, evaluation->marks[tolerance] + start);
    add_to_breach(checking, tolerance, shares, summary);
    if (!policy_needs_precise(checking->judge->policy))
        return;
    if (evaluation->is_precise && summary.largest[0] > 1) {
        precise->fails[tolerance] = true;
        memcpy(precise->shares[tolerance], shares, count * sizeof *shares);
    }
    uint8_t *added = evaluation->marks[STATED_TOLERANCES + tolerance] + start;
    if (precise->fails[tolerance]) {
        for (size_t lane = 0; lane < count; lane++)
            shares[lane] = precise->shares[tolerance][lane] > 1 ? 0 : shares[lane];
        summary = ISA_PICK(share_loops)->summarize(shares, checking->typical, count, added);
    } else if (summary.largest[0] > 1) {
        memcpy(added, evaluation->marks[tolerance] + start, count);
    }
    add_to_breach(checking, STATED_TOLERANCES + tolerance, shares, summary);
}

/* Whether advice is asked for, and some input of the block may be typical. */
static bool may_be_typical(const Judge *judge) {
    const Comparison *comparison = judge->comparison;
    return judge->policy->purpose == PURPOSE_ADVICE &&
           (judge->problem->typical_source == TYPICAL_SELECTED ||
            (comparison->x[comparison->count - 1] >= judge->typical[0] &&
             comparison->x[0] <= judge->typical[1]));
}

static bool is_empty(const Policy *policy, size_t tolerance, const Evaluation *evaluation) {
    return policy->tolerances[tolerance].kind == TOLERANCE_DOCUMENTED &&
           evaluation->candidate->bound.count == 0 && policy->purpose != PURPOSE_ADVICE;
}

bool tolerances_need_every_lane(const Judge *judge, const Evaluation *evaluation) {
    const Policy *policy = judge->policy;
    bool needed = false;
    for (size_t i = 0; i < policy_stated_count(policy); i++) {
        const Tolerance *tolerance = &policy->tolerances[i];
        const ToleranceTally *breach = evaluation->tally ? &evaluation->tally->tolerances[i] : NULL;
        needed |= tolerance->kind == TOLERANCE_ULP && tolerance->ulps < 0.5;
        needed |= breach && !is_empty(policy, i, evaluation) &&
                  (!breach->overall.tested || (may_be_typical(judge) && !breach->typical.tested));
    }
    return needed;
}

/* Until a lane is found to do otherwise, it passes. */
static void start_block(Judge *judge, const InputBlock *block, const Evaluation *evaluation) {
    size_t count = judge->comparison->count;
    if (evaluation->is_precise) {
        judge->precise->kinds = evaluation->kinds + block->start;
        memset(judge->precise->fails, 0, sizeof judge->precise->fails);
    }
    for (size_t i = 0; i < judge->policy->tolerance_count; i++)
        memset(evaluation->marks[i] + block->start, 0, count);
    if (evaluation->shares)
        memset(evaluation->shares + block->start, 0, count * sizeof(double));
}

void tolerances_pass(Judge *judge, const InputBlock *block, double error,
                     const Evaluation *evaluation) {
    start_block(judge, block, evaluation);
    if (evaluation->is_precise)
        ISA_PICK(ulp_loops)->fill(judge->precise->errors, error, judge->comparison->count);
}

bool tolerances_check(Judge *judge, const InputBlock *block, const BlockSummary *summary,
                      const Evaluation *evaluation, bool excused[BLOCK]) {
    const Policy *policy = judge->policy;
    const Comparison *comparison = judge->comparison;
    start_block(judge, block, evaluation);
    if (evaluation->is_precise)
        memcpy(judge->precise->errors, comparison->errors, sizeof comparison->errors);
    size_t stated = policy_stated_count(policy);
    bool unbounded = stated == 0 || (stated == 1 && is_empty(policy, 0, evaluation));
    bool all_right = summary->misrounded == 0 && block->undecided == 0;
    if ((unbounded && !policy_exempts(policy)) ||
        (all_right && !tolerances_need_every_lane(judge, evaluation)))
        return false;

    /* Its arrays are large, and are filled before they are read. */
    Checking checking;
    checking.judge = judge;
    checking.block = block;
    checking.evaluation = evaluation;
    checking.kinds = evaluation->kinds + block->start;
    checking.stated = stated;
    for (size_t i = 0; i < stated; i++)
        find_shares(&checking, &policy->tolerances[i], checking.shares[i]);
    bool excuses = policy_exempts(policy) && apply_exemptions(&checking, excused);
    if (may_be_typical(judge))
        ISA_PICK(share_loops)
            ->mark_typical(comparison, judge->plan->arity == 2, judge->typical, checking.typical);
    else
        memset(checking.typical, 0, sizeof checking.typical);
    for (size_t i = 0; i < stated; i++)
        add_tolerance(&checking, i);
    return excuses;
}
