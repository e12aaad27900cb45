/* Exact fractions beside MPFR's intervals.
 *
 * No binary interval holds 0.1 or 1/3 exactly, so no precision shows that 0.1 * x is a rounding
 * tie, or that x / 3 * 3 - x is zero. Where a node's operands are known as fractions, so is its
 * value, and its interval is then as narrow as it can be. */
#pragma once

#include "reference/exact/interval.h"

typedef struct {
    bool known;
    mpq_t value;
} Rational;

/* `interval` is the node's value as interval_evaluate gave it. An operand that a choice did not
 * take is not read. */
void rational_evaluate(Rational *result, Interval *interval, const Node *node,
                       const Rational *const *operands);
