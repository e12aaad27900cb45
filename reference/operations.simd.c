#include "reference/lanes.h"
#include "reference/quarters.h"

/* SLEEF's u10 functions are documented to 1 ULP. This allows them at least 2. */
#define LIBRARY_ERROR 0x1p-51

/* The largest disturbance of an argument for which the first-order bounds below hold. */
#define MAX_REACH 0x1p-10

static inline Ball truth_value(bool value, bool known) {
    return (Ball){value ? 1 : 0, 0, known ? 0 : BALL_UNKNOWN};
}

/* A ball whose head compares with zero as a compares with b. Plain values may be infinite. */
static inline Ball order(Ball a, Ball b) {
    Ball plain = {a.head == b.head ? 0 : a.head - b.head, 0, 0};
    double reach = ball_reach(a) + ball_reach(b);
    bool infinite = (fabs(a.head) > DBL_MAX) | (fabs(b.head) > DBL_MAX);
    return ball_choose((reach == 0) | (infinite & (reach < BALL_UNKNOWN)), plain,
                       ball_subtract(a, b));
}

#define COMPARE(relation) truth_value(order(A, B).head relation 0, ball_has_sign(order(A, B)))

static inline Ball absolute(Ball a) {
    return (Ball){fabs(a.head), a.head < 0 ? -a.tail : a.tail, a.radius};
}

LANEWISE(choose, only_if(ball_has_sign(A), ball_choose(A.head != 0, B, C)))
LANEWISE(either, ball_choose(ball_has_sign(A) & (A.head != 0) & (B.radius < BALL_UNKNOWN), B, C))
LANEWISE(less, COMPARE(<))
LANEWISE(less_equal, COMPARE(<=))
LANEWISE(equal, COMPARE(==))
LANEWISE(not_equal, COMPARE(!=))
LANEWISE(add, ball_add(A, B))
LANEWISE(subtract, ball_subtract(A, B))
LANEWISE(multiply, ball_multiply(A, B))
LANEWISE(divide, ball_divide(A, B))
LANEWISE(negate, ball_negate(A))
LANEWISE(magnitude, absolute(A))
LANEWISE(relu, only_if(ball_has_sign(A), ball_choose(A.head <= 0, (Ball){0, 0, 0}, A)))
LANEWISE(around, ((Ball){0, 0, (fabs(A.head) + ball_reach(A)) * (1 + 0x1p-40)}))
LANEWISE(is_nan, truth_value(A.head != A.head, A.radius < BALL_UNKNOWN))

/* Near zero, f(x) = anchor + rest(x), where the anchor is 1 or x and the rest is a Taylor series.
 * Below SERIES_LIMIT the terms left out are under 2^-59 of the rest. */
#define SERIES_LIMIT 0x1p-10
enum { SERIES_TERMS = 7 };

typedef struct {
    bool odd;                          /* the anchor is x */
    double coefficients[SERIES_TERMS]; /* of x, x^2, ... */
} Series;

static const Series exp_series = {false, {1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720}};
static const Series cos_series = {false, {0, -1. / 2, 0, 1. / 24, 0, -1. / 720}};
static const Series sin_series = {true, {0, 0, -1. / 6, 0, 1. / 120, 0, -1. / 5040}};
static const Series tan_series = {true, {0, 0, 1. / 3, 0, 2. / 15, 0, 17. / 315}};
static const Series asin_series = {true, {0, 0, 1. / 6, 0, 3. / 40, 0, 15. / 336}};
static const Series atan_series = {true, {0, 0, -1. / 3, 0, 1. / 5, 0, -1. / 7}};
static const Series sinh_series = {true, {0, 0, 1. / 6, 0, 1. / 120, 0, 1. / 5040}};
static const Series cosh_series = {false, {0, 1. / 2, 0, 1. / 24, 0, 1. / 720}};
static const Series asinh_series = {true, {0, 0, -1. / 6, 0, 3. / 40, 0, -15. / 336}};
static const Series atanh_series = {true, {0, 0, 1. / 3, 0, 1. / 5, 0, 1. / 7}};
static const Series expm1_series = {true,
                                    {0, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040}};
