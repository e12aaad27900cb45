/* Keeps the largest of many errors, of which the screen gives only bounds.
 *
 * MPFR is asked only when the bounds of two rivals overlap, and once at the end. So a run of ever
 * larger errors costs nothing. Of equal errors, the input with the lowest bit pattern wins. */
#pragma once

#include "harness/inputs/plan.h"
#include "reference/truth.h"

/* Whether an error of at most `high`, at these bits or higher ones, could win. */
static inline bool worst_could_lose(const Worst *worst, double high, Pattern bits) {
    return !worst->found || high > worst->low || (high == worst->low && bits < worst->bits);
}

void worst_offer(Worst *worst, Worst rival, Reference *reference);

/* Makes the bounds equal, and gives the error. */
double worst_resolve(Worst *worst, Reference *reference);
