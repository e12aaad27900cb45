/* The median of timing samples, with a confidence interval that assumes no distribution. */
#pragma once

#include "model/cost.h"

/* With fewer samples, no pair of them bounds the median with 95% confidence. */
enum { STATISTICS_MIN_SAMPLES = 6 };

Estimate statistics_median(const double *samples, size_t count);
