#include "harness/judge/row.h"

#include "harness/inputs/tail_inputs.h"
#include "harness/judge/envelope.h"
#include "harness/judge/faults.h"
#include "harness/judge/map.h"
#include "harness/judge/within.h"

#define COPY_OF(...) g_memdup2(&(__VA_ARGS__), sizeof(__VA_ARGS__))

Case row_case(const Plan *plan, const Format *output, Witness witness) {
    Case example = {.got = {output, witness.got.ordinal}, .want = {output, witness.want.ordinal}};
    for (int i = 0; i < plan->arity; i++)
        example.input[i] = (Value){plan->format, witness.input.at[i]};
    if (format_is_float(output)) {
        example.got.ordinal = format_ordinal(output, witness.got.real);
        example.want.ordinal = format_ordinal(output, witness.want.real);
    }
    return example;
}

static Case *new_case(const Plan *plan, const Format *output, Witness witness) {
    Case example = row_case(plan, output, witness);
    return COPY_OF(example);
}

/* A result is never blamed where NaN is due and comes, so that pair stands for an undecided NaN. */
static Case blamed_case(const Plan *plan, const Format *output, Witness witness) {
    Case example = row_case(plan, output, witness);
    if (isnan(witness.got.real) && isnan(witness.want.real))
        example.want = (Value){0};
    return example;
}

static Case *new_blamed_case(const Plan *plan, const Format *output, Witness witness) {
    Case example = blamed_case(plan, output, witness);
    return COPY_OF(example);
}

static Range range_of(const Plan *plan, uint64_t low, uint64_t high) {
    return (Range){.low = {plan->format, low}, .high = {plan->format, high}};
}

static InputSet input_set(const Plan *plan, const Format *output, FaultTally *set,
                          Witness example) {
    InputSet inputs = {.count = set->count, .example = blamed_case(plan, output, example)};
    uint64_t nan = format_ordinal(plan->format, NAN);
    faults_condense(set, plan->format);
    for (int argument = 0; argument < plan->arity; argument++) {
        FOR_EACH (span, set->spans[argument]) {
            Range range = range_of(plan, span->first, span->last);
            range.scattered = span->scattered && span->first != span->last;
            LIST_ADD(inputs.ranges[argument], range);
        }
        if (set->at_nan[argument])
            LIST_ADD(inputs.ranges[argument], range_of(plan, nan, nan));
    }
    return inputs;
}

static void add_maxima(Accuracy *accuracy, const Plan *plan, const Format *output,
                       const Tally *tally) {
    for (Metric metric = 0; metric < METRICS; metric++) {
        const Worst *worst = &tally->worst[metric];
        if (worst->found) {
            accuracy->max[metric] = (MaybeReal){worst->low, true};
            accuracy->worst[metric] = new_case(plan, output, worst->at);
        }
    }
    if (tally->worst[METRIC_ULP].found)
        accuracy->max_steps = (MaybeCount){tally->max_steps, true};
    if (tally->finite == 0)
        return;
    MPFR_DECL_INIT(mean, DBL_MANT_DIG);
    mpfr_div_ui(mean, tally->error_sum, tally->finite, MPFR_RNDN);
    /* Rounding the terms could take the mean of a few errors past the largest. */
    accuracy->mean_ulp =
        (MaybeReal){fmin(mpfr_get_d(mean, MPFR_RNDN), tally->worst[METRIC_ULP].low), true};
}

/* For integers, all the maxima are one distance. */
static void add_furthest(Accuracy *accuracy, const Plan *plan, const Format *output,
                         Witness furthest) {
    uint64_t distance = witness_distance(furthest);
    accuracy->max_steps = (MaybeCount){distance, true};
    for (Metric metric = 0; metric < METRICS; metric++) {
        accuracy->max[metric] = (MaybeReal){(double)distance, true};
        accuracy->worst[metric] = distance > 0 ? new_case(plan, output, furthest) : NULL;
    }
}

