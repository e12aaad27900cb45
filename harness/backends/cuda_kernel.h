/* The first step of loading a CUDA kernel, on a GPU or on the emulator. */
#pragma once

#include "harness/backends/kernel.h"
#include "harness/compile/cuda.h"

/* Compiles the kernel's candidate, and gives the kernel what the code shows: its identity,
 * architecture, signature and warnings, and its constants if it has an array for them. Whether or
 * not this succeeds, the code is to be cleared. */
bool kernel_compile(Kernel *kernel, const Target *target, CudaCode *code, GError **error);
