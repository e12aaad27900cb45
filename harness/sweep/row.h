/* The accuracy fields of a row of the results document, as docs/formats.md describes them. */
#pragma once

#include "harness/sweep/tally.h"

/* All are ordinals. */
json_t *row_case(const Plan *plan, Input input, uint64_t got, uint64_t want);
json_t *row_example(const Plan *plan, Case example);

/* All fields but "points". The tally must be concluded; its faults are condensed here. */
json_t *row_accuracy(const Plan *plan, Tally *tally, const Bound *bound);

/* "tolerances" and "waivers". */
json_t *row_policy(const Plan *plan, Tally *tally, const Policy *policy, const Variant *variant);
