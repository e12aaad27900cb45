/* The part of a batch that is in the judge's comparison. It lies within one region. */
#pragma once

#include "harness/sweep/judge.h"

typedef struct {
    const Batch *batch;
    size_t start;
    size_t region;
    bool negative;
    Pattern lowest_bits; /* no input of the block is below it */
    size_t undecided;
    InputUse use;
    bool counted;         /* that is INPUTS_COUNTED */
    uint64_t want_digest; /* if it is */
} Block;

static inline Case block_case(const Judge *judge, const Block *block, size_t lane) {
    return (Case){batch_input(judge->plan, block->batch, block->start + lane),
                  judge->comparison->got[lane], judge->comparison->truth.want[lane]};
}
