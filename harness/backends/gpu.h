/* What the GPU backend's evaluation (gpu.c) and timing (gpu_timing.c) share. */
#pragma once

#include "harness/backends/backend.h"
#include "harness/backends/driver.h"

enum { GPU_PACK_BYTES = 16 };

typedef struct {
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction evaluate;
} GpuKernel;

bool gpu_launch(const Signature *signature, CUfunction function, uint32_t blocks, CUstream stream,
                KernelCall call, GError **error);

bool gpu_measure(const Kernel *kernel, Operands typical, bool in_full, json_t *row, GError **error);
