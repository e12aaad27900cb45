/* Where a tolerance holds, and what must be swept in full before a sample can say so.
 *
 * A sample that stays well below the limit in a region is taken at its word. Every input is tried
 * in a region where it comes near the limit, in and beside a region where failures come and go, and
 * next to each range that fails. That takes one argument of 32 bits; other samples claim less. */
#pragma once

#include "harness/judge/policy.h"
#include "harness/judge/tally.h"

typedef struct {
    uint64_t low, high; /* ordinals of x */
} Stretch;

/* An array of Stretch, in which all inputs pass. It condenses the failing ranges. Unless they are
 * `exact`, they leave out the regions that are in doubt. */
GArray *within_ranges(const Plan *plan, ToleranceTally *breach, bool exact);

/* Whether a sample's doubts can be settled by sweeping. */
static inline bool within_can_sweep(const Plan *plan) {
    return plan_is_sample(plan) && plan->arity == 1 && format_is_float(plan->format) &&
           plan->format->size <= sizeof(float);
}

/* The range is swept in aligned pieces of CHUNK_CELLS inputs. */
static inline size_t within_pieces(const Plan *plan) {
    return plan->last / CHUNK_CELLS - plan->first / CHUNK_CELLS + 1;
}

Stretch within_piece(const Plan *plan, size_t piece);

/* Sets `bit` for each piece that a kernel's claims need swept. What that finds may call for more.
 * `exact` is for the ranges of the first tolerance. */
void within_find_doubts(const Plan *plan, const Problem *problem, const Policy *policy,
                        Tally *tally, bool exact, uint32_t bit, uint32_t *pieces);
