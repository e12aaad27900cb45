/* Merges tallies and their pieces. The outcome never depends on the order. */
#pragma once

#include "harness/judge/worst.h"

/* `reference` may be null if the maxima of both are resolved. */
void tally_merge(Tally *tally, const Tally *other, const Plan *plan, Reference *reference);

/* The same for only what is about tolerances and waivers. */
void tally_merge_policy(Tally *tally, const Tally *other, const Plan *plan);

static inline void tally_add_errors(Tally *tally, double sum) {
    if (sum != 0)
        mpfr_add_d(tally->error_sum, tally->error_sum, sum, MPFR_RNDN);
}

void tally_add_undecided(Tally *tally, uint64_t count, Witness first, const Plan *plan);

void share_merge(ShareTally *usage, ShareTally other, const Plan *plan);
void waiver_merge(WaiverTally *use, WaiverTally other);
void region_merge(RegionTally *region, RegionTally other);
void bound_merge(BoundTally *compliance, BoundTally other, const Plan *plan);

/* For integers: how far the result is from what is due. */
static inline uint64_t witness_distance(Witness witness) {
    return MAX(witness.got.ordinal, witness.want.ordinal) -
           MIN(witness.got.ordinal, witness.want.ordinal);
}

void furthest_merge(Witness *furthest, Witness other, const Plan *plan);
