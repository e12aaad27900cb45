/* Seeded random CUDA kernels, with their inputs, for holding one way of running code to another.
 *
 * They have branches, loops, switches, local arrays and calls, over integers and all float types.
 * Threads do not meet. A seed gives the same kernel everywhere, so any change to what is drawn
 * makes the stored digests useless. */
#pragma once

#include "tests/support/digests.h"
#include "tests/support/random_expression.h"

/* The flags under which a kernel has only one right result. */
#define RANDOM_KERNEL_FLAGS "--fmad=false"

enum {
    RANDOM_SEEDS = 5300, /* have stored digests */
    RANDOM_BLOCKS = 2,
    RANDOM_BLOCK_THREADS = 150,
    RANDOM_THREADS = RANDOM_BLOCKS * RANDOM_BLOCK_THREADS,
    RANDOM_OUTPUTS = 16
};

typedef struct {
    uint64_t integer;
    double wide;
    float narrow;
    uint32_t count;
} Uniforms;

/* A value of any type is at the start of its word. */
typedef struct {
    uint64_t inputs[MAX_RANDOM_VARIABLES][RANDOM_THREADS];
    uint64_t outputs[RANDOM_OUTPUTS][RANDOM_THREADS];
} RandomMemory;

/* Its parameters are the address of the memory, and the uniforms. */
typedef struct {
    char *name;
    char *text;
    RandomMemory memory;
    Uniforms uniforms;
    DeviceType outputs[RANDOM_OUTPUTS];
    int output_count;
} RandomKernel;

RandomKernel *random_kernel_new(uint32_t seed);
void random_kernel_free(RandomKernel *kernel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RandomKernel, random_kernel_free)

/* A module with the kernels of `count` seeds. */
DeviceModule *random_kernels_compile(DeviceBuild build, uint32_t first_seed, uint32_t count);

bool random_kernel_run(RandomKernel *kernel, const DeviceModule *module, DeviceRun *run,
                       const char **doubt, GError **error);

/* After a run, makes all NaNs among the outputs alike, and gives a hash of the outputs. */
uint32_t random_kernel_digest(RandomKernel *kernel);
