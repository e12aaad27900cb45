/* Trial launches of a user's kernel, which show how to launch it and whether it keeps to its count.
 */
#pragma once

#include "harness/backends/kernel.h"

typedef struct {
    size_t per_block; /* the elements that a block covers; 0 if not even full blocks ran */
    bool accumulates; /* it adds to its output */
} Habits;

/* Fails if, for some count, the kernel leaves an element out, goes past the end, or mixes elements
 * up. Whether its results are right is for the judge. */
bool trials_run(const Kernel *kernel, Habits *habits, GError **error);
