/* The sound kernels of tests/data/blocks, whose threads work together, with their launches and
 * inputs. thread.cuh there has the device's side of these types. */
#pragma once

#include "tests/support/digests.h"

enum { BLOCK_KERNEL_THREADS = 2048, BLOCK_KERNEL_ROWS = 32 };

/* A thread has a word, a real in [-8, 8), and a column of outputs that start as zeros. */
typedef struct {
    uint32_t words[BLOCK_KERNEL_THREADS];
    float reals[BLOCK_KERNEL_THREADS];
    uint32_t outputs[BLOCK_KERNEL_ROWS][BLOCK_KERNEL_THREADS];
} BlockMemory;

typedef struct {
    int8_t small;
    double wide;
    int16_t table[7];
    uint32_t count;
} BlockSettings;

extern const BlockSettings block_settings;

typedef struct {
    const char *name;
    uint32_t grid[3], block[3]; /* as in a Launch */
    uint32_t shared_bytes;
} BlockKernel;

static inline uint32_t extent_volume(const uint32_t extent[3]) {
    return extent[0] * MAX(extent[1], 1) * MAX(extent[2], 1);
}

/* The last has no name. */
extern const BlockKernel block_kernels[];

/* Its name and the size of its blocks, which is what its digest is stored under. */
char *block_kernel_label(const BlockKernel *kernel);

DeviceModule *block_kernels_compile(DeviceBuild build);

BlockMemory *block_memory_new(void);
uint32_t block_memory_digest(const BlockMemory *memory);

bool block_kernel_run(const BlockKernel *kernel, const DeviceModule *module, DeviceRun *run,
                      BlockMemory *memory, const char **doubt, GError **error);
