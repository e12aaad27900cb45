/* Roots, powers and power series. */
#include "reference/screen/operations.h"
#include "reference/screen/taylor.h"

/* With y = sqrt(head) as rounded, the value is y^2 + d, where d is the exact remainder, the tail
 * and what is within the radius. sqrt(y^2 + d) = y + d/2y + e, where |e| < y (d/y^2)^2 for |d/y^2|
 * <= reach < 2^-10. The correction rounds twice, and 4u of it is allowed. That term must not come
 * from `reach`, which underflows where the head is huge and the tail tiny. */
static inline Ball root(Ball x) {
    double y = sqrt(x.head);
    double remainder = fma(-y, y, x.head);
    double correction = (remainder + x.tail) / (2 * y);
    double distance = fabs(remainder) + ball_reach(x);
    double reach = distance / x.head;
    double radius = x.radius / y + y * reach * reach + 2 * BALL_EPSILON * fabs(correction) +
                    (distance == 0 ? 0 : BALL_UNDERFLOW);
    return only_if((reach < MAX_REACH) & (x.head > BALL_SMALL), ball_make(y, correction, radius));
}

LANEWISE(square_root, root(A))
MONOTONIC(screen_cbrt, SLEEF(cbrt), LIBRARY_ERROR)

SCREEN_LOOP(screen_hypot) {
    of_doubles(SLEEF_AT(hypot, u05), result, a, b, count);
}

static inline void multiply_by(BallBlock *restrict result, const BallBlock *factor, size_t count) {
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, ball_multiply(ball_load(result, i), ball_load(factor, i)));
}

/* By squaring, so that exact powers are seen to be exact. */
static void integer_power(BallBlock *restrict result, const BallBlock *base, int exponent,
                          size_t count) {
    if (exponent == 0) {
        for (size_t i = 0; i < count; i++)
            ball_store(result, i, exactly(1));
        return;
    }
    unsigned size = (unsigned)ABS(exponent);
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, ball_load(base, i));
    for (int bit = g_bit_nth_msf(size, -1) - 1; bit >= 0; bit--) {
        for (size_t i = 0; i < count; i++)
            ball_store(result, i, ball_multiply(ball_load(result, i), ball_load(result, i)));
        if (size >> bit & 1)
            multiply_by(result, base, count);
    }
    if (exponent < 0)
        for (size_t i = 0; i < count; i++)
            ball_store(result, i, ball_divide(exactly(1), ball_load(result, i)));
}

/* exp(b log a) keeps a result's distance from 1, but its radius grows with the logarithm. Where
 * both operands are just doubles, the library's pow has only its own error, and is tighter away
 * from 1. */
static void real_power(BallBlock *restrict result, const BallBlock *a, const BallBlock *b,
                       size_t count) {
    double direct[BLOCK];
    map_two(SLEEF(pow), direct, a->head, b->head, count);
    double indirect = 0;
    for (size_t i = 0; i < count; i++) {
        bool doubles = are_doubles(a, b, i);
        bool usable = doubles & (fabs(direct[i] - 1) > TAYLOR_LIMIT);
        Ball y = ball_make(direct[i], 0, fabs(direct[i]) * LIBRARY_ERROR + BALL_UNDERFLOW);
        bool no_value = doubles & (direct[i] != direct[i]); // NOLINT(misc-redundant-expression)
        ball_store(result, i, ball_choose(no_value, exactly(NAN), only_if(usable, y)));
        indirect = usable ? indirect : 1;
    }
    if (indirect == 0)
        return;
    BallBlock exponent = {0};
    BallBlock y = {0};
    ISA_NAME(exponential_loops)[OPERATION_LOG](&exponent, a, a, a, count);
    multiply_by(&exponent, b, count);
    ISA_NAME(exponential_loops)[OPERATION_EXP](&y, &exponent, &exponent, &exponent, count);
    for (size_t i = 0; i < count; i++)
        ball_store(
            result, i,
            ball_choose(result->radius[i] < BALL_UNKNOWN, ball_load(result, i), ball_load(&y, i)));
}

