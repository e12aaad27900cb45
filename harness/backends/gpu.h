/* What the GPU backend's evaluation (gpu.c) and timing (gpu_timing.c) share. */
#pragma once

#include "harness/backends/backend.h"
#include "harness/backends/driver.h"

enum { GPU_BLOCK = 256, GPU_PACK_BYTES = 16 };

typedef struct {
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction evaluate;
} GpuKernel;

/* Launches a kernel of kernels/loops.cu with at least `threads` threads. */
bool gpu_launch(CUfunction function, uint64_t threads, CUstream stream, KernelCall call,
                GError **error);

bool gpu_measure(const Kernel *kernel, Operands typical, bool in_full, json_t *row, GError **error);