static const Series log1p_series = {true, {0, -1. / 2, 1. / 3, -1. / 4, 1. / 5, -1. / 6, 1. / 7}};
static const Series tanh_series = {true, {0, 0, -1. / 3, 0, 2. / 15, 0, -17. / 315}};

static inline bool in_series(Ball x) {
    return (fabs(x.head) < SERIES_LIMIT) & (16 * ball_reach(x) <= fabs(x.head));
}

static inline Ball sum_series(Series series, Ball x) {
    double rest = 0;
    for (int term = SERIES_TERMS - 1; term >= 0; term--)
        rest = (rest + series.coefficients[term]) * x.head;
    /* The rest starts with at most a cube, so it moves less than 4 times as fast as x does. */
    double radius = fabs(rest) * (4 * BALL_EPSILON + 4 * ball_reach(x) / fabs(x.head));
    Ball anchor = ball_choose(series.odd, x, (Ball){1, 0, 0});
    Ball sum =
        ball_make(anchor.head, anchor.tail + rest,
                  anchor.radius + radius + sum_error_bound(anchor.tail, rest) + BALL_UNDERFLOW);
    return ball_choose(x.head == 0, anchor, sum);
}

/* Uses the series in the lanes where it holds, and `general` in the others. */
static inline void with_series(const Series *series, ScreenLoop general, BallBlock *restrict result,
                               const BallBlock *x, size_t count) {
    size_t small = 0;
    for (size_t i = 0; i < count; i++)
        small += in_series(ball_load(x, i));
    if (small < count)
        general(result, x, x, x, count);
    if (small == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        Ball lane = ball_load(x, i);
        ball_store(result, i,
                   ball_choose(in_series(lane), sum_series(*series, lane), ball_load(result, i)));
    }
}

/* exp(-EXP_LIMIT) is below 2^-995, and still a normal double. */
#define EXP_LIMIT 690.0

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

/* For a function whose slope never exceeds 1. */
static inline void gentle(Library *function, BallBlock *restrict result, const BallBlock *a,
                          size_t count) {
    map(function, result->head, a->head, count);
    for (size_t i = 0; i < count; i++) {
        double y = result->head[i];
        double radius = fabs(y) * LIBRARY_ERROR + ball_reach(ball_load(a, i));
        ball_store(result, i, ball_make(y, 0, radius));
    }
}

/* The library is slow to reduce a huge angle. Floats of one binade share a row of the table, whose
 * first two parts leave an error under 2^-76. This gives the sine of the angle plus some quarter
 * turns, and says whether the arguments were such. */
static bool huge_wave(BallBlock *restrict result, const BallBlock *a, double ahead, size_t count) {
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
    const Quarters *table = quarters_table();
    int row = exponent + SPARE_BITS - QUARTERS_LOWEST;
    double first = table->parts[0][row] * power_of_two(23 - exponent);
    double second = table->parts[1][row] * power_of_two(23 - exponent);
    for (size_t i = 0; i < count; i++) {
        double x = a->head[i];
        double quarters = x * first;
        double halves = rint((quarters + ahead) / 2);
        double rest = (quarters - (2 * halves - ahead)) + (fma(x, first, -quarters) + x * second);
        result->head[i] = rest * (2 * rint(halves / 2) == halves ? G_PI_2 : -G_PI_2);
    }
    map(SLEEF(sin), result->head, result->head, count);
    for (size_t i = 0; i < count; i++) {
        result->tail[i] = 0;
        result->radius[i] = fabs(result->head[i]) * (LIBRARY_ERROR + 2 * BALL_EPSILON) + 0x1p-76;
    }
    return true;
}

SCREEN_LOOP(general_sin) {
    if (!huge_wave(result, a, 0, count))
        gentle(SLEEF(sin), result, a, count);
}

SCREEN_LOOP(general_cos) {
    if (!huge_wave(result, a, 1, count))
        gentle(SLEEF(cos), result, a, count);
}

