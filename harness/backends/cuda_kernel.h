/* The first step of loading a CUDA kernel, on a GPU or on the emulator. */
#pragma once

#include "harness/backends/kernel.h"
#include "harness/compile/cuda.h"

/* Compiles the kernel's candidate, and gives the kernel what the code shows: its identity,
 * signature and warnings, and its constants if it has an array for them. */
bool kernel_compile(Kernel *kernel, const Target *target, CudaCode *code, GError **error);
