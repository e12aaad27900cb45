/* The accuracy fields of a row of the results document, as docs/formats.md describes them. */
#pragma once

#include "harness/sweep/station.h"

/* All are ordinals. */
json_t *row_case(const Plan *plan, Input input, uint64_t got, uint64_t want);

/* The tally must be complete, and its faults condensed. */
json_t *row_accuracy(Station *station, size_t kernel, Tally *tally, GError **error);
