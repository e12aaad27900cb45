/* The median of timing samples, with a confidence interval that assumes no distribution. */
#pragma once

#include <stddef.h>

/* With fewer samples, no pair of them bounds the median with 95% confidence. */
enum { STATISTICS_MIN_SAMPLES = 6 };

typedef struct {
    double median;
    double low, high; /* at least 95% confidence */
} Estimate;

Estimate statistics_median(const double *samples, size_t count);
