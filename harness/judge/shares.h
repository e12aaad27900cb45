/* Vector loops for the share of a tolerance that each result of a block uses.
 *
 * A share above 1 is beyond the tolerance, and that of a fault is DBL_MAX. A right result that
 * passes uses none, so that blocks of them can be left out. */
#pragma once

#include "harness/judge/compare.h"
#include "harness/judge/policy.h"

/* The share of an input that is not checked against the tolerance. */
#define UNTESTED (-1.0)

/* What `precise` made of the block, for advice. */
typedef struct {
    double errors[BLOCK];
    double shares[STATED_TOLERANCES][BLOCK];
    const uint8_t *kinds;
    bool fails[STATED_TOLERANCES]; /* somewhere in the block; if not, it has no shares */
} PreciseBlock;

/* Of all lanes, and of the typical ones. */
typedef struct {
    double largest[2]; /* or UNTESTED */
    bool near[2];      /* one passes, but is at NEAR_LIMIT or above */
} ShareSummary;

typedef struct {
    /* From errors to ERROR_RESOLUTION. Gives the number of lanes for which that is too coarse. */
    size_t (*of_ulps)(const Comparison *comparison, const uint8_t *kinds, double limit,
                      double *shares);
    void (*of_closeness)(const Comparison *comparison, const uint8_t *kinds,
                         const Tolerance *tolerance, double *shares);
    void (*of_margin)(const Comparison *comparison, const uint8_t *kinds,
                      const PreciseBlock *precise, double margin, double *shares);
    /* Marks with 1 the lanes that touch no subnormal, and whose arguments are not outside the
     * range.
     */
    void (*mark_typical)(const Comparison *comparison, bool pairs, const double range[2],
                         int64_t *typical);
    /* Also marks with 1 the lanes that are beyond the tolerance. */
    ShareSummary (*summarize)(const double *shares, const int64_t *typical, size_t count,
                              uint8_t *beyond);
} ShareLoops;

ISA_DECLARE(ShareLoops, share_loops);

/* Rounding never takes a size that is above the limit to a share of 1. */
static inline double share_of(double size, double limit) {
    double share = size / limit;
    double beyond = lesser(greater(share, 1 + DBL_EPSILON), DBL_MAX);
    share = size <= limit ? share : beyond;
    return size <= 0 ? 0 : share;
}

static inline bool is_right(const Comparison *comparison, size_t lane) {
    return double_bits(comparison->got[lane]) == double_bits(comparison->truth.want[lane]);
}

/* No right result is more than half an ULP off. */
static inline bool is_close_call(const Comparison *comparison, size_t lane, double limit) {
    return (fabs(comparison->errors[lane] - limit) <= ERROR_RESOLUTION) &
           is_finite(comparison->got[lane]) & is_finite(comparison->truth.want[lane]) &
           ((limit < 0.5) | !is_right(comparison, lane));
}

/* In the arguments, or in the result that is due. A value just below the smallest normal number
 * rounds to it, but is flushed all the same. */
static inline bool touches_subnormals(const Comparison *comparison, size_t lane,
                                      SmallestNormal smallest) {
    double want = comparison->truth.want[lane];
    return has_subnormal_input(comparison, lane, smallest) | is_subnormal(want, smallest.result) |
           ((fabs(want) == smallest.result) &
            (copysign(1, want) * comparison->truth.offset[lane] < 0));
}
