/* What the emulator's users and all of its parts share: above all, how a launch is described. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A kernel that is ready to run. Threads can share it. */
typedef struct Program Program;

/* What went wrong, or is in doubt, at an instruction. `address` is in the image. Where two
 * instructions are to blame, as in a race, the message calls the second "the other". */
typedef struct {
    uint32_t address, other;
} Culprit;

#define NO_ADDRESS UINT32_MAX

/* Memory that a kernel may use. Kernels see `address`, which is at least EMULATOR_USER_BASE. */
typedef struct {
    uint64_t address;
    size_t size;
    void *data;
    bool writable;
} Buffer;

#define EMULATOR_USER_BASE (UINT64_C(1) << 40)

enum {
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_DEPTH = 64,
    MAX_SHARED_BYTES = 227 << 10,
    FASTEST_BLOCK = 256
};

/* How often an instruction was reached, whether or not its guard held. */
typedef struct {
    uint64_t threads, warps;
} Executions;

typedef struct {
    uint32_t grid[3], block[3]; /* 0 stands for 1 in y and z */
    uint32_t shared_bytes;      /* dynamic */
    void *const *parameters;    /* as for cuLaunchKernel */
    const Buffer *buffers;
    size_t buffer_count;
    /* The launch is made this many more times. Each finds, at a buffer's address, the `size` bytes
     * that follow those of the last. */
    size_t repeats;
    /* No thread uses global memory that another writes, so there is no need to watch for it. */
    bool race_free;
    Executions *executions; /* null, or counters to add to, one for each instruction of the image */
} Launch;

/* The registers and the shared and local memory for running a program on one thread of the host. */
typedef struct Machine Machine;
