#include "harness/sweep/hold.h"

#include "harness/sweep/compliance.h"

/* One variant's results for a block, on their way through the policy. */
typedef struct {
    Judge *judge;
    const Block *block;
    const Entry *entry;
    uint8_t *kinds;
    size_t stated; /* tolerances */
    double shares[STATED_TOLERANCES][BLOCK];
    int64_t typical[BLOCK];
} Holding;

static bool is_precise(const Judge *judge, const Entry *entry) {
    return policy_needs_precise(judge->policy) && entry->variant == variants;
}

static bool is_within_ulps(const Judge *judge, size_t lane, double limit) {
    const Comparison *comparison = judge->comparison;
    LaneError error = lane_error(comparison, lane, 0);
    if (error_rounded(error.error + error.doubt) <= limit)
        return true;
    return error_rounded(error.error - error.doubt) <= limit &&
           reference_error(judge->reference, comparison->x[lane], comparison->y[lane],
                           comparison->got[lane])
                   .ulps <= limit;
}

static void find_shares_of_ulps(const Holding *holding, double limit, double *shares) {
    const Comparison *comparison = holding->judge->comparison;
    size_t close_calls = ISA_PICK(share_loops)->of_ulps(comparison, holding->kinds, limit, shares);
    for (size_t lane = 0; close_calls > 0 && lane < comparison->count; lane++) {
        if (holding->kinds[lane] != FAULT_NONE || !is_close_call(comparison, lane, limit))
            continue;
        if (!is_within_ulps(holding->judge, lane, limit))
            shares[lane] = 1 + DBL_EPSILON;
        else
            shares[lane] = is_right(comparison, lane) ? 0 : 1;
    }
}

/* Advice holds every variant to precise's bound, and to the default where that does not reach. */
static void find_shares_of_bound(const Holding *holding, double *shares) {
    const Judge *judge = holding->judge;
    bool advice = judge->policy->purpose == PURPOSE_ADVICE;
    const Bound *bound = advice ? &judge->op->bounds[0] : holding->entry->bound;
    if (advice)
        ISA_PICK(share_loops)
            ->of_margin(judge->comparison, holding->kinds, judge->precise, judge->policy->margin,
                        shares);
    for (size_t lane = 0; lane < judge->comparison->count; lane++) {
        double share = compliance_share(judge->comparison, lane, holding->kinds[lane], bound);
        if (share != UNTESTED || !advice)
            shares[lane] = share;
    }
}

static void find_shares(const Holding *holding, const Tolerance *tolerance, double *shares) {
    const Judge *judge = holding->judge;
    const ShareLoops *loops = ISA_PICK(share_loops);
    if (tolerance->kind == TOLERANCE_ULP)
        find_shares_of_ulps(holding, tolerance->ulps, shares);
    else if (tolerance->kind == TOLERANCE_DOCUMENTED)
        find_shares_of_bound(holding, shares);
    else if (tolerance->kind == TOLERANCE_CLOSE)
        loops->of_closeness(judge->comparison, holding->kinds, tolerance, shares);
    else
        loops->of_margin(judge->comparison, holding->kinds, judge->precise, tolerance->ulps,
                         shares);
}

/* A flush under 2 ULP is no fault, but whoever accepts flushing means that too. */
static Fault kind_of(const Comparison *comparison, size_t lane, Fault fault) {
    if (fault != FAULT_NONE || is_right(comparison, lane))
        return fault;
    if (has_subnormal_input(comparison, lane, power_of_two(comparison->format->emin)) &&
        comparison->flushed[lane])
        return FAULT_FLUSHED_INPUT;
    return comparison->got[lane] == 0 ? FAULT_FLUSHED_OUTPUT : FAULT_NONE;
}

