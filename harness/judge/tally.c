#include "harness/judge/tally.h"

#include "harness/judge/envelope.h"
#include "harness/judge/faults.h"
#include "harness/judge/map.h"

void tally_add_undecided(Tally *tally, uint64_t count, Witness first, const Plan *plan) {
    if (count > 0 &&
        (tally->undecided == 0 ||
         plan_pattern(plan, first.input) < plan_pattern(plan, tally->first_undecided.input)))
        tally->first_undecided = first;
    tally->undecided += count;
}

void share_merge(ShareTally *usage, ShareTally other, const Plan *plan) {
    if (other.tested &&
        (!usage->tested || other.share > usage->share ||
         (other.share == usage->share &&
          plan_pattern(plan, other.worst.input) < plan_pattern(plan, usage->worst.input))))
        *usage = other;
}

void waiver_merge(WaiverTally *use, WaiverTally other) {
    *use = (WaiverTally){use->needed || other.needed, MAX(use->max_error, other.max_error)};
}

void region_merge(RegionTally *region, RegionTally other) {
    if (other.misrounded > 0 &&
        (region->misrounded == 0 || other.worst_error > region->worst_error ||
         (other.worst_error == region->worst_error &&
          input_compare(&other.worst.input, &region->worst.input) < 0))) {
        region->worst_error = other.worst_error;
        region->worst = other.worst;
    }
    region->inputs += other.inputs;
    region->misrounded += other.misrounded;
    region->has_error |= other.has_error;
    region->max_error = MAX(region->max_error, other.max_error);
}

void bound_merge(BoundTally *compliance, BoundTally other, const Plan *plan) {
    compliance->largest = MAX(compliance->largest, other.largest);
    compliance->exceeded += other.exceeded;
    if (other.found && (!compliance->found || plan_pattern(plan, other.example.input) <
                                                  plan_pattern(plan, compliance->example.input)))
        compliance->example = other.example;
    compliance->found |= other.found;
}

void furthest_merge(Witness *furthest, Witness other, const Plan *plan) {
    uint64_t distance = witness_distance(other);
    if (distance > witness_distance(*furthest) ||
        (distance > 0 && distance == witness_distance(*furthest) &&
         plan_pattern(plan, other.input) < plan_pattern(plan, furthest->input)))
        *furthest = other;
}

void tally_merge(Tally *tally, const Tally *other, const Plan *plan, Reference *reference) {
    tally->inputs += other->inputs;
    tally_add_undecided(tally, other->undecided, other->first_undecided, plan);
    tally->misrounded += other->misrounded;
    tally->digest += other->digest;
    tally->want_digest += other->want_digest;
    tally->finite += other->finite;
    for (size_t i = 0; i < HISTOGRAM_EDGES; i++)
        tally->above[i] += other->above[i];
    mpfr_add(tally->error_sum, tally->error_sum, other->error_sum, MPFR_RNDN);
    tally->max_steps = MAX(tally->max_steps, other->max_steps);
    for (Metric metric = 0; metric < METRICS; metric++)
        worst_offer(&tally->worst[metric], other->worst[metric], reference);
    furthest_merge(&tally->furthest, other->furthest, plan);
    for (size_t i = 0; i < plan_region_count(plan); i++)
        region_merge(&tally->regions[i], other->regions[i]);
    map_merge(&tally->map, &other->map);
    envelope_merge(&tally->envelope, &other->envelope, plan);
    /* One search tries all of the tail. */
    if (other->tail.inputs > 0)
        tally->tail = other->tail;
    for (FaultKind kind = 0; kind < FAULT_KINDS; kind++)
        faults_merge(&tally->faults[kind], &other->faults[kind], plan);
    for (size_t i = 0; i < BOUND_MAX_CLAUSES; i++)
        bound_merge(&tally->bounds[i], other->bounds[i], plan);
    tally_merge_policy(tally, other, plan);
}

void tally_merge_policy(Tally *tally, const Tally *other, const Plan *plan) {
    for (size_t i = 0; i < MAX_TOLERANCES; i++) {
        for (size_t region = 0; region < plan_region_count(plan); region++)
            tally->tolerances[i].near[region] |= other->tolerances[i].near[region];
        share_merge(&tally->tolerances[i].overall, other->tolerances[i].overall, plan);
        share_merge(&tally->tolerances[i].typical, other->tolerances[i].typical, plan);
        faults_merge(&tally->tolerances[i].beyond, &other->tolerances[i].beyond, plan);
        furthest_merge(&tally->tolerances[i].furthest, other->tolerances[i].furthest, plan);
    }
    for (size_t i = 0; i < MAX_WAIVERS; i++)
        waiver_merge(&tally->waivers[i], other->waivers[i]);
}
