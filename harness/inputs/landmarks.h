/* The inputs that every sample includes, because kernels go wrong there and chance would miss them:
 * special values, the ends of binades, the op's parameters and hard inputs, small integers and
 * halves, multiples of pi/2, and the thresholds where the result overflows, underflows or leaves
 * the domain. */
#pragma once

#include "harness/inputs/plan.h"
#include "model/problem.h"

/* Adds them to the plan. For two arguments they are the pairs of a shorter list. */
void landmarks_add(Plan *plan, const Problem *problem);

/* Appends the inputs within `reach` of an x. Those that wrap around are for the plan to drop. */
void inputs_add_around(GArray *inputs, uint64_t centre, uint64_t reach);

/* The inputs of the table of special values, ascending. For one argument they are the zeros,
 * infinities, NaN, one, and the limits of the normal and subnormal numbers. For two they are the
 * pairs of zeros, ones, infinities and NaN. */
GArray *landmarks_special(const Problem *problem);
