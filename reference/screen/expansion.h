/* Power series of a formula's nodes at zero and at infinity, with proven remainders.
 *
 * Nearly all floats are tiny or huge, so that is where a formula such as (1 - cos(x)) / x^2 cancels
 * in bulk. Its series does not: the leading terms cancel once, in MPFR, and not at every input. */
#pragma once

#include "reference/formula/formula.h"
#include "reference/number/ball.h"

enum { EXPANSION_TERMS = 20 };

/* Where a series holds: for x of one sign, and for t below `reach`. */
typedef struct {
    bool negative;
    bool far; /* t is 1/|x|, and not |x| */
    double reach;
} SeriesDomain;

/* The value is t^(order/2) times the sum of coefficient i times t^i. The last coefficient is the
 * remainder, and depends on t within its ball. */
typedef struct {
    int order;
    int count; /* 0 if the node has no series, or needs none */
    Ball coefficients[EXPANSION_TERMS];
} Expansion;

/* Gives an expansion of up to `terms` for each node of a formula in x alone. Unless `all` are asked
 * for, only the nodes that cancel in the domain have one, and if there are none, this gives NULL.
 */
Expansion *expansions_find(const Formula *formula, SeriesDomain domain, int terms, bool all);
