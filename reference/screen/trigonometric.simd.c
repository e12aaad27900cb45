/* The trigonometric functions and their inverses. */
#include "reference/screen/operations.h"
#include "reference/screen/reduction.h"
#include "reference/screen/taylor.h"

static const TaylorSeries sin_series = {true, {0, 0, -1. / 6, 0, 1. / 120, 0, -1. / 5040}};
static const TaylorSeries cos_series = {false, {0, -1. / 2, 0, 1. / 24, 0, -1. / 720}};
static const TaylorSeries tan_series = {true, {0, 0, 1. / 3, 0, 2. / 15, 0, 17. / 315}};
static const TaylorSeries asin_series = {true, {0, 0, 1. / 6, 0, 3. / 40, 0, 15. / 336}};
static const TaylorSeries atan_series = {true, {0, 0, -1. / 3, 0, 1. / 5, 0, -1. / 7}};

/* The slope of sin and cos is at most 1, so the value moves no further than the argument does. */
static inline void sinusoid(SleefUnary *function, BallBlock *restrict result, const BallBlock *a,
                            size_t count) {
    map(function, result->head, a->head, count);
    for (size_t i = 0; i < count; i++) {
        double y = result->head[i];
        double radius = fabs(y) * LIBRARY_ERROR + ball_reach(ball_load(a, i));
        ball_store(result, i, ball_make(y, 0, radius));
    }
}

/* The library is slow to reduce a huge angle. This gives sin(x + ahead pi/2) if the arguments are
 * huge numbers of f32 in one binade, which share a row of the table, and says whether they were.
 *
 * Such an x is an integer below 2^24 times the row's angle. In units of pi/2, the row's third term,
 * which is left out, comes to 2^-82 at most. Rounding x * second, and its sum with the product's
 * error, lose 2^-82 and 2^-81. In radians that is under 2^-79 in all.
 *
 * The rest of the angle then has a relative error under 3.4u, from two sums, pi/2 and the product,
 * and 4u is allowed. Up to pi/2 the sine does not magnify that, since |r cos r| <= |sin r|. */
static bool huge_sinusoid(BallBlock *restrict result, const BallBlock *a, double ahead,
                          size_t count) {
    enum { SPARE_BITS = 53 - 24, LEAST_EXPONENT = 16 };
    const uint64_t shape = UINT64_C(0x7ff) << 52 | ((UINT64_C(1) << SPARE_BITS) - 1);
    int exponent = (int)(double_bits(fabs(a->head[0])) >> 52) - 1023;
    if (exponent < LEAST_EXPONENT || exponent >= FLT_MAX_EXP)
        return false;
    uint64_t differences = 0;
    for (size_t i = 0; i < count; i++)
        differences |= ((double_bits(a->head[i]) & shape) ^ double_bits(power_of_two(exponent))) |
                       double_bits(ball_reach(ball_load(a, i)));
    if (differences != 0)
        return false;
    const ReductionTable *table = reduction_table();
    int row = exponent + SPARE_BITS - REDUCTION_LOWEST;
    double first = table->terms[0][row] * power_of_two(23 - exponent);
    double second = table->terms[1][row] * power_of_two(23 - exponent);
    for (size_t i = 0; i < count; i++) {
        double x = a->head[i];
        double quadrants = x * first;
        double half_turns = rint((quadrants + ahead) / 2);
        double rest =
            (quadrants - (2 * half_turns - ahead)) + (fma(x, first, -quadrants) + x * second);
        result->head[i] = rest * (2 * rint(half_turns / 2) == half_turns ? G_PI_2 : -G_PI_2);
    }
    map(SLEEF(sin), result->head, result->head, count);
    for (size_t i = 0; i < count; i++) {
        result->tail[i] = 0;
        result->radius[i] = fabs(result->head[i]) * (LIBRARY_ERROR + 2 * BALL_EPSILON) + 0x1p-76;
    }
    return true;
}

SCREEN_LOOP(general_sin) {
    if (!huge_sinusoid(result, a, 0, count))
        sinusoid(SLEEF(sin), result, a, count);
}

SCREEN_LOOP(general_cos) {
    if (!huge_sinusoid(result, a, 1, count))
        sinusoid(SLEEF(cos), result, a, count);
}

/* tan is monotonic only between poles. Below 2^40 the ends that `monotonic` tries are within 2^-9
 * of the head. If a pole lies on one side, |y| exceeds 2^8, and the end on the other side is lower
 * by a third of that, so the values are out of order unless a spread above 2^56 drowns it in noise.
 * Beyond 2^40 the ends may be periods apart, and say nothing. */
SCREEN_LOOP(general_tan) {
    monotonic(SLEEF(tan), LIBRARY_ERROR, result, a, count);
    for (size_t i = 0; i < count; i++) {
        double reach = ball_reach(ball_load(a, i));
        bool ends_are_near = (reach == 0) | ((reach < MAX_REACH) & (fabs(a->head[i]) < 0x1p40));
        bool sound = ends_are_near & (result->radius[i] < 0x1p56);
        result->radius[i] = sound ? result->radius[i] : BALL_UNKNOWN;
    }
}

WITH_TAYLOR(sin)
WITH_TAYLOR(cos)
WITH_TAYLOR(tan)
MONOTONIC_WITH_TAYLOR(asin)
MONOTONIC_WITH_TAYLOR(atan)
MONOTONIC(screen_acos, SLEEF(acos), LIBRARY_ERROR)

SCREEN_LOOP(screen_atan2) {
    of_doubles(SLEEF(atan2), result, a, b, count);
}

const OperationLoops ISA_NAME(trigonometric_loops) = {
    [OPERATION_SIN] = screen_sin,     [OPERATION_COS] = screen_cos,
    [OPERATION_TAN] = screen_tan,     [OPERATION_ASIN] = screen_asin,
    [OPERATION_ACOS] = screen_acos,   [OPERATION_ATAN] = screen_atan,
    [OPERATION_ATAN2] = screen_atan2,
};