SCREEN_LOOP(power) {
    double exponent = b->head[0];
    size_t same = 0;
    for (size_t i = 0; i < count; i++)
        same += (b->head[i] == exponent) & (ball_reach(ball_load(b, i)) == 0);
    if (same == count && exponent == rint(exponent) && fabs(exponent) <= 64)
        integer_power(result, a, (int)exponent, count);
    else
        real_power(result, a, b, count);
    /* Even x^0 has no value where x has none. */
    for (size_t i = 0; i < count; i++)
        result->radius[i] = a->radius[i] < BALL_UNKNOWN ? result->radius[i] : BALL_UNKNOWN;
}

/* These balls need not hold the value, so they serve only as a formula's result. In f32 and
 * narrower formats, all sizes near 2^900 or above are far beyond the range. All near 2^-900 or
 * below round to zero, with an error under ERROR_FLOOR. */
static void saturate(BallBlock *restrict powers, const BallBlock *a, const BallBlock *b,
                     size_t count) {
    double direct[BLOCK];
    map_two(SLEEF(pow), direct, a->head, b->head, count);
    for (size_t i = 0; i < count; i++) {
        bool regular = are_doubles(a, b, i) & (a->head[i] != 0) &
                       (fabs(a->head[i]) + fabs(b->head[i]) <= DBL_MAX);
        double size = lesser(greater(fabs(direct[i]), 0x1p-900), 0x1p900);
        bool extreme = (fabs(direct[i]) < 0x1p-900) | (fabs(direct[i]) > 0x1p900);
        ball_store(powers, i,
                   ball_choose(regular & extreme, (Ball){copysign(size, direct[i]), 0, size / 4},
                               ball_load(powers, i)));
    }
}

/* Multiplies by |x|^(halves/2). */
static void multiply_by_power(BallBlock *restrict result, const double *x, int halves,
                              size_t count) {
    BallBlock base;
    BallBlock factor;
    bool odd = halves % 2 != 0;
    for (size_t i = 0; i < count; i++)
        ball_store(&base, i, exactly(fabs(x[i])));
    if (odd)
        for (size_t i = 0; i < count; i++)
            ball_store(&base, i, root(ball_load(&base, i)));
    integer_power(&factor, &base, odd ? halves : halves / 2, count);
    multiply_by(result, &factor, count);
}

/* The series' radius covers the roundings of t and of Horner's rule (series.c). The leading
 * coefficient stays a ball, so that a value very near it keeps its side. A series says nothing of
 * x = 0 itself. */
static void sum_truncation(BallBlock *restrict result, const Truncation *series, const double *x,
                           size_t count) {
    double t[BLOCK];
    double rest[BLOCK];
    for (size_t i = 0; i < count; i++) {
        t[i] = series->far ? 1 / fabs(x[i]) : fabs(x[i]);
        rest[i] = 0;
    }
    for (int term = series->count - 1; term >= 0; term--)
        for (size_t i = 0; i < count; i++)
            rest[i] = (rest[i] + series->polynomial[term]) * t[i];
    for (size_t i = 0; i < count; i++)
        ball_store(result, i,
                   only_if(x[i] != 0, ball_add(series->lead, (Ball){rest[i], 0, series->radius})));
    if (series->order != 0)
        multiply_by_power(result, x, series->far ? -series->order : series->order, count);
}

const PowerLoops ISA_NAME(power_loops) = {
    .loops =
        {
            [OPERATION_SQRT] = square_root,
            [OPERATION_CBRT] = screen_cbrt,
            [OPERATION_HYPOT] = screen_hypot,
            [OPERATION_POWER] = power,
        },
    .saturate = saturate,
    .sum = sum_truncation,
};
