#include "harness/judge/shares.h"

/* Loops vectorize best when all their lanes have one width. */
static void widen_kinds(const uint8_t *restrict kinds, size_t count, int64_t *restrict wide) {
    for (size_t i = 0; i < count; i++)
        wide[i] = kinds[i];
}

/* Where the formula has no value, only a fault counts. */
static inline double if_tested(const Comparison *comparison, size_t lane, int64_t kind,
                               double share) {
    return (truth_is_settled(&comparison->truth, lane) | (kind != FAULT_NONE)) ? share : UNTESTED;
}

static size_t of_ulps(const Comparison *comparison, const uint8_t *kinds, double limit,
                      double *restrict shares) {
    const size_t count = comparison->count;
    int64_t wide[BLOCK];
    widen_kinds(kinds, count, wide);
    size_t close_calls = 0;
    for (size_t i = 0; i < count; i++) {
        double share = share_of(comparison->errors[i], limit);
        share = (is_right(comparison, i) & (share <= 1)) ? 0 : share;
        shares[i] = if_tested(comparison, i, wide[i], wide[i] != FAULT_NONE ? DBL_MAX : share);
        close_calls += is_close_call(comparison, i, limit);
    }
    return close_calls;
}

static void of_closeness(const Comparison *comparison, const uint8_t *kinds,
                         const Tolerance *tolerance, double *restrict shares) {
    const size_t count = comparison->count;
    const double rtol = tolerance->rtol;
    const double atol = tolerance->atol;
    int64_t wide[BLOCK];
    widen_kinds(kinds, count, wide);
    for (size_t i = 0; i < count; i++) {
        double got = comparison->got[i];
        double want = comparison->truth.want[i];
        double share = share_of(fabs(got - want), atol + rtol * fabs(want));
        share = (is_finite(got) & is_finite(want)) ? share : DBL_MAX;
        share = (is_right(comparison, i) & (wide[i] == FAULT_NONE)) ? 0 : share;
        shares[i] = if_tested(comparison, i, wide[i], share);
    }
}

static void of_margin(const Comparison *comparison, const uint8_t *kinds,
                      const PreciseBlock *precise, double margin, double *restrict shares) {
    const size_t count = comparison->count;
    int64_t wide[BLOCK];
    int64_t of_precise[BLOCK];
    widen_kinds(kinds, count, wide);
    widen_kinds(precise->kinds, count, of_precise);
    for (size_t i = 0; i < count; i++) {
        double share = share_of(comparison->errors[i] - precise->errors[i], margin);
        share = is_right(comparison, i) ? 0 : share;
        share = wide[i] != FAULT_NONE ? DBL_MAX : share;
        shares[i] = if_tested(comparison, i, wide[i], of_precise[i] != FAULT_NONE ? 0 : share);
    }
}

static void mark_typical(const Comparison *comparison, bool pairs, const double range[2],
                         int64_t *restrict typical) {
    const SmallestNormal smallest = comparison->smallest;
    const double *y = pairs ? comparison->y : comparison->x;
    const double low = range[0];
    const double high = range[1];
    /* NaN is in no range but the whole line. */
    const int64_t everywhere = low < -DBL_MAX;
    for (size_t i = 0, count = comparison->count; i < count; i++) {
        double x = comparison->x[i];
        int64_t inside = (x >= low) & (x <= high) & (y[i] >= low) & (y[i] <= high);
        typical[i] = touches_subnormals(comparison, i, smallest) ? 0 : inside | everywhere;
    }
}

/* Shares order as their bits do, with UNTESTED the lowest. */
static ShareSummary summarize(const double *shares, const int64_t *typical, size_t count,
                              uint8_t *restrict beyond) {
    const int64_t untested = (int64_t)double_bits(UNTESTED);
    int64_t largest = untested;
    int64_t largest_typical = untested;
    int64_t near = 0;
    int64_t near_typical = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t bits = (int64_t)double_bits(shares[i]);
        int64_t typical_bits = typical[i] ? bits : untested;
        int64_t is_near = (shares[i] >= NEAR_LIMIT) & (shares[i] <= 1);
        largest = MAX(largest, bits);
        largest_typical = MAX(largest_typical, typical_bits);
        near |= is_near;
        near_typical |= is_near & typical[i];
    }
    if (bits_double((uint64_t)largest) > 1)
        for (size_t i = 0; i < count; i++)
            beyond[i] = shares[i] > 1;
    return (ShareSummary){{bits_double((uint64_t)largest), bits_double((uint64_t)largest_typical)},
                          {near, near_typical}};
}

const ShareLoops ISA_NAME(share_loops) = {of_ulps, of_closeness, of_margin, mark_typical,
                                          summarize};
