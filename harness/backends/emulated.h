/* The emulator backend: the machine code, run on the CPU. Its cost is a count, never a time. */
#pragma once

#include "harness/backends/kernel.h"

extern const Backend emulator_backend;

/* Whether the emulator runs code for the architecture. */
bool emulator_check_arch(Arch arch, GError **error);

/* How often each instruction of a kernel's image is reached for each typical element, or NULL. The
 * kernel is one of this backend. */
double *emulator_frequencies(const Kernel *kernel, GError **error);
