/* What each kernel of tests/data/blocks must give, computed on the host from CUDA's manual. */
#pragma once

#include "tests/support/block_kernel.h"

/* Fills the outputs. Gives the relative error allowed in them as floats, or 0 if they are exact. */
double block_model_run(const BlockKernel *kernel, BlockMemory *memory);

/* The rest is for the files that hold the models. */

/* As Thread in thread.cuh. `block` and `warp` point at the words of their first threads. */
typedef struct {
    const BlockKernel *kernel;
    BlockMemory *memory;
    uint32_t size, rank, index, lane, word, row;
    const uint32_t *block, *warp;
} ModelThread;

static inline void model_put(ModelThread *t, uint32_t value) {
    t->memory->outputs[t->row++][t->index] = value;
}

static inline void model_put_long(ModelThread *t, uint64_t value) {
    model_put(t, (uint32_t)value);
    model_put(t, (uint32_t)(value >> 32));
}

typedef struct {
    const char *kernel;
    void (*run)(ModelThread *t);
    double tolerance;
} BlockModel;

/* The last of each has no kernel. */
extern const BlockModel warp_models[], arithmetic_models[];
