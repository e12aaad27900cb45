/* Functions near zero, as f(x) = anchor + rest(x). The anchor is 1 or x, and the rest is a Taylor
 * series. Its error is relative to the rest, so the ball keeps the value's distance from the
 * anchor, which the library's result would round away. */
#pragma once

#include "reference/screen/vector_math.h"

#define TAYLOR_LIMIT 0x1p-10
enum { TAYLOR_TERMS = 7 };

/* The rest must start with x, x^2 or x^3, and its coefficients must not grow. The first term left
 * out must be six powers beyond the first one kept: all that is left out is then under 2^-59 of the
 * rest. */
typedef struct {
    bool odd;                          /* the anchor is x */
    double coefficients[TAYLOR_TERMS]; /* of x, x^2, ... */
} TaylorSeries;

static inline bool taylor_applies(Ball x) {
    return (fabs(x.head) < TAYLOR_LIMIT) & (16 * ball_reach(x) <= fabs(x.head));
}

/* The first term of the rest meets at most five roundings: its coefficient's, a sum and three
 * products. Later terms are 2^-10 of it, so with those left out the error is under 5.1u, and 8u is
 * allowed. If x is off its head by a share s <= 1/16, the rest moves by a share of about
 * (1 + s)^3 - 1 < 3.2s at most, and 4s is allowed. */
static inline Ball taylor_sum(TaylorSeries series, Ball x) {
    double rest = 0;
    for (int term = TAYLOR_TERMS - 1; term >= 0; term--)
        rest = (rest + series.coefficients[term]) * x.head;
    double radius = fabs(rest) * (4 * BALL_EPSILON + 4 * ball_reach(x) / fabs(x.head));
    Ball anchor = ball_choose(series.odd, x, exactly(1));
    Ball sum =
        ball_make(anchor.head, anchor.tail + rest,
                  anchor.radius + radius + sum_error_bound(anchor.tail, rest) + BALL_UNDERFLOW);
    return ball_choose(x.head == 0, anchor, sum);
}

static inline size_t taylor_count(const BallBlock *x, size_t count) {
    size_t small = 0;
    for (size_t i = 0; i < count; i++)
        small += taylor_applies(ball_load(x, i));
    return small;
}

/* Uses the series in the lanes where it applies, and `general` in the others. */
static inline void with_taylor(const TaylorSeries *series, ScreenLoop general,
                               BallBlock *restrict result, const BallBlock *x, size_t count) {
    size_t small = taylor_count(x, count);
    if (small < count)
        general(result, x, x, x, count);
    if (small == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        Ball lane = ball_load(x, i);
        ball_store(
            result, i,
            ball_choose(taylor_applies(lane), taylor_sum(*series, lane), ball_load(result, i)));
    }
}

/* Defines screen_NAME from NAME_series and general_NAME. */
#define WITH_TAYLOR(name)                                                                          \
    SCREEN_LOOP(screen_##name) {                                                                   \
        with_taylor(&name##_series, general_##name, result, a, count);                             \
    }

#define MONOTONIC_WITH_TAYLOR(name)                                                                \
    MONOTONIC(general_##name, SLEEF(name), LIBRARY_ERROR)                                          \
    WITH_TAYLOR(name)
