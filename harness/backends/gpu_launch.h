/* What the GPU backend's evaluation (gpu.c) and timing (gpu_timing.c) share. */
#pragma once

#include "harness/backends/driver.h"
#include "harness/backends/signature.h"

enum { GPU_PACK_BYTES = 16 };

typedef struct {
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction evaluate;
} GpuKernel;

static inline bool gpu_launch(const Signature *signature, CUfunction function, uint32_t blocks,
                              CUstream stream, KernelCall call, GError **error) {
    const uint32_t *block = signature->block;
    return CUDA(error, cuLaunchKernel, function, blocks, 1, 1, block[0], block[1], block[2],
                signature->shared_bytes, stream, signature_bind(signature, &call), NULL);
}
