/* The reference's first tier: a formula on a block of inputs, in vector ball arithmetic.
 *
 * Only the branches that some input takes are evaluated. A node that cancels comes from its series
 * (expansion.h) where that converges. */
#pragma once

#include "reference/exact.h"

/* For use by one thread. */
typedef struct Screen Screen;

Screen *screen_new(const Formula *formula, Exact *exact);
void screen_free(Screen *screen);

/* The inputs are as for reference_evaluate. The balls last until the next call. */
const BallBlock *screen_evaluate(Screen *screen, const double *x, const double *y, size_t count);
