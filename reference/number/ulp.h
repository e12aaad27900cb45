/* ULP arithmetic: where an exact value lies among a format's numbers, and how errors are ranked. */
#pragma once

#include "reference/number/ball.h"
#include "reference/number/format.h"

#include <float.h>

/* The mean, the histogram and the regions take errors to this fraction of an ULP. */
#define ERROR_RESOLUTION 0x1p-10

static inline double error_to_resolution(double error) {
    return rint(error / ERROR_RESOLUTION) * ERROR_RESOLUTION;
}

/* The truth about a block of inputs. The exact value is (nearest + offset) * ulp, to within
 * `slack`.
 *
 * `want`, `nearest` and `cell` are exact, whichever tier found them, and all counts come from them.
 * A value may be all but a power of two, on an unknown side. It is then given the ULP of the lower
 * binade, which is of no account as long as the result under test is `want`. */
typedef struct {
    double want[BLOCK];    /* the exact value, rounded once into the format */
    double ulp[BLOCK];     /* of the exact value */
    double nearest[BLOCK]; /* want / ulp, before overflow; infinite if far beyond that */
    double cell[BLOCK];    /* `offset` to ERROR_RESOLUTION, kept short of 1/2 unless it is a tie */
    double offset[BLOCK];
    double slack[BLOCK]; /* infinite if the lane is not settled */
    bool ordinary;       /* every value is normal, and clear of the ends of its binade */
} Truth;

/* What holds for all of a block whose `want` has one error throughout, to ERROR_RESOLUTION. */
typedef struct {
    double error;
    double ulps, absolute; /* no error is above these */
} Uniform;

typedef struct {
    /* Fills lanes [first, first + count) from their balls, and returns how many are unsettled. */
    size_t (*settle)(const Format *format, const BallBlock *restrict balls, Truth *restrict truth,
                     size_t first, size_t count);
    /* Does the same for lanes [0, count), several times as fast, if they turn out to be ordinary.
     */
    bool (*settle_ordinary)(const Format *format, const BallBlock *restrict balls,
                            Truth *restrict truth, size_t count);
    /* Says whether each ball is so near a normal number of the format that its error counts as
     * zero. `want` then receives those numbers. */
    bool (*find_uniform)(const Format *format, const BallBlock *restrict balls,
                         double *restrict want, size_t count, Uniform *uniform);
    void (*fill)(double *lanes, double value, size_t count);
    void (*scale)(double *restrict lanes, const double *x, double factor, size_t count);
} UlpLoops;

ISA_DECLARE(UlpLoops, ulp_loops);

static inline bool truth_is_settled(const Truth *truth, size_t lane) {
    return truth->slack[lane] < BALL_UNKNOWN;
}

/* Whether the lane's ULP may be twice what it says. `top` is 2^precision. */
static inline bool truth_near_power_of_two(const Truth *truth, size_t lane, double top) {
    return (fabs(truth->nearest[lane]) == top) & (fabs(truth->offset[lane]) <= truth->slack[lane]);
}

/* Errors are reported, and compared for the maximum, to 40 significant bits. Below 2^-500 ULP they
 * count as zero: without a floor, tanh(1000) against tanh(1001) could not be decided. Above 2^1000,
 * which only f64 reaches, they count as that. */
enum { ERROR_BITS = 40 };
#define ERROR_FLOOR 0x1p-500
#define ERROR_CEILING 0x1p1000

static inline double error_shortened(double error) {
    const uint64_t last_place = UINT64_C(1) << (53 - ERROR_BITS);
    return bits_double((double_bits(error) + last_place / 2) & ~(last_place - 1));
}

static inline double error_rounded(double ulps) {
    double shortened = error_shortened(lesser(ulps, ERROR_CEILING));
    return ulps < ERROR_FLOOR ? 0 : shortened;
}

/* The same error as an absolute one. */
static inline double error_absolute(double rounded, double ulp) {
    return lesser(rounded * ulp, DBL_MAX);
}

/* The most that error_absolute can give for errors within both bounds. It is as tight as that, so
 * that a block whose errors only tie with the worst is seen not to beat it. */
static inline double error_absolute_bound(double ulps, double absolute) {
    return ulps < ERROR_FLOOR ? 0 : error_shortened(lesser(greater(absolute, DBL_MIN), DBL_MAX));
}

/* Says whether numbers of the format, of sizes from `least` to `most`, are surely the `want` of
 * values that differ from them by at most `distance`, and by at most that `share` of them.
 *
 * An ULP next to a number is at least 2^-precision of it, even below a power of two. The factors of
 * 1 + 8u cover the few roundings that went into `distance` and `share`. */
static inline bool uniform_within(const Format *format, double distance, double share, double least,
                                  double most, Uniform *uniform) {
    double ulps = share * power_of_two(format->precision) * (1 + 4 * BALL_EPSILON);
    *uniform = (Uniform){0, ulps, error_absolute_bound(ulps, distance * (1 + 4 * BALL_EPSILON))};
    return ulps < ERROR_RESOLUTION / 2 && least > power_of_two(format->emin) &&
           most < power_of_two(format->emax);
}
