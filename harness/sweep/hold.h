/* Holds a judged block to the variant's documented bound, and to the policy. */
#pragma once

#include "harness/sweep/judge.h"

/* The part of a batch that is in the comparison. It lies within one region. */
typedef struct {
    const Batch *batch;
    size_t start;
    size_t region;
    bool negative;
    Pattern lowest_bits; /* no input of the block is below it */
    size_t undecided;
    bool counted;
} Block;

static inline Case block_case(const Judge *judge, const Block *block, size_t lane) {
    return (Case){batch_input(judge->plan, block->batch, block->start + lane),
                  judge->comparison->got[lane], judge->comparison->truth.want[lane]};
}

void hold_to_bound(const Judge *judge, const Block *block, const Summary *summary,
                   const Entry *entry);

/* Whether correctly rounded results have anything to add. */
bool hold_needs_every_lane(const Judge *judge, const Entry *entry);

/* Otherwise this stands in for hold_to_policy where all results are right, and have one error. */
void hold_right(Judge *judge, const Block *block, double error, const Entry *entry);

/* Fills in the entry's marks. Says whether it changed the comparison, by making exempt results
 * correct. */
bool hold_to_policy(Judge *judge, const Block *block, const Summary *summary, const Entry *entry);
