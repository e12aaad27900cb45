/* Exponentials, logarithms and hyperbolic functions. */
#include "reference/screen/operations.h"
#include "reference/screen/taylor.h"

static const TaylorSeries exp_series = {false, {1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720}};
static const TaylorSeries expm1_series = {
    true, {0, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040}};
static const TaylorSeries log1p_series = {true,
                                          {0, -1. / 2, 1. / 3, -1. / 4, 1. / 5, -1. / 6, 1. / 7}};
static const TaylorSeries sinh_series = {true, {0, 0, 1. / 6, 0, 1. / 120, 0, 1. / 5040}};
static const TaylorSeries cosh_series = {false, {0, 1. / 2, 0, 1. / 24, 0, 1. / 720}};
static const TaylorSeries tanh_series = {true, {0, 0, -1. / 3, 0, 2. / 15, 0, -17. / 315}};
static const TaylorSeries asinh_series = {true, {0, 0, -1. / 6, 0, 3. / 40, 0, -15. / 336}};
static const TaylorSeries atanh_series = {true, {0, 0, 1. / 3, 0, 1. / 5, 0, 1. / 7}};

/* exp(-EXP_LIMIT) is below 2^-995, and still a normal double. */
#define EXP_LIMIT 690.0

/* exp(head + d) = exp(head) (1 + d + e), where |e| < d^2 for |d| <= reach < 2^-10. The tail takes
 * its share of d, and the radius takes the rest of d, e and the library's error. Rounding y * tail,
 * and that error times d, add under 0.01u, which LIBRARY_ERROR has to spare.
 *
 * A head that is clamped has either vanished, being below exp(-689) < 2^-994, or a reach of over 1.
 */
SCREEN_LOOP(general_exp) {
    for (size_t i = 0; i < count; i++)
        result->head[i] = greater(-EXP_LIMIT, a->head[i]);
    map(SLEEF(exp), result->head, result->head, count);
    for (size_t i = 0; i < count; i++) {
        Ball x = ball_load(a, i);
        double y = result->head[i];
        double reach = ball_reach(x);
        Ball near = ball_make(y, y * x.tail,
                              y * (LIBRARY_ERROR + x.radius + reach * reach) + BALL_UNDERFLOW);
        Ball vanished = {0, 0, 0x1p-990};
        ball_store(result, i,
                   ball_choose(x.head + reach < 1 - EXP_LIMIT, vanished,
                               only_if(reach < MAX_REACH, near)));
    }
}

/* With e = expm1(2|x|), |tanh x| is e/(e+2), or 1 - 2/(e+2), which keeps the gap to 1. Neither
 * fraction magnifies e's relative error, and each adds two roundings, for which 4u is allowed.
 *
 * The first fraction's slope in x is at most 1. The second, f, has the slope f (2 - f) < 2f, and
 * grows by under 1% within the reach, so 4f covers it. Where 2|x| is clamped, both f and the true
 * gap are below 2^-994. */
SCREEN_LOOP(general_tanh) {
    for (size_t i = 0; i < count; i++)
        result->head[i] = lesser(EXP_LIMIT, 2 * fabs(a->head[i]));
    map(SLEEF(expm1), result->head, result->head, count);
    for (size_t i = 0; i < count; i++) {
        Ball x = ball_load(a, i);
        double e = result->head[i];
        double sign = copysign(1, x.head);
        double reach = ball_reach(x);
        bool large = e > 2;
        double fraction = (large ? 2 : e) / (e + 2);
        double slope = large ? 4 * fraction : 1;
        double radius = fraction * (LIBRARY_ERROR + 2 * BALL_EPSILON) + slope * reach + 0x1p-990;
        Ball y = ball_make(large ? sign : 0, large ? -sign * fraction : sign * fraction, radius);
        ball_store(result, i, only_if((reach < MAX_REACH) | (fabs(x.head) - reach > EXP_LIMIT), y));
    }
}

