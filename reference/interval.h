/* Interval arithmetic in MPFR, with the special values of C's Annex F.
 *
 * A value is either known exactly, or lies strictly between two bounds. The strictness is what
 * decides values that no precision could: exp(-1e38) is in (0, tiny), so it is positive, and
 * tanh(1e38) is in (1 - tiny, 1), so its ULP is that of the binade below 1. */
#pragma once

#include "reference/formula.h"

#include <mpfr.h>

typedef enum {
    INTERVAL_POINT,        /* low and high are the value, which may be a zero, infinite or NaN */
    INTERVAL_OPEN,         /* a finite value with low < value < high */
    INTERVAL_UNKNOWN,      /* more precision or narrower operands may tell */
    INTERVAL_INDETERMINATE /* 0/0, inf*0, inf-inf */
} IntervalState;

typedef struct {
    IntervalState state;
    mpfr_t low, high;
} Interval;

void interval_init(Interval *interval, mpfr_prec_t precision);
void interval_clear(Interval *interval);

/* Covers every number from first to last, both included. */
void interval_set_range(Interval *interval, double first, double last);

/* Evaluates any node but x and y. `nodes` holds the values of the earlier ones. */
void interval_evaluate(Interval *result, const Node *node, const Interval *nodes,
                       Interval *scratch);