/* Whether the input is exempt. A waiver that covers it is told what it hides. */
static bool is_exempt(const Holding *holding, size_t lane, double share) {
    const Judge *judge = holding->judge;
    const Policy *policy = judge->policy;
    const Comparison *comparison = judge->comparison;
    const Entry *entry = holding->entry;
    Fault fault = holding->kinds[lane];
    Fault kind = kind_of(comparison, lane, fault);
    if ((policy->allowed >> kind & 1) ||
        (policy->allows_subnormals &&
         touches_subnormals(comparison, lane, power_of_two(comparison->format->emin))))
        return true;
    bool waived = false;
    for (size_t i = 0; i < policy->waiver_count; i++) {
        uint64_t ordinal = isnan(comparison->x[lane])
                               ? format_ordinal(judge->plan->format, NAN)
                               : batch_ordinal(judge->plan, holding->block->batch, 0,
                                               holding->block->start + lane);
        if (!waiver_covers(&policy->waivers[i], entry->variant, ordinal, kind))
            continue;
        waived = true;
        if (entry->tally)
            waiver_use_merge(&entry->tally->waivers[i],
                             (WaiverUse){share > 1 || (fault != FAULT_NONE && share == UNTESTED),
                                         comparison->errors[lane]});
    }
    return waived;
}

/* Takes exempt inputs out of the shares. Outside advice their results become the right ones, and
 * this says whether any did. */
static bool apply_exemptions(Holding *holding) {
    Comparison *comparison = holding->judge->comparison;
    bool advice = holding->judge->policy->purpose == PURPOSE_ADVICE;
    bool changed = false;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        double share = UNTESTED;
        for (size_t i = 0; i < (advice ? 1 : holding->stated); i++)
            share = greater(share, holding->shares[i][lane]);
        if (!is_exempt(holding, lane, share))
            continue;
        for (size_t i = 0; i < holding->stated; i++)
            holding->shares[i][lane] = UNTESTED;
        if (!advice && (!is_right(comparison, lane) || holding->kinds[lane] != FAULT_NONE)) {
            comparison->got[lane] = comparison->truth.want[lane];
            holding->kinds[lane] = FAULT_NONE;
            changed = true;
        }
    }
    return changed;
}

/* `only` may be null, or marks the lanes that count. */
static void record(const Holding *holding, const double *shares, const int64_t *only,
                   double largest, Usage *usage) {
    const Judge *judge = holding->judge;
    const Block *block = holding->block;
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
        usage_merge(usage, (Usage){true, largest, block_case(judge, block, lane)}, judge->plan);
        if (judge->plan->arity == 1)
            return;
    }
}

static void add_to_breach(const Holding *holding, size_t tolerance, const double *shares,
                          ShareSummary summary) {
    const Entry *entry = holding->entry;
    if (entry->shares && entry->watched == tolerance)
        memcpy(entry->shares + holding->block->start, shares,
               holding->judge->comparison->count * sizeof *shares);
    if (!entry->tally)
        return;
    Breach *breach = &entry->tally->breaches[tolerance];
    breach->near[holding->block->region] |=
        (uint8_t)(summary.near[0] * NEAR_OVERALL | summary.near[1] * NEAR_TYPICAL);
    record(holding, shares, NULL, summary.largest[0], &breach->overall);
    record(holding, shares, holding->typical, summary.largest[1], &breach->typical);
}

/* For advice, also for what the variant adds to precise's failures. */
static void add_tolerance(Holding *holding, size_t tolerance) {
    const Entry *entry = holding->entry;
    Precise *precise = holding->judge->precise;
    size_t count = holding->judge->comparison->count;
    size_t start = holding->block->start;
    double *shares = holding->shares[tolerance];
    ShareSummary summary =
        ISA_PICK(share_loops)
            ->summarize(shares, holding->typical, count, entry->marks[tolerance] + start);
    add_to_breach(holding, tolerance, shares, summary);
    if (!policy_needs_precise(holding->judge->policy))
        return;
    if (is_precise(holding->judge, entry) && summary.largest[0] > 1) {
        precise->fails[tolerance] = true;
        memcpy(precise->shares[tolerance], shares, count * sizeof *shares);
    }
    uint8_t *added = entry->marks[STATED_TOLERANCES + tolerance] + start;
    if (precise->fails[tolerance]) {
        for (size_t lane = 0; lane < count; lane++)
            shares[lane] = precise->shares[tolerance][lane] > 1 ? 0 : shares[lane];
        summary = ISA_PICK(share_loops)->summarize(shares, holding->typical, count, added);
    } else if (summary.largest[0] > 1) {
        memcpy(added, entry->marks[tolerance] + start, count);
    }
    add_to_breach(holding, STATED_TOLERANCES + tolerance, shares, summary);
}

