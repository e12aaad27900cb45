/* Which accesses of a block's threads are known to come before others, through barriers and the
 * synchronization of warps. Time is a count of those events. */
#pragma once

#include "harness/emulator/launch.h"
#include "harness/instructions/opcodes.h"

enum { BLOCK_WARPS = MAX_BLOCK_THREADS / WARP_LANES };

/* A thread of the grid: a number for its block, from 1, times MAX_BLOCK_THREADS, plus its place. */
typedef uint32_t ThreadName;

typedef struct {
    uint32_t now;
    uint32_t whole_block; /* all that was done before this time comes first */
    /* For each warp, the same for what each warp did. */
    uint32_t known[BLOCK_WARPS][BLOCK_WARPS];
} Ordering;

/* How far apart two threads are, if nothing orders their accesses. */
typedef enum { APART_NOT, APART_IN_WARP, APART_IN_BLOCK, APART_IN_GRID } Apart;

static inline uint32_t warp_of(ThreadName thread) {
    return thread % MAX_BLOCK_THREADS / WARP_LANES;
}

/* Of what one thread did at `time`, and what another does now. */
static inline Apart ordering_apart(const Ordering *ordering, ThreadName earlier, uint32_t time,
                                   ThreadName later) {
    if (earlier / MAX_BLOCK_THREADS != later / MAX_BLOCK_THREADS)
        return APART_IN_GRID;
    if (earlier == later || time < ordering->whole_block ||
        time < ordering->known[warp_of(later)][warp_of(earlier)])
        return APART_NOT;
    return warp_of(earlier) == warp_of(later) ? APART_IN_WARP : APART_IN_BLOCK;
}

static inline void ordering_join_block(Ordering *ordering) {
    ordering->whole_block = ++ordering->now;
}

static inline void ordering_join_warp(Ordering *ordering, uint32_t warp) {
    ordering->known[warp][warp] = ++ordering->now;
}

/* `warps` has a bit for each. */
void ordering_join_warps(Ordering *ordering, uint32_t warps);
