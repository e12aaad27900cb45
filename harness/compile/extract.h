/* Takes one kernel's PTX out of that of a group, so that nothing depends on the other kernels.
 *
 * Compiled alone, a kernel's PTX has all that the file defines or instantiates by itself, and what
 * the kernel needs. A group's has that in another order, with other numbers in its labels, and
 * beside what the other kernels need. */
#pragma once

#include "model/candidate.h"

/* `group_ptx` is from source_generate_group, and `bare_ptx` the same without the pointers. If that
 * is null, all kernels are taken to be in the file by themselves. Gives NULL if that cannot be so,
 * if the file does not instantiate this kernel, if the kernels have changed the file's other code,
 * or if a name is not a kernel's. */
char *extract_kernel(const char *group_ptx, const char *bare_ptx, const UserKernel *kernel);

/* A text that is the same for modules which differ only in their order and their labels' numbers.
 * NULL if this one cannot be read. */
char *extract_canonical(const char *ptx);
