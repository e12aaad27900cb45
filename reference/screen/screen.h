/* The reference's first tier: a formula on a block of inputs, in vector ball arithmetic.
 *
 * Only the branches that some input takes are evaluated. A node that cancels comes from its series
 * (expansion.h) where that converges. */
#pragma once

#include "reference/exact/exact.h"
#include "reference/screen/series.h"

/* For use by one thread. */
typedef struct Screen Screen;

Screen *screen_new(const Formula *formula, const Format *format, SeriesCache *series);
void screen_free(Screen *screen);

/* The inputs are as for reference_evaluate. The balls last until the next call. */
const BallBlock *screen_evaluate(Screen *screen, const double *x, const double *y, size_t count);

/* The values divided by 2^shift, from the formula's leading term, or NULL. This reaches the tiny
 * and huge values of f64 that balls cannot hold. */
const BallBlock *screen_shifted(Screen *screen, const double *x, size_t count, int *shift);