/* log(head + d) = log(head) + d/head + e, where |e| < (d/head)^2 for |d/head| <= reach < 2^-10. The
 * tail takes its share of d/head, with two roundings, for which 4u of the reach is allowed. The
 * radius takes those, the rest of d/head, e and the library's error. So log(1) is exact. */
SCREEN_LOOP(screen_log) {
    map(SLEEF(log), result->head, a->head, count);
    for (size_t i = 0; i < count; i++) {
        Ball x = ball_load(a, i);
        double y = result->head[i];
        double inverse = 1 / x.head;
        double reach = ball_reach(x) * inverse;
        double radius = fabs(y) * LIBRARY_ERROR + x.radius * inverse +
                        reach * (reach + 2 * BALL_EPSILON) +
                        (ball_reach(x) == 0 ? 0 : BALL_UNDERFLOW);
        ball_store(result, i, only_if(reach < MAX_REACH, ball_make(y, x.tail * inverse, radius)));
    }
}

WITH_TAYLOR(exp)
WITH_TAYLOR(tanh)
MONOTONIC_WITH_TAYLOR(expm1)
MONOTONIC_WITH_TAYLOR(log1p)
MONOTONIC_WITH_TAYLOR(sinh)
/* A ball may hold the minimum at 0. As cosh is convex, it falls no further from the head to there
 * than it rises from the head to the outer end, so the spread still covers it. */
MONOTONIC_WITH_TAYLOR(cosh)
MONOTONIC_WITH_TAYLOR(asinh)
MONOTONIC_WITH_TAYLOR(atanh)
MONOTONIC(screen_acosh, SLEEF(acosh), LIBRARY_ERROR)
MONOTONIC(general_exp2, SLEEF(exp2), LIBRARY_ERROR)
MONOTONIC(general_exp10, SLEEF(exp10), LIBRARY_ERROR)

/* Other bases go through e where that keeps the distance of an argument or a result from 1. */
static void logarithm_to(Ball log_of_base, BallBlock *restrict result, const BallBlock *a,
                         size_t count) {
    Ball factor = ball_divide(exactly(1), log_of_base);
    screen_log(result, a, a, a, count);
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, ball_multiply(ball_load(result, i), factor));
}

static void power_of(Ball log_of_base, ScreenLoop general, BallBlock *restrict result,
                     const BallBlock *a, size_t count) {
    if (!all_between(a, count, -TAYLOR_LIMIT, TAYLOR_LIMIT)) {
        general(result, a, a, a, count);
        return;
    }
    BallBlock argument = {0};
    for (size_t i = 0; i < count; i++)
        ball_store(&argument, i, ball_multiply(ball_load(a, i), log_of_base));
    screen_exp(result, &argument, &argument, &argument, count);
}

#define WITH_BASE(base)                                                                            \
    SCREEN_LOOP(screen_log##base) {                                                                \
        logarithm_to(log_of_##base, result, a, count);                                             \
    }                                                                                              \
    SCREEN_LOOP(screen_exp##base) {                                                                \
        power_of(log_of_##base, general_exp##base, result, a, count);                              \
    }

WITH_BASE(2)
WITH_BASE(10)

const OperationLoops ISA_NAME(exponential_loops) = {
    [OPERATION_EXP] = screen_exp,     [OPERATION_EXP2] = screen_exp2,
    [OPERATION_EXP10] = screen_exp10, [OPERATION_EXPM1] = screen_expm1,
    [OPERATION_LOG] = screen_log,     [OPERATION_LOG2] = screen_log2,
    [OPERATION_LOG10] = screen_log10, [OPERATION_LOG1P] = screen_log1p,
    [OPERATION_SINH] = screen_sinh,   [OPERATION_COSH] = screen_cosh,
    [OPERATION_TANH] = screen_tanh,   [OPERATION_ASINH] = screen_asinh,
    [OPERATION_ACOSH] = screen_acosh, [OPERATION_ATANH] = screen_atanh,
};
