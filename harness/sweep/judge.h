/* The one judge: holds variants' outputs to the truth, which it finds once for all of them. */
#pragma once

#include "harness/catalog/op.h"
#include "harness/sweep/compare.h"

/* What `precise` made of the block, for a tolerance that is relative to it. */
typedef struct {
    double got[BLOCK], errors[BLOCK];
    const uint8_t *kinds;
} Precise;

/* For use by one thread. */
typedef struct {
    const Op *op;
    const Policy *policy;
    double typical[2];
    Precise *precise;
    const Plan *plan;
    Reference *reference;
    Comparison *comparison;
    void (*pulse)(void *context); /* called often, as a sign of life; may be null */
    void *context;
} Judge;

/* One variant's outputs for a batch, and what becomes of them. */
typedef struct {
    const void *outputs;
    /* What the variant gives with zeros for subnormal arguments: for two arguments at each input,
     * and for one at +0 and -0. */
    const void *flushed;
    const Variant *variant;
    const Bound *bound;
    Tally *tally;                   /* null to find the faults only */
    uint8_t *kinds;                 /* receives each input's Fault */
    uint8_t *marks[MAX_TOLERANCES]; /* receive 1 where it is beyond the tolerance */
    double
        *errors; /* if not null, receives each input's error where it counts for max_ulp_normal */
    double peak_error; /* receives the batch's largest error, in a sample */
    size_t peak;       /* and the index where it first occurs */
} Entry;

void judge_init(Judge *judge, const Op *op, const Plan *plan, const Policy *policy);
void judge_clear(Judge *judge);

/* Inputs that are not `counted` only sharpen maxima and fault ranges. After a batch of one input,
 * the comparison holds all about it. If the policy needs `precise`, that is the first entry.
 */
void judge_batch(Judge *judge, const Batch *batch, Entry *const *entries, size_t entry_count,
                 bool counted);
