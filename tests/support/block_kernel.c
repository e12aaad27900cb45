#include "tests/support/block_kernel.h"

#include "base/bits.h"
#include "harness/compile/toolkit.h"
#include "tests/support/support.h"

const BlockSettings block_settings = {-3, 0.1, {10, -20, 30, -40, 50, -60, 70}, 6};

const BlockKernel block_kernels[] = {{"geometry", {2, 3, 2}, {5, 3, 7}, 0},
                                     {"geometry", {1, 1, 2}, {16, 8, 8}, 0},
                                     {"geometry", {3}, {1}, 0},
                                     {"transpose", {2}, {32, 32}, 0},
                                     {"dynamic_memory", {3}, {300}, 40000},
                                     {"tree_sum", {2}, {1000}, 0},
                                     {"tree_sum", {5}, {7}, 0},
                                     {"reducing_barriers", {2}, {330}, 0},
                                     {"early_return", {2}, {330}, 0},
                                     {"named_barriers", {2}, {512}, 0},
                                     {"rotation", {3}, {600}, 0},
                                     {"global_exchange", {2}, {700}, 0},
                                     {"harmless_sharing", {2}, {400}, 0},
                                     {"scan", {2}, {1024}, 0},
                                     {"shuffles", {2}, {8, 12}, 0},
                                     {"votes", {2}, {320}, 0},
                                     {"divergent_groups", {2}, {320}, 0},
                                     {"shrinking_loop", {2}, {320}, 0},
                                     {"partial_warp", {2}, {300}, 0},
                                     {"warp_exchange", {2}, {128}, 0},
                                     {"warp_reductions", {2}, {320}, 0},
                                     {"tiles", {2}, {320}, 0},
                                     {"coalesced", {2}, {320}, 0},
                                     {"global_atomics", {2}, {300}, 0},
                                     {"shared_atomics", {2}, {300}, 0},
                                     {"generic_atomics", {2}, {300}, 0},
                                     {"global_sums", {2}, {300}, 0},
                                     {"shared_sums", {2}, {300}, 0},
                                     {"generic_sums", {2}, {300}, 0},
                                     {"old_values", {2}, {128}, 0},
                                     {"histogram", {5}, {400}, 0},
                                     {"parameters", {2}, {40}, 0},
                                     {"variables", {2}, {300}, 0},
                                     {"calls", {2}, {128}, 0},
                                     {"function_pointers", {2}, {100}, 0},
                                     {"recursion", {2}, {100}, 0},
                                     {"switch_table", {2}, {100}, 0},
                                     {"messages", {2}, {100}, 0},
                                     {"fp8", {8}, {256}, 0},
                                     {"softmax", {2}, {1024}, 0},
                                     {"softmax", {9}, {96}, 0},
                                     {"layernorm", {2}, {768}, 0},
                                     {"online_softmax", {4}, {128}, 0},
                                     {0}};

char *block_kernel_label(const BlockKernel *kernel) {
    return g_strdup_printf("%s/%u", kernel->name, extent_volume(kernel->block));
}

DeviceModule *block_kernels_compile(DeviceBuild build) {
    g_autoptr(GError) error = NULL;
    const Toolkit *toolkit = toolkit_open(&error);
    assert_no_error(error);
    /* CUDA 13 moved the headers that cooperative groups need. */
    g_autofree char *flags = g_strdup_printf("%s -I%s/cccl", build.flags, toolkit->include);
    return device_compile("#include \"" SOURCE_ROOT "/tests/data/blocks/all.cuh\"", build.arch,
                          flags);
}

BlockMemory *block_memory_new(void) {
    BlockMemory *memory = g_new0(BlockMemory, 1);
    for (uint64_t i = 0; i < BLOCK_KERNEL_THREADS; i++) {
        uint64_t bits = bits_scramble(i + 1);
        memory->words[i] = (uint32_t)bits;
        memory->reals[i] = (float)(bits >> 40) * 0x1p-20f - 8;
    }
    return memory;
}

uint32_t block_memory_digest(const BlockMemory *memory) {
    uint64_t digest = 0;
    for (size_t row = 0; row < BLOCK_KERNEL_ROWS; row++)
        for (size_t i = 0; i < BLOCK_KERNEL_THREADS; i++)
            digest = bits_scramble(digest + memory->outputs[row][i] + 1);
    return (uint32_t)digest;
}

bool block_kernel_run(const BlockKernel *kernel, const DeviceModule *module, DeviceRun *run,
                      BlockMemory *memory, const char **doubt, GError **error) {
    Buffer buffer = {EMULATOR_USER_BASE, sizeof *memory, memory, true};
    Launch launch = {.shared_bytes = kernel->shared_bytes,
                     .parameters = (void *[]){&buffer.address, (void *)&block_settings},
                     .buffers = &buffer,
                     .buffer_count = 1};
    memcpy(launch.grid, kernel->grid, sizeof launch.grid);
    memcpy(launch.block, kernel->block, sizeof launch.block);
    return run(module, kernel->name, &launch, doubt, error);
}
