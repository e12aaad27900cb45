/* The accuracy fields of a row of the results document, as docs/formats.md describes them. */
#pragma once

#include "harness/sweep/tally.h"

/* All are ordinals. */
json_t *row_case(const Plan *plan, Input input, uint64_t got, uint64_t want);
json_t *row_example(const Plan *plan, Case example);

/* With a `want` of null. */
json_t *row_undecided(const Plan *plan, Case example);

json_t *row_digest(uint64_t digest);

/* All fields but "points". The tally must be concluded; its faults are condensed here. */
json_t *row_accuracy(const Plan *plan, Tally *tally, const Bound *bound);

/* "tolerances", "waivers", and whether the policy "exempts" anything. */
json_t *row_policy(const Plan *plan, Tally *tally, const Policy *policy, const Variant *variant,
                   bool advised);
json_t *row_waivers(const Policy *policy, const Variant *variant, const WaiverUse *uses);

/* A tail with results of its own must have had all the inputs too. */
bool row_is_exhaustive(const Plan *plan, const Tail *tail);

/* Without its example. Gives NULL if no tail was tried. */
json_t *row_tail(const Tail *tail);
