/* Takes huge and vanishing exponentials out of a formula, where they would overflow even MPFR.
 *
 * Each node becomes base^scale * factor, where the scale is a linear form in the arguments of the
 * exponentials. Scales cancel in quotients and come out of logarithms, so for large x
 * log(1 + exp(x)) becomes x + log(exp(-x) + 1). A sum takes the larger of its operands' scales, and
 * the formula is rewritten once for each answer to "which is larger?". Every rewriting encloses
 * the same value while the arguments are finite, so a wrong answer could only cost time. */
#pragma once

#include "reference/formula/graph.h"

/* A node of the same value that does not overflow on the way where exponentials are extreme. */
int graph_rescale(GArray *graph, int result);
