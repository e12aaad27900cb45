/* A kernel's basic blocks. A function has a copy of its blocks for each call. */
#pragma once

#include "harness/instructions/micro.h"

typedef uint32_t BlockIndex;

/* Going to this block ends the thread. */
#define BLOCK_EXIT UINT32_MAX

typedef enum {
    END_BRANCH,
    END_INDIRECT, /* to one of the destinations */
    END_WARP_SYNC,
    END_BARRIER,
    END_FAILURE
} Ending;

typedef struct {
    uint32_t address;
    BlockIndex block;
} Destination;

typedef LIST_OF(Destination) Destinations;
typedef LIST_OF(BlockIndex) BlockIndices;

/* The threads in which the last instruction's condition holds do the ending, and go to `taken`. The
 * others go to `next`. */
typedef struct {
    uint32_t first, count; /* of the image's instructions; a block may have none */
    Ending ending;
    BlockIndex taken, next;
    Destinations destinations;
    char *failure;       /* the message of END_FAILURE */
    BlockIndex loop_end; /* the last block of the outermost loop that it is in, or else itself */
} BasicBlock;

typedef LIST_OF(BasicBlock) BasicBlocks;

static inline uint32_t block_last_instruction(const BasicBlock *block) {
    return block->first + MAX(block->count, 1) - 1;
}

/* A block's edges are `taken`, `next` and its destinations. Any of them may be BLOCK_EXIT. */
static inline size_t block_edge_count(const BasicBlock *block) {
    return 2 + block->destinations.count;
}

static inline BlockIndex *block_edge(BasicBlock *block, size_t index) {
    if (index >= 2)
        return &block->destinations.at[index - 2].block;
    return index == 0 ? &block->taken : &block->next;
}

/* Declares `edge` as a pointer to each edge that leads to a block. */
#define FOR_EACH_EDGE(edge, block)                                                                 \
    for (size_t edge##_index = 0; edge##_index < block_edge_count(block); edge##_index++)          \
        for (BlockIndex *edge = block_edge(block, edge##_index); edge; edge = NULL)                \
            if (*edge != BLOCK_EXIT)

/* For each block, those that lead to it. Free it with predecessors_free. */
BlockIndices *predecessors_find(BasicBlocks blocks);
void predecessors_free(BlockIndices *predecessors, size_t count);

bool block_reaches(BasicBlocks blocks, BlockIndex from, BlockIndex to);

void blocks_clear(BasicBlocks *blocks);
