/* Adds a block that has been compared with the truth to its candidate's tally. */
#pragma once

#include "harness/judge/block.h"

/* What follows from a block's outputs alone, and so serves the next variant that has the same. */
typedef struct {
    const void *outputs; /* null if there are none to share */
    const uint8_t *kinds;
    uint64_t digest;
    BlockSummary summary;
    bool counted; /* the rest has been found */
    uint64_t above[HISTOGRAM_EDGES];
    double error_sum;
} Judged;

static inline bool may_have_faults(const InputBlock *block, const Judged *judged) {
    return judged->summary.suspects > 0 || block->undecided > 0;
}

void record_block(Judge *judge, const InputBlock *block, Judged *judged, Evaluation *evaluation);

/* The same for results that are all right, have one error, and cannot be the worst. */
void record_right(const Judge *judge, const InputBlock *block, const Judged *right,
                  Evaluation *evaluation);