/* Whether advice is asked for, and some input of the block may be typical. */
static bool may_be_typical(const Judge *judge) {
    const Comparison *comparison = judge->comparison;
    return judge->policy->purpose == PURPOSE_ADVICE &&
           (judge->op->typical_source == TYPICAL_SELECTED ||
            (comparison->x[comparison->count - 1] >= judge->typical[0] &&
             comparison->x[0] <= judge->typical[1]));
}

static bool is_empty(const Policy *policy, size_t tolerance, const Entry *entry) {
    return policy->tolerances[tolerance].kind == TOLERANCE_DOCUMENTED && entry->bound->count == 0 &&
           policy->purpose != PURPOSE_ADVICE;
}

bool hold_needs_every_lane(const Judge *judge, const Entry *entry) {
    const Policy *policy = judge->policy;
    bool needed = false;
    for (size_t i = 0; i < policy_stated_count(policy); i++) {
        const Tolerance *tolerance = &policy->tolerances[i];
        const Breach *breach = entry->tally ? &entry->tally->breaches[i] : NULL;
        needed |= tolerance->kind == TOLERANCE_ULP && tolerance->ulps < 0.5;
        needed |= breach && !is_empty(policy, i, entry) &&
                  (!breach->overall.tested || (may_be_typical(judge) && !breach->typical.tested));
    }
    return needed;
}

/* Until a lane is found to do otherwise, it passes. */
static void start_block(Judge *judge, const Block *block, const Entry *entry) {
    size_t count = judge->comparison->count;
    if (is_precise(judge, entry)) {
        judge->precise->kinds = entry->kinds + block->start;
        memset(judge->precise->fails, 0, sizeof judge->precise->fails);
    }
    for (size_t i = 0; i < judge->policy->tolerance_count; i++)
        memset(entry->marks[i] + block->start, 0, count);
    if (entry->shares)
        memset(entry->shares + block->start, 0, count * sizeof(double));
}

void hold_right(Judge *judge, const Block *block, double error, const Entry *entry) {
    start_block(judge, block, entry);
    if (is_precise(judge, entry))
        ISA_PICK(ulp_loops)->fill(judge->precise->errors, error, judge->comparison->count);
}

bool hold_to_policy(Judge *judge, const Block *block, const Summary *summary, const Entry *entry) {
    const Policy *policy = judge->policy;
    const Comparison *comparison = judge->comparison;
    start_block(judge, block, entry);
    if (is_precise(judge, entry))
        memcpy(judge->precise->errors, comparison->errors, sizeof comparison->errors);
    size_t stated = policy_stated_count(policy);
    bool unbounded = stated == 0 || (stated == 1 && is_empty(policy, 0, entry));
    bool all_right = summary->misrounded == 0 && block->undecided == 0;
    if ((unbounded && !policy_exempts(policy)) ||
        (all_right && !hold_needs_every_lane(judge, entry)))
        return false;

    /* Its arrays are large, and are filled before they are read. */
    Holding holding;
    holding.judge = judge;
    holding.block = block;
    holding.entry = entry;
    holding.kinds = entry->kinds + block->start;
    holding.stated = stated;
    for (size_t i = 0; i < stated; i++)
        find_shares(&holding, &policy->tolerances[i], holding.shares[i]);
    bool changed = policy_exempts(policy) && apply_exemptions(&holding);
    if (may_be_typical(judge))
        ISA_PICK(share_loops)
            ->mark_typical(comparison, judge->plan->arity == 2, judge->typical, holding.typical);
    else
        memset(holding.typical, 0, sizeof holding.typical);
    for (size_t i = 0; i < stated; i++)
        add_tolerance(&holding, i);
    return changed;
}
