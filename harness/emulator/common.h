/* What the emulator's users and all of its stages share. */
#pragma once

#include "model/cost.h"

/* The threads that run together. A larger block runs in parts. */
enum { LANES = 256 };

/* A kernel that is ready to run. Threads can share it. */
typedef struct Program Program;

/* The lines of the PTX that hold a product, and the sum that absorbs it. */
typedef struct {
    unsigned product, sum;
} Fused;

/* Memory that a kernel may use. Kernels see `address`, which must be at least EMULATOR_USER_BASE.
 */
typedef struct {
    uint64_t address;
    size_t size;
    void *data;
    bool writable;
} Buffer;

#define EMULATOR_USER_BASE (UINT64_C(1) << 40)

typedef struct {
    uint32_t blocks, threads;
    void *const *parameters; /* as for cuLaunchKernel */
    const Buffer *buffers;
    size_t buffer_count;
    uint64_t *costs; /* null, or COST_KINDS counters of instructions executed by all threads */
} Launch;