/* With e = expm1(2|x|), |tanh x| is e/(e+2), or 1 - 2/(e+2), which keeps the gap to 1. Either
 * fraction changes by under 4 times its size per unit of x, and the first by at most 1. */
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
        double radius = fraction * (LIBRARY_ERROR + 2 * BALL_EPSILON) +
                        (large ? 4 * fraction : 1) * reach + 0x1p-990;
        Ball y = ball_make(large ? sign : 0, large ? -sign * fraction : sign * fraction, radius);
        ball_store(result, i, only_if((reach < MAX_REACH) | (fabs(x.head) - reach > EXP_LIMIT), y));
    }
}

/* For a function that is monotonic around each argument. Unless the arguments are plain doubles, it
 * is evaluated at both ends of each ball. A pole or a turning point inside shows as a lack of
 * order. */
static void monotonic(Library *function, double error, BallBlock *restrict result,
                      const BallBlock *a, size_t count) {
    _Alignas(64) double below[BLOCK] = {0};
    _Alignas(64) double above[BLOCK] = {0};
    size_t plain = 0;
    for (size_t i = 0; i < count; i++) {
        Ball x = ball_load(a, i);
        double reach = ball_reach(x) == 0 ? 0 : ball_reach(x) + 2 * BALL_EPSILON * fabs(x.head);
        below[i] = x.head - reach;
        above[i] = x.head + reach;
        plain += reach == 0;
    }
    map(function, result->head, a->head, count);
    if (plain < count) {
        map(function, below, below, count);
        map(function, above, above, count);
    }
    const double *low = plain < count ? below : result->head;
    const double *high = plain < count ? above : result->head;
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

#define WITH_SERIES(name, function)                                                                \
    SCREEN_LOOP(name) {                                                                            \
        with_series(&function##_series, general_##function, result, a, count);                     \
    }

#define MONOTONIC_WITH_SERIES(function)                                                            \
    MONOTONIC(general_##function, SLEEF(function), LIBRARY_ERROR)                                  \
    WITH_SERIES(screen_##function, function)

WITH_SERIES(exponential, exp)
WITH_SERIES(screen_sin, sin)
WITH_SERIES(screen_cos, cos)
WITH_SERIES(screen_tanh, tanh)
MONOTONIC_WITH_SERIES(tan)
MONOTONIC_WITH_SERIES(asin)
MONOTONIC_WITH_SERIES(atan)
MONOTONIC_WITH_SERIES(sinh)
MONOTONIC_WITH_SERIES(cosh)
MONOTONIC_WITH_SERIES(asinh)
MONOTONIC_WITH_SERIES(atanh)
MONOTONIC_WITH_SERIES(expm1)
MONOTONIC_WITH_SERIES(log1p)
MONOTONIC(screen_cbrt, SLEEF(cbrt), LIBRARY_ERROR)
MONOTONIC(general_exp2, SLEEF(exp2), LIBRARY_ERROR)
MONOTONIC(general_exp10, SLEEF(exp10), LIBRARY_ERROR)
MONOTONIC(screen_acos, SLEEF(acos), LIBRARY_ERROR)
MONOTONIC(screen_acosh, SLEEF(acosh), LIBRARY_ERROR)
MONOTONIC(general_erf, SLEEF(erf), LIBRARY_ERROR)
MONOTONIC(general_erfc, SLEEF_AT(erfc, u15), 1.5 * LIBRARY_ERROR)

static bool all_between(const BallBlock *a, size_t count, double low, double high) {
    size_t inside = 0;
    for (size_t i = 0; i < count; i++)
        inside += (a->head[i] > low) & (a->head[i] < high);
    return inside == count;
}

/* constant + factor * function(sign * a), which keeps the value's distance from the constant. */
static void offset_from(double constant, double factor, ScreenLoop function, double sign,
                        BallBlock *restrict result, const BallBlock *a, size_t count) {
    BallBlock argument = {0};
    for (size_t i = 0; i < count; i++)
        ball_store(&argument, i,
                   ball_choose(sign < 0, ball_negate(ball_load(a, i)), ball_load(a, i)));
    function(result, &argument, &argument, &argument, count);
    for (size_t i = 0; i < count; i++) {
        Ball value = ball_load(result, i);
        ball_store(
            result, i,
            ball_add((Ball){constant, 0, 0}, ball_choose(factor < 0, ball_negate(value), value)));
    }
}

/* Near zero the series is many times faster than the library. */
SCREEN_LOOP(central_erf) {
    static const Series series = {true, {0, 0, -1. / 3, 0, 1. / 10, 0, -1. / 42}};
    size_t small = 0;
    for (size_t i = 0; i < count; i++)
        small += in_series(ball_load(a, i));
    if (small < count)
        general_erf(result, a, a, a, count);
    for (size_t i = 0; small == count && i < count; i++)
        ball_store(result, i, ball_multiply(sum_series(series, ball_load(a, i)), two_over_root_pi));
}

/* erfc of this is below 2^-995. The library is slow to say so. */
#define ERFC_LIMIT 26.25

SCREEN_LOOP(tail_erfc) {
    size_t vanished = 0;
    for (size_t i = 0; i < count; i++)
        vanished += a->head[i] - ball_reach(ball_load(a, i)) > ERFC_LIMIT;
    if (vanished < count)
        general_erfc(result, a, a, a, count);
    for (size_t i = 0; vanished == count && i < count; i++)
        ball_store(result, i, (Ball){0, 0, 0x1p-990});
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

/* For plain operands whose squares and quotients stay well within double's range. */
static void of_plain(BinaryLibrary *function, double error, BallBlock *restrict result,
                     const BallBlock *a, const BallBlock *b, size_t count) {
    map_two(function, result->head, a->head, b->head, count);
    for (size_t i = 0; i < count; i++) {
        double y = result->head[i];
        bool plain = ball_reach(ball_load(a, i)) + ball_reach(ball_load(b, i)) == 0;
        bool moderate = (greater(fabs(a->head[i]), fabs(b->head[i])) < 0x1p450) &
                        (lesser(fabs(a->head[i]), fabs(b->head[i])) > 0x1p-450);
        ball_store(result, i, only_if(plain & moderate, ball_make(y, 0, fabs(y) * error)));
    }
}

SCREEN_LOOP(screen_atan2) {
    of_plain(SLEEF(atan2), LIBRARY_ERROR, result, a, b, count);
}

SCREEN_LOOP(screen_hypot) {
    of_plain(SLEEF_AT(hypot, u05), LIBRARY_ERROR, result, a, b, count);
}

/* The C library's fmod is exact. */
SCREEN_LOOP(screen_fmod) {
    for (size_t i = 0; i < count; i++) {
        bool plain = ball_reach(ball_load(a, i)) + ball_reach(ball_load(b, i)) == 0;
        ball_store(result, i, only_if(plain, (Ball){fmod(a->head[i], b->head[i]), 0, 0}));
    }
}

/* log(head + d) = log(head) + d/head, to within (d/head)^2. */
SCREEN_LOOP(logarithm) {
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

static const Ball log_of_10 = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53, 0x1p-104};

/* Other bases go through e where that keeps the distance of an argument or a result from 1. */
static void logarithm_to(Ball log_of_base, BallBlock *restrict result, const BallBlock *a,
                         size_t count) {
    Ball factor = ball_divide((Ball){1, 0, 0}, log_of_base);
    logarithm(result, a, a, a, count);
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, ball_multiply(ball_load(result, i), factor));
}

static void power_of(Ball log_of_base, ScreenLoop general, BallBlock *restrict result,
                     const BallBlock *a, size_t count) {
    if (!all_between(a, count, -SERIES_LIMIT, SERIES_LIMIT)) {
        general(result, a, a, a, count);
        return;
    }
    BallBlock argument = {0};
    for (size_t i = 0; i < count; i++)
        ball_store(&argument, i, ball_multiply(ball_load(a, i), log_of_base));
    exponential(result, &argument, &argument, &argument, count);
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

/* sqrt(y^2 + d) = y + d/2y, to within y (d/y^2)^2. */
static inline Ball root(Ball x) {
    double y = sqrt(x.head);
    double remainder = fma(-y, y, x.head);
    double distance = fabs(remainder) + ball_reach(x);
    double reach = distance / x.head;
    double radius =
        x.radius / y + y * reach * (reach + BALL_EPSILON) + (distance == 0 ? 0 : BALL_UNDERFLOW);
    return only_if((reach < MAX_REACH) & (x.head > BALL_SMALL),
                   ball_make(y, (remainder + x.tail) / (2 * y), radius));
}

LANEWISE(square_root, root(A))

static void fill_with_one(BallBlock *result, size_t count) {
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, (Ball){1, 0, 0});
}

/* By squaring, so that exact powers are seen to be exact. */
static void integer_power(BallBlock *restrict result, const BallBlock *base, int exponent,
                          size_t count) {
    unsigned size = (unsigned)ABS(exponent);
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, ball_load(base, i));
    for (int bit = g_bit_nth_msf(size, -1) - 1; bit >= 0; bit--) {
        for (size_t i = 0; i < count; i++)
            ball_store(result, i, ball_multiply(ball_load(result, i), ball_load(result, i)));
        for (size_t i = 0; (size >> bit & 1) && i < count; i++)
            ball_store(result, i, ball_multiply(ball_load(result, i), ball_load(base, i)));
    }
    for (size_t i = 0; exponent < 0 && i < count; i++)
        ball_store(result, i, ball_divide((Ball){1, 0, 0}, ball_load(result, i)));
    if (exponent == 0)
        fill_with_one(result, count);
}

/* exp(b log a) keeps a result's distance from 1, but its radius grows with the logarithm. Where
 * both operands are plain, the library's pow is tighter away from 1. */
static void real_power(BallBlock *restrict result, const BallBlock *a, const BallBlock *b,
                       size_t count) {
    double direct[BLOCK];
    map_two(SLEEF(pow), direct, a->head, b->head, count);
    double indirect = 0;
    for (size_t i = 0; i < count; i++) {
        bool plain = ball_reach(ball_load(a, i)) + ball_reach(ball_load(b, i)) == 0;
        bool usable = plain & (fabs(direct[i] - 1) > SERIES_LIMIT);
        Ball y = ball_make(direct[i], 0, fabs(direct[i]) * LIBRARY_ERROR + BALL_UNDERFLOW);
        bool no_value = plain & (direct[i] != direct[i]);
        ball_store(result, i, ball_choose(no_value, (Ball){NAN, 0, 0}, only_if(usable, y)));
        indirect = usable ? indirect : 1;
    }
    if (indirect == 0)
        return;
    BallBlock first = {0};
    BallBlock second = {0};
    logarithm(&first, a, a, a, count);
    multiply(&second, &first, b, b, count);
    exponential(&first, &second, &second, &second, count);
    for (size_t i = 0; i < count; i++)
        ball_store(result, i,
                   ball_choose(result->radius[i] < BALL_UNKNOWN, ball_load(result, i),
                               ball_load(&first, i)));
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

static void saturate(BallBlock *restrict powers, const BallBlock *a, const BallBlock *b,
                     size_t count) {
    double direct[BLOCK];
    map_two(SLEEF(pow), direct, a->head, b->head, count);
    for (size_t i = 0; i < count; i++) {
        bool plain = (ball_reach(ball_load(a, i)) + ball_reach(ball_load(b, i)) == 0) &
                     (a->head[i] != 0) & (fabs(a->head[i]) + fabs(b->head[i]) <= DBL_MAX);
        double size = lesser(greater(fabs(direct[i]), 0x1p-900), 0x1p900);
        bool extreme = (fabs(direct[i]) < 0x1p-900) | (fabs(direct[i]) > 0x1p900);
        ball_store(powers, i,
                   ball_choose(plain & extreme, (Ball){copysign(size, direct[i]), 0, size / 4},
                               ball_load(powers, i)));
    }
}

static void count_truths(const BallBlock *conditions, size_t count, size_t *yes, size_t *no) {
    size_t known = 0;
    size_t held = 0;
    for (size_t i = 0; i < count; i++) {
        known += ball_has_sign(ball_load(conditions, i));
        held += ball_has_sign(ball_load(conditions, i)) & (conditions->head[i] != 0);
    }
    *yes = held;
    *no = known - held;
}

static size_t count_unknown(const BallBlock *balls, size_t count) {
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        known += balls->radius[i] < BALL_UNKNOWN;
    return count - known;
}

/* The leading coefficient stays a ball, so that a value which hugs it keeps its side. A series says
 * nothing of x = 0 itself. */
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
    if (series->order == 0)
        return;
    BallBlock base;
    BallBlock factor;
    for (size_t i = 0; i < count; i++)
        ball_store(&base, i, (Ball){fabs(x[i]), 0, 0});
    for (size_t i = 0; series->order % 2 && i < count; i++)
        ball_store(&base, i, root(ball_load(&base, i)));
    integer_power(&factor, &base,
                  series->order / (series->order % 2 ? 1 : 2) * (series->far ? -1 : 1), count);
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, ball_multiply(ball_load(result, i), ball_load(&factor, i)));
}

const ScreenLoops ISA_NAME(screen_loops) = {{
                                                [OPERATION_SELECT] = choose,
                                                [OPERATION_EITHER] = either,
                                                [OPERATION_LESS] = less,
                                                [OPERATION_LESS_EQUAL] = less_equal,
                                                [OPERATION_EQUAL] = equal,
                                                [OPERATION_NOT_EQUAL] = not_equal,
                                                [OPERATION_ADD] = add,
                                                [OPERATION_SUBTRACT] = subtract,
                                                [OPERATION_MULTIPLY] = multiply,
                                                [OPERATION_DIVIDE] = divide,
                                                [OPERATION_POWER] = power,
                                                [OPERATION_NEGATE] = negate,
                                                [OPERATION_ABS] = magnitude,
                                                [OPERATION_RELU] = relu,
                                                [OPERATION_ISNAN] = is_nan,
                                                [OPERATION_AROUND] = around,
                                                [OPERATION_SQRT] = square_root,
                                                [OPERATION_EXP] = exponential,
                                                [OPERATION_LOG] = logarithm,
                                                [OPERATION_CBRT] = screen_cbrt,
                                                [OPERATION_EXP2] = screen_exp2,
                                                [OPERATION_EXP10] = screen_exp10,
                                                [OPERATION_EXPM1] = screen_expm1,
                                                [OPERATION_LOG2] = screen_log2,
                                                [OPERATION_LOG10] = screen_log10,
                                                [OPERATION_LOG1P] = screen_log1p,
                                                [OPERATION_TAN] = screen_tan,
                                                [OPERATION_ASIN] = screen_asin,
                                                [OPERATION_ACOS] = screen_acos,
                                                [OPERATION_ATAN] = screen_atan,
                                                [OPERATION_SINH] = screen_sinh,
                                                [OPERATION_COSH] = screen_cosh,
                                                [OPERATION_ASINH] = screen_asinh,
                                                [OPERATION_ACOSH] = screen_acosh,
                                                [OPERATION_ATANH] = screen_atanh,
                                                [OPERATION_ERF] = screen_erf,
                                                [OPERATION_ERFC] = screen_erfc,
                                                [OPERATION_SIN] = screen_sin,
                                                [OPERATION_COS] = screen_cos,
                                                [OPERATION_TANH] = screen_tanh,
                                                [OPERATION_ATAN2] = screen_atan2,
                                                [OPERATION_HYPOT] = screen_hypot,
                                                [OPERATION_FMOD] = screen_fmod,
                                            },
                                            count_truths,
                                            saturate,
                                            count_unknown,
                                            sum_truncation};
