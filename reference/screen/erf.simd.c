/* The error function and its complement. */
#include "reference/screen/operations.h"
#include "reference/screen/taylor.h"

MONOTONIC(general_erf, SLEEF(erf), LIBRARY_ERROR)
/* SLEEF documents erfc to 2.5 ULP at worst, which is 5u, or else to DBL_MIN. This allows 6u. */
MONOTONIC(general_erfc, SLEEF_AT(erfc, u15), 1.5 * LIBRARY_ERROR)

/* Near zero the series is many times faster than the library. */
SCREEN_LOOP(central_erf) {
    static const TaylorSeries series = {true, {0, 0, -1. / 3, 0, 1. / 10, 0, -1. / 42}};
    if (taylor_count(a, count) < count) {
        general_erf(result, a, a, a, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, ball_multiply(taylor_sum(series, ball_load(a, i)), two_over_root_pi));
}

/* erfc(x) < exp(-x^2) / (x sqrt(pi)), which here is below 2^-999. The library is slow to say so. */
#define ERFC_LIMIT 26.25

SCREEN_LOOP(tail_erfc) {
    size_t vanished = 0;
    for (size_t i = 0; i < count; i++)
        vanished += a->head[i] - ball_reach(ball_load(a, i)) > ERFC_LIMIT;
    if (vanished < count) {
        general_erfc(result, a, a, a, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, (Ball){0, 0, 0x1p-990});
}

/* constant + factor * function(sign * a), where factor and sign are ±1. This keeps the value's
 * distance from the constant. */
static void offset_from(double constant, double factor, ScreenLoop function, double sign,
                        BallBlock *restrict result, const BallBlock *a, size_t count) {
    BallBlock argument = {0};
    for (size_t i = 0; i < count; i++)
        ball_store(&argument, i,
                   ball_choose(sign < 0, ball_negate(ball_load(a, i)), ball_load(a, i)));
    function(result, &argument, &argument, &argument, count);
    for (size_t i = 0; i < count; i++) {
        Ball value = ball_load(result, i);
        ball_store(result, i,
                   ball_add(exactly(constant), ball_choose(factor < 0, ball_negate(value), value)));
    }
}

SCREEN_LOOP(screen_erf) {
    double sign = copysign(1, a->head[0]);
    if (all_between(a, count, sign < 0 ? -DBL_MAX : 1, sign < 0 ? -1 : DBL_MAX))
        offset_from(sign, -sign, tail_erfc, sign, result, a, count);
    else
        central_erf(result, a, a, a, count);
}

SCREEN_LOOP(screen_erfc) {
    if (all_between(a, count, -0.25, 0.25))
        offset_from(1, -1, central_erf, 1, result, a, count);
    else if (all_between(a, count, -DBL_MAX, 0))
        offset_from(2, -1, tail_erfc, -1, result, a, count);
    else
        tail_erfc(result, a, a, a, count);
}

const OperationLoops ISA_NAME(erf_loops) = {[OPERATION_ERF] = screen_erf,
                                            [OPERATION_ERFC] = screen_erfc};