static void add_histogram(Accuracy *accuracy, const Tally *tally) {
    uint64_t left = tally->finite;
    for (size_t i = 0; i < HISTOGRAM_EDGES; i++) {
        LIST_ADD(accuracy->histogram, {{histogram_edges[i], true}, left - tally->above[i]});
        left = tally->above[i];
    }
    LIST_ADD(accuracy->histogram, {.count = left});
}

static MaybeReal region_error(const RegionTally *region) {
    return (MaybeReal){error_to_resolution(region->max_error), region->has_error};
}

/* Neighbours with the same maximum and nothing misrounded are given as one. */
static bool can_join(const RegionTally *region, const RegionTally *next) {
    return region->misrounded + next->misrounded == 0 && next->inputs > 0 &&
           region->has_error == next->has_error &&
           region_error(region).value == region_error(next).value;
}

static void add_regions(Accuracy *accuracy, const Plan *plan, const Format *output,
                        const Tally *tally) {
    size_t of_nans = plan_region_count(plan) - 1;
    for (size_t i = 0; i <= of_nans; i++) {
        RegionTally joined = tally->regions[i];
        if (joined.inputs == 0 && !joined.has_error)
            continue;
        uint64_t low = 0;
        uint64_t high = 0;
        plan_region_bounds(plan, i, &low, &high);
        while (i + 1 < of_nans && can_join(&joined, &tally->regions[i + 1])) {
            region_merge(&joined, tally->regions[++i]);
            plan_region_bounds(plan, i, &(uint64_t){0}, &high);
        }
        if (i == of_nans)
            low = high = format_ordinal(plan->format, NAN);
        Region region = {{plan->format, low}, {plan->format, high},  joined.inputs,
                         joined.misrounded,   region_error(&joined), NULL};
        if (joined.misrounded > 0) {
            RegionWorst worst = {row_case(plan, output, joined.worst),
                                 error_to_resolution(joined.worst_error)};
            region.worst = COPY_OF(worst);
        }
        LIST_ADD(accuracy->regions, region);
    }
}

static void add_bounds(Accuracy *accuracy, const Plan *plan, const Format *output,
                       const Tally *tally, const Bound *bound) {
    for (size_t i = 0; i < bound->count; i++) {
        const BoundTally *under = &tally->bounds[i];
        LIST_ADD(accuracy->bounds,
                 {bound->clauses[i], under->largest, !under->found, under->exceeded,
                  under->found ? new_case(plan, output, under->example) : NULL});
    }
}

static Tail *new_tail(const Plan *plan, const Format *output, const TailTally *tally) {
    Tail tail = {tally->inputs,       tally->differing, tally->worse,
                 tally->largest_loss, tally->digest,    NULL};
    if (tally->worse > 0 && format_is_float(output))
        tail.example = new_blamed_case(plan, output, tally->example);
    return COPY_OF(tail);
}

Accuracy row_accuracy(const Plan *plan, const Format *output, Tally *tally, const Bound *bound) {
    /* A tail with results of its own must have had all the inputs too. */
    bool all_in_tail = tally->tail.differing == 0 || tail_takes_all(plan);
    /* Shards of the first method lack the digest of `want`, and what came with it. */
    bool complete = tally->want_digest != 0 || !format_is_float(output);
    Accuracy accuracy = {
        .inputs = tally->inputs,
        .undecided = tally->undecided,
        .misrounded = tally->misrounded,
        .exhaustive = plan->coverage == COVER_ALL && all_in_tail && plan->shards == 1,
        .listed = plan->coverage == COVER_LISTED,
        .digest = {tally->digest + tally->tail.digest, true},
        .want_digest = {tally->want_digest, complete},
        .tail = tally->tail.inputs > 0 ? new_tail(plan, output, &tally->tail) : NULL};
    if (!format_is_float(output)) {
        add_furthest(&accuracy, plan, output, tally->furthest);
        return accuracy;
    }
    add_maxima(&accuracy, plan, output, tally);
    add_histogram(&accuracy, tally);
    add_regions(&accuracy, plan, output, tally);
    add_bounds(&accuracy, plan, output, tally, bound);
    for (FaultKind kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        FaultTally *set = &tally->faults[kind];
        if (set->found)
            LIST_ADD(accuracy.faults, {kind, input_set(plan, output, set, set->example)});
    }
    accuracy.map = map_conclude(&tally->map, plan);
    if (complete)
        accuracy.envelope = envelope_conclude(&tally->envelope, plan);
    if (complete && tally->undecided > 0) {
        accuracy.undecided_example = new_case(plan, output, tally->first_undecided);
        accuracy.undecided_example->want = (Value){0};
    }
    return accuracy;
}

