/* The one judge: holds variants' outputs to the truth, which it finds once for all of them. */
#pragma once

#include "harness/catalog/op.h"
#include "harness/sweep/compare.h"

/* For use by one thread. */
typedef struct {
    const Plan *plan;
    Reference *reference;
    Comparison *comparison;
    void (*pulse)(void *context); /* called for each block, as a sign of life; may be null */
    void *context;
} Judge;

/* One variant's outputs for a batch, and what becomes of them. */
typedef struct {
    const void *outputs;
    const double *at_zero; /* what the variant gives for +0 and for -0 */
    Tally *tally;          /* null to find the faults only */
    uint8_t *kinds;        /* receives each input's Fault */
    double peak_error;     /* receives the batch's largest error, on the grid, in a sample */
    size_t peak;           /* and the index where it first occurs */
} Entry;

void judge_init(Judge *judge, const Op *op, const Plan *plan);
void judge_clear(Judge *judge);

/* Inputs that are not `counted` only sharpen maxima and fault ranges. Afterwards the comparison
 * holds the last block of the last entry. */
void judge_batch(Judge *judge, const Batch *batch, Entry *entries, size_t entry_count,
                 bool counted);
