/* Interval arithmetic in MPFR, with the special values of C's Annex F.
 *
 * A value is either known exactly, or lies strictly between two bounds. The strictness is what
 * decides values that no precision could: exp(-1e38) is in (0, tiny), so it is positive, and
 * tanh(1e38) is in (1 - tiny, 1), so its ULP is that of the binade below 1. */
#pragma once

#include "reference/formula/formula.h"
#include "reference/number/ball.h"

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

/* Covers every number between the two, which are not included. */
void interval_set_open(Interval *interval, double low, double high);

void interval_set_fraction(Interval *interval, mpq_srcptr value);

/* Evaluates any node but x and y. The branch that a choice does not take is not read. */
void interval_evaluate(Interval *result, const Node *node, const Interval *const *operands,
                       Interval *scratch);

/* 1 if the value is known not to be zero, 0 if it is zero, and -1 if that is not known. */
int interval_truth(const Interval *interval);

/* A ball that holds the interval. */
Ball interval_ball(const Interval *interval);
