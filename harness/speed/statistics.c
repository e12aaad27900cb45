#include "harness/speed/statistics.h"

#include <glib.h>
#include <math.h>

static int compare(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

Estimate statistics_median(const double *samples, size_t count) {
    g_assert(count >= STATISTICS_MIN_SAMPLES);
    g_autofree double *sorted = g_memdup2(samples, count * sizeof *samples);
    qsort(sorted, count, sizeof *sorted, compare);

    /* The number of samples below the true median is binomial. Leave out as many at each end as
     * keeps the chance of missing it on that side within 2.5%. */
    size_t left_out = 0;
    double term = ldexp(1, -(int)count);
    for (double missed = term;; left_out++) {
        term *= (double)(count - left_out) / (double)(left_out + 1);
        missed += term;
        if (missed > 0.025)
            break;
    }
    return (Estimate){(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[left_out],
                      sorted[count - 1 - left_out]};
}
