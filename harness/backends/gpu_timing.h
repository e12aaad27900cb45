/* Times the streaming and compute-bound kernels of kernels/loops.cu with events. The user's own
 * kernel is only streamed. */
#pragma once

#include "harness/backends/kernel.h"

/* The `measure` of the GPU backend. */
bool gpu_measure(const Kernel *kernel, Operands typical, bool in_full, Cost *cost, GError **error);
