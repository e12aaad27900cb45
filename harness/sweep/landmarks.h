/* The inputs that every sample includes, because kernels go wrong there and chance would miss them:
 * special values, the ends of binades, the op's parameters, small integers and halves, multiples of
 * pi/2, and the thresholds where the result overflows, underflows or leaves the domain. */
#pragma once

#include "harness/catalog/op.h"

/* Ordinals, in no order. */
GArray *landmarks_find(const Op *op);

/* The ordinals of the zeros, infinities, NaN, one, and the limits of the normal and subnormal
 * numbers, ascending. */
GArray *landmarks_special(const Format *format);
