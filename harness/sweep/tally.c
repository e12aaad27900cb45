#include "harness/sweep/tally.h"

const double histogram_edges[HISTOGRAM_EDGES] = {0, 0.25, 0.5, 0.75, 1,    1.5,
                                                 2, 4,    16,  256,  4096, 65536};

static void for_each_set(Tally *tally, void (*act)(FaultSet *set)) {
    for (Fault kind = 0; kind < FAULT_KINDS; kind++)
        act(&tally->faults[kind]);
    for (size_t i = 0; i < MAX_TOLERANCES; i++)
        act(&tally->breaches[i].beyond);
}

void tally_init(Tally *tally, const Plan *plan) {
    *tally = (Tally){.region_count = plan_region_count(plan)};
    tally->regions = g_new0(Region, tally->region_count);
    mpfr_init2(tally->error_sum, DBL_MAX_EXP + 128);
    mpfr_set_zero(tally->error_sum, 1);
    for_each_set(tally, faults_init);
}

void tally_clear(Tally *tally) {
    g_free(tally->regions);
    envelope_clear(&tally->envelope);
    mpfr_clear(tally->error_sum);
    for_each_set(tally, faults_clear);
}

void tally_add_undecided(Tally *tally, uint64_t count, Case first, const Plan *plan) {
    if (count > 0 &&
        (tally->undecided == 0 ||
         plan_pattern(plan, first.input) < plan_pattern(plan, tally->first_undecided.input)))
        tally->first_undecided = first;
    tally->undecided += count;
}

void usage_merge(Usage *usage, Usage other, const Plan *plan) {
    if (other.tested &&
        (!usage->tested || other.share > usage->share ||
         (other.share == usage->share &&
          plan_pattern(plan, other.worst.input) < plan_pattern(plan, usage->worst.input))))
        *usage = other;
}

void waiver_use_merge(WaiverUse *use, WaiverUse other) {
    *use = (WaiverUse){use->needed || other.needed, MAX(use->max_error, other.max_error)};
}

void region_merge(Region *region, Region other) {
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

void compliance_merge(Compliance *compliance, Compliance other, const Plan *plan) {
    compliance->largest = MAX(compliance->largest, other.largest);
    compliance->exceeded += other.exceeded;
    if (other.found && (!compliance->found || plan_pattern(plan, other.example.input) <
                                                  plan_pattern(plan, compliance->example.input)))
        compliance->example = other.example;
    compliance->found |= other.found;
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
    for (size_t i = 0; i < tally->region_count; i++)
        region_merge(&tally->regions[i], other->regions[i]);
    map_merge(&tally->map, &other->map);
    envelope_merge(&tally->envelope, &other->envelope, plan);
    /* One search tries all of the tail. */
    if (other->tail.inputs > 0)
        tally->tail = other->tail;
    for (Fault kind = 0; kind < FAULT_KINDS; kind++)
        faults_merge(&tally->faults[kind], &other->faults[kind], plan);
    for (size_t i = 0; i < BOUND_MAX_CLAUSES; i++)
        compliance_merge(&tally->compliance[i], other->compliance[i], plan);
    tally_merge_policy(tally, other, plan);
}

void tally_merge_policy(Tally *tally, const Tally *other, const Plan *plan) {
    for (size_t i = 0; i < MAX_TOLERANCES; i++) {
        for (size_t region = 0; region < tally->region_count; region++)
            tally->breaches[i].near[region] |= other->breaches[i].near[region];
        usage_merge(&tally->breaches[i].overall, other->breaches[i].overall, plan);
        usage_merge(&tally->breaches[i].typical, other->breaches[i].typical, plan);
        faults_merge(&tally->breaches[i].beyond, &other->breaches[i].beyond, plan);
    }
    for (size_t i = 0; i < MAX_WAIVERS; i++)
        waiver_use_merge(&tally->waivers[i], other->waivers[i]);
}