static ToleranceUse *new_use(const Plan *plan, const Format *output, const ShareTally *tally) {
    if (!tally->tested)
        return NULL;
    ToleranceUse use = {lesser(tally->share, 1e300),
                        tally->share > 1 ? new_blamed_case(plan, output, tally->worst) : NULL};
    return COPY_OF(use);
}

static ToleranceOutcome float_outcome(const Plan *plan, const Format *output,
                                      ToleranceTally *tally) {
    ToleranceOutcome outcome = {new_use(plan, output, &tally->overall),
                                new_use(plan, output, &tally->typical), NULL};
    if (tally->overall.share > 1) {
        InputSet beyond = input_set(plan, output, &tally->beyond, tally->overall.worst);
        outcome.beyond = COPY_OF(beyond);
    }
    return outcome;
}

/* An integer passes or fails, so its share is 0 or 2. */
static ToleranceOutcome integer_outcome(const Plan *plan, const Format *output, Witness furthest) {
    ToleranceOutcome outcome = {.overall = g_new0(ToleranceUse, 1)};
    if (witness_distance(furthest) > 0) {
        outcome.overall->share = 2;
        outcome.beyond = g_new0(InputSet, 1);
        outcome.beyond->example = row_case(plan, output, furthest);
    }
    return outcome;
}

static Ranges ranges_within(const Plan *plan, ToleranceTally *tally, const TailTally *tail,
                            bool exact) {
    Ranges ranges = {0};
    /* A tail that has results of its own was tried on too few inputs to say where failures end. */
    if (tail->differing > 0 && tally->beyond.found)
        return ranges;
    g_autoptr(GArray) stretches = within_ranges(plan, tally, exact);
    for (guint i = 0; i < stretches->len; i++) {
        Stretch stretch = g_array_index(stretches, Stretch, i);
        LIST_ADD(ranges, range_of(plan, stretch.low, stretch.high));
    }
    return ranges;
}

Standing row_standing(const Plan *plan, const Format *output, Tally *tally, const Policy *policy,
                      const Candidate *candidate, bool advised) {
    Standing standing = {.exempts = {policy_exempts(policy), true}};
    for (size_t i = 0; i < policy_stated_count(policy); i++) {
        if (!format_is_float(output) && policy->tolerances[i].kind == TOLERANCE_DOCUMENTED)
            continue;
        ToleranceCheck *check = LIST_NEW(standing.tolerances);
        check->tolerance = g_strdup(policy->tolerances[i].text);
        if (!format_is_float(output)) {
            check->all = integer_outcome(plan, output, tally->tolerances[i].furthest);
            continue;
        }
        check->all = float_outcome(plan, output, &tally->tolerances[i]);
        check->within = ranges_within(plan, &tally->tolerances[i], &tally->tail, advised && i == 0);
        if (policy_needs_precise(policy)) {
            ToleranceOutcome added =
                float_outcome(plan, output, &tally->tolerances[STATED_TOLERANCES + i]);
            check->added = COPY_OF(added);
        }
    }
    for (size_t i = 0; i < policy->waiver_count; i++)
        if (waiver_is_for(&policy->waivers[i], candidate))
            LIST_ADD(standing.waivers, {g_strdup(policy->waivers[i].text), tally->waivers[i].needed,
                                        tally->waivers[i].max_error});
    return standing;
}
