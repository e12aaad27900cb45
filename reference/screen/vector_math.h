/* SLEEF's functions at the width being compiled, and the ways to make balls of their results. */
#pragma once

#include "reference/screen/lanes.h"

#include <sleef.h>

#ifdef __AVX512F__
#define WIDTH 8
#define SLEEF_AT(name, accuracy) Sleef_##name##d8_##accuracy##avx512f
#elifdef __AVX2__
#define WIDTH 4
#define SLEEF_AT(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#else
#define WIDTH 2
#define SLEEF_AT(name, accuracy) Sleef_##name##d2_##accuracy
#endif
#define SLEEF(name) SLEEF_AT(name, u10)

/* The one bound that is taken on trust. SLEEF 3.5.1 documents its u10 functions to 1 ULP, and exp10
 * to 1.09. An ULP of a normal result is at most 2u of it, so this relative error of 4u leaves over
 * 1.8u to spare. Far out, sinh, cosh, asinh and acosh may give infinity instead, which makes the
 * ball unknown. */
#define LIBRARY_ERROR 0x1p-51

typedef double UnalignedVector __attribute__((vector_size(8 * WIDTH), aligned(8)));
typedef typeof(SLEEF(exp)) SleefUnary;
typedef typeof(SLEEF(pow)) SleefBinary;

/* Runs on full vectors, so it may touch lanes past `count`, though never past the block. */
static inline void map(SleefUnary *function, double *results, const double *values, size_t count) {
    for (size_t i = 0; i < count; i += WIDTH)
        *(UnalignedVector *)&results[i] = function(*(const UnalignedVector *)&values[i]);
}

static inline void map_two(SleefBinary *function, double *results, const double *a, const double *b,
                           size_t count) {
    for (size_t i = 0; i < count; i += WIDTH)
        *(UnalignedVector *)&results[i] =
            function(*(const UnalignedVector *)&a[i], *(const UnalignedVector *)&b[i]);
}

/* For a function that is monotonic around each argument, and has this relative `error`. Unless the
 * arguments are just doubles, it is evaluated at both ends of each ball too.
 *
 * The ends lie 4u |head| further out than the reach, for their own rounding. The exact value is
 * then between the function's values at the ends. The results for those are within `spread` of y,
 * so at most |y| + spread in size, and `noise` is their error, subnormal or not. An end outside the
 * domain gives NaN, which is not `ordered`. */
static inline void monotonic(SleefUnary *function, double error, BallBlock *restrict result,
                             const BallBlock *a, size_t count) {
    alignas(64) double below[BLOCK] = {0};
    alignas(64) double above[BLOCK] = {0};
    size_t doubles = 0;
    for (size_t i = 0; i < count; i++) {
        Ball x = ball_load(a, i);
        double reach = ball_reach(x) == 0 ? 0 : ball_reach(x) + 2 * BALL_EPSILON * fabs(x.head);
        below[i] = x.head - reach;
        above[i] = x.head + reach;
        doubles += reach == 0;
    }
    map(function, result->head, a->head, count);
    if (doubles < count) {
        map(function, below, below, count);
        map(function, above, above, count);
    }
    const double *low = doubles < count ? below : result->head;
    const double *high = doubles < count ? above : result->head;
    for (size_t i = 0; i < count; i++) {
        Ball x = ball_load(a, i);
        double y = result->head[i];
        double spread = fabs(high[i] - y) + fabs(y - low[i]);
        double noise = error * (fabs(y) + spread) + BALL_UNDERFLOW;
        bool ordered = spread <= fabs(high[i] - low[i]) + 4 * noise;
        bool narrow = (ball_reach(x) < MAX_REACH) | (spread < BALL_UNDERFLOW);
        ball_store(result, i, only_if(ordered & narrow, ball_make(y, 0, spread + noise)));
    }
}

#define MONOTONIC(name, function, error)                                                           \
    SCREEN_LOOP(name) {                                                                            \
        monotonic(function, error, result, a, count);                                              \
    }

/* For operands that are just doubles, so that the library's error is the only one. Their squares
 * and their quotient are within 2^±900, so the result is normal. */
static inline void of_doubles(SleefBinary *function, BallBlock *restrict result, const BallBlock *a,
                              const BallBlock *b, size_t count) {
    map_two(function, result->head, a->head, b->head, count);
    for (size_t i = 0; i < count; i++) {
        double y = result->head[i];
        bool moderate = (greater(fabs(a->head[i]), fabs(b->head[i])) < 0x1p450) &
                        (lesser(fabs(a->head[i]), fabs(b->head[i])) > 0x1p-450);
        ball_store(
            result, i,
            only_if(are_doubles(a, b, i) & moderate, ball_make(y, 0, fabs(y) * LIBRARY_ERROR)));
    }
}
