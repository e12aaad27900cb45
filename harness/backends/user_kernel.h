/* Runs a kernel from the user's own source, on the GPU or the emulator.
 *
 * A launch has full blocks, so that each input takes the kernel's main path, unless the queue asks
 * for copies of one input. */
#pragma once

#include "harness/backends/kernel.h"

extern const Backend user_kernel_backend;

/* The kernel that one of this backend launches, on the GPU's backend or the emulator's. */
const Kernel *user_kernel_inner(const Kernel *kernel);
