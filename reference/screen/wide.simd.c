/* exp, log, sin, cos, atan2, erf and erfc to about 80 bits. All is done in ball arithmetic, which
 * keeps count of its own errors, so the only bounds stated here are those of the series'
 * remainders. */
#include "reference/screen/operations.h"
#include "reference/screen/reduction.h"
#include "reference/screen/vector_math.h"

/* For a power of two, by which only underflow can lose anything. */
static inline Ball scaled(Ball a, double factor) {
    return (Ball){a.head * factor, a.tail * factor, a.radius * factor + BALL_UNDERFLOW};
}

enum { MAX_TERMS = 19 };

/* Integer coefficients, so that they are exact. The first is their common denominator, and the
 * terms that are left out come to less than a sixteenth of the last, which is the radius it is
 * given. */
typedef struct {
    int count;
    double coefficients[MAX_TERMS];
} WideSeries;

/* The sum of (sign t)^i / (first + step i)!, times first!. 22! is the last that a double holds. */
static WideSeries factorial_series(int first, int step, int count, double sign) {
    WideSeries series = {count, {0}};
    double product = count % 2 ? 1 : sign;
    for (int i = count - 1; i >= 0; i--) {
        series.coefficients[i] = product;
        for (int j = 0; j < step; j++)
            product *= first + step * i - j;
        product *= sign;
    }
    return series;
}

/* Each lane takes the second series where `second` is not 0. The two are of one length. */
static void sum_series(BallBlock *restrict sum, const WideSeries *one, const WideSeries *other,
                       const double *second, const BallBlock *t, size_t count) {
    double last_of_one = one->coefficients[one->count - 1];
    double last_of_other = other->coefficients[one->count - 1];
    for (size_t i = 0; i < count; i++) {
        double last = second[i] != 0 ? last_of_other : last_of_one;
        ball_store(sum, i, (Ball){last, 0, fabs(last) / 16});
    }
    for (int term = one->count - 2; term >= 0; term--) {
        double a = one->coefficients[term];
        double b = other->coefficients[term];
        for (size_t i = 0; i < count; i++)
            ball_store(sum, i,
                       ball_add(ball_multiply(ball_load(sum, i), ball_load(t, i)),
                                exactly(second[i] != 0 ? b : a)));
    }
    double a = one->coefficients[0];
    double b = other->coefficients[0];
    for (size_t i = 0; i < count; i++)
        ball_store(sum, i, ball_divide(ball_load(sum, i), exactly(second[i] != 0 ? b : a)));
}

/* exp(x) is 2^k exp(r), with r within ±0.35. The series ends at r^18/18!. Each later term is under
 * 0.35/19 of the one before, so together they are under 1/53 of the last. */
SCREEN_LOOP(wide_exp) {
    const WideSeries series = factorial_series(0, 1, 19, 1);
    double k[BLOCK];
    BallBlock r;
    for (size_t i = 0; i < count; i++) {
        k[i] = rint(lesser(greater(a->head[i] / log_of_2.head, -990), 990));
        ball_store(&r, i, ball_subtract(ball_load(a, i), ball_multiply(exactly(k[i]), log_of_2)));
    }
    sum_series(result, &series, &series, k, &r, count);
    for (size_t i = 0; i < count; i++)
        ball_store(result, i,
                   only_if(fabs(r.head[i]) + ball_reach(ball_load(&r, i)) < 0.35,
                           scaled(ball_load(result, i), power_of_two((int32_t)k[i]))));
}

/* log(x) is k log(2) + 2 atanh(s), where s is (m - 1)/(m + 1) and within ±0.172. Each term of
 * the series is under s^2 < 0.03 of the one before, so those left out are under 1/32 of the last.
 */
SCREEN_LOOP(wide_log) {
    /* The least common multiple of the odd numbers to 33. */
    const double multiple = 27.0 * 25 * 7 * 11 * 13 * 17 * 19 * 23 * 29 * 31;
    WideSeries series = {16, {0}};
    for (int i = 0; i < series.count; i++)
        series.coefficients[i] = multiple / (2 * i + 1);
    double k[BLOCK];
    BallBlock s;
    BallBlock square;
    for (size_t i = 0; i < count; i++) {
        /* m is x / 2^k, in two steps, since x may be subnormal or in the last binade. What
         * underflows in the first step, the second may magnify by 2^100. */
        Ball x = ball_load(a, i);
        double first = x.head < 1 ? 0x1p100 : 0x1p-100;
        int32_t exponent = (int32_t)(double_bits(fabs(x.head) * first * G_SQRT2) >> 52) - 1023;
        double factor = power_of_two(-CLAMP(exponent, -1000, 1000));
        Ball m = {x.head * first * factor, x.tail * first * factor,
                  x.radius * first * factor + BALL_UNDERFLOW * 0x1p100};
        k[i] = exponent + (x.head < 1 ? -100 : 100);
        ball_store(&s, i, ball_divide(ball_subtract(m, exactly(1)), ball_add(m, exactly(1))));
    }
    for (size_t i = 0; i < count; i++)
        ball_store(&square, i, ball_multiply(ball_load(&s, i), ball_load(&s, i)));
    sum_series(result, &series, &series, k, &square, count);
    for (size_t i = 0; i < count; i++) {
        Ball half = ball_multiply(ball_load(result, i), ball_load(&s, i));
        ball_store(result, i,
                   only_if(fabs(s.head[i]) + ball_reach(ball_load(&s, i)) < 0.172,
                           ball_add(ball_multiply(exactly(k[i]), log_of_2), scaled(half, 2))));
    }
}

/* Modulo 4, exactly. */
static inline double within_turn(double quadrants) {
    return quadrants - 4 * rint(quadrants / 4);
}

/* Gives the nearest multiple of pi/2, modulo 4 or so, and the rest of the angle.
 *
 * The head is an integer times its row's angle. The products with the row's first two terms are
 * kept exactly. That with the third rounds once, and what the row leaves out is at most u of that
 * term, so it is off by 2u, and 4u is allowed. */
static void reduce(double *restrict quadrants, BallBlock *restrict rest, const BallBlock *a,
                   size_t count) {
    const ReductionTable *table = reduction_table();
    for (size_t i = 0; i < count; i++) {
        Ball x = ball_load(a, i);
        uint64_t bits = double_bits(x.head);
        int32_t exponent = (int32_t)(bits >> 52 & 0x7ff) - 1023;
        int32_t row = CLAMP(exponent - REDUCTION_LOWEST, 0, REDUCTION_ROWS - 1);
        double integer = bits_double((bits & ~(UINT64_C(0x7ff) << 52)) | double_bits(0x1p52));
        double first = integer * table->terms[0][row];
        double second = integer * table->terms[1][row];
        double third = integer * table->terms[2][row];
        Ball sum =
            ball_add(ball_make(within_turn(first), fma(integer, table->terms[0][row], -first), 0),
                     ball_make(second, fma(integer, table->terms[1][row], -second), 0));
        quadrants[i] = rint(sum.head);
        sum = ball_add(ball_subtract(sum, exactly(quadrants[i])),
                       (Ball){third, 0, 2 * BALL_EPSILON * fabs(third)});
        ball_store(rest, i,
                   only_if(row == exponent - REDUCTION_LOWEST,
                           ball_add(ball_multiply(sum, half_pi), (Ball){x.tail, 0, x.radius})));
    }
}

/* sin(x + ahead pi/2), from a rest r within ±0.8. The series end at r^23/23! and r^22/22!. Each
 * later term is under 0.64/(23 * 24) of the one before, so together they are under 1/800 of the
 * last. */
static void sinusoid(BallBlock *restrict result, const BallBlock *a, double ahead, size_t count) {
    WideSeries sine = factorial_series(1, 2, 11, -1);
    const WideSeries cosine = factorial_series(0, 2, 12, -1);
    /* 23! is not a double, but the last coefficient's radius covers its rounding too. */
    sine.coefficients[sine.count++] = -1.0 / (22 * 23);
    double quadrants[BLOCK];
    double odd[BLOCK];
    BallBlock r;
    BallBlock square;
    reduce(quadrants, &r, a, count);
    for (size_t i = 0; i < count; i++) {
        quadrants[i] += ahead;
        odd[i] = quadrants[i] - 2 * floor(quadrants[i] / 2);
        ball_store(&square, i, ball_multiply(ball_load(&r, i), ball_load(&r, i)));
    }
    sum_series(result, &sine, &cosine, odd, &square, count);
    for (size_t i = 0; i < count; i++) {
        Ball angle = ball_load(&r, i);
        Ball value =
            ball_multiply(ball_load(result, i), ball_choose(odd[i] != 0, exactly(1), angle));
        bool negated = within_turn(quadrants[i] - odd[i]) != 0;
        ball_store(result, i,
                   only_if(fabs(angle.head) + ball_reach(angle) < 0.8,
                           ball_choose(negated, ball_negate(value), value)));
    }
}

SCREEN_LOOP(wide_sin) {
    sinusoid(result, a, 0, count);
}

SCREEN_LOOP(wide_cos) {
    sinusoid(result, a, 1, count);
}

/* Turned back by the library's angle, whose error is thus of no account, the point has a slope d.
 * If it lies ahead, its angle is atan(d), which is within |d|^3/3 < d^2 of d. With y's sign known,
 * both angles are on one side of the cut at ±pi. */
SCREEN_LOOP(wide_atan2) {
    BallBlock guess = {0};
    BallBlock sine;
    BallBlock cosine;
    map_two(SLEEF(atan2), guess.head, a->head, b->head, count);
    sinusoid(&sine, &guess, 0, count);
    sinusoid(&cosine, &guess, 1, count);
    for (size_t i = 0; i < count; i++) {
        Ball y = ball_load(a, i);
        Ball x = ball_load(b, i);
        Ball s = ball_load(&sine, i);
        Ball k = ball_load(&cosine, i);
        Ball run = ball_add(ball_multiply(x, k), ball_multiply(y, s));
        Ball d = ball_divide(ball_subtract(ball_multiply(y, k), ball_multiply(x, s)), run);
        double size = fabs(d.head) + ball_reach(d);
        d.radius += size * size + BALL_UNDERFLOW;
        ball_store(result, i,
                   only_if((size < 0x1p-20) & (run.head > 0) & (y.head != 0) & ball_has_sign(y),
                           ball_add(exactly(guess.head[i]), d)));
    }
}

/* At 2^-76, one value in some thousands is too near an edge of ERROR_RESOLUTION, and needs MPFR. */
static bool is_loose(const BallBlock *balls, size_t count) {
    size_t tight = 0;
    for (size_t i = 0; i < count; i++)
        tight += (balls->radius[i] <= 0x1p-76 * fabs(balls->head[i]) + 0x1p-980) |
                 (balls->radius[i] == 0);
    return tight < count;
}

static void keep_tighter(BallBlock *restrict result, const BallBlock *other, size_t count) {
    for (size_t i = 0; i < count; i++)
        ball_store(result, i,
                   ball_choose(other->radius[i] < lesser(result->radius[i], BALL_UNKNOWN),
                               ball_load(other, i), ball_load(result, i)));
}

/* erf(x) is 2x exp(-x^2)/sqrt(pi) (1 + 2x^2/3 (1 + 2x^2/5 (...))), DLMF 7.6.2. Below 3 each of the
 * factors that are left out is under 9/43.5 < 1/2, so the innermost bracket is between 1 and 2. */
static void erf_by_series(BallBlock *restrict result, const BallBlock *x, const BallBlock *square,
                          const BallBlock *bell, size_t count) {
    enum { TERMS = 42 };
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, (Ball){1.5, 0, 0.5});
    for (int n = TERMS; n > 0; n--)
        for (size_t i = 0; i < count; i++)
            ball_store(result, i,
                       ball_add(exactly(1), ball_divide(ball_multiply(ball_load(result, i),
                                                                      ball_load(square, i)),
                                                        exactly(n + 0.5))));
    for (size_t i = 0; i < count; i++)
        ball_store(result, i,
                   only_if(x->head[i] + ball_reach(ball_load(x, i)) < 3,
                           ball_multiply(ball_multiply(ball_load(result, i), ball_load(x, i)),
                                         ball_load(bell, i))));
}

/* erfc(x) is exp(-x^2)/sqrt(pi) / t(1), where t(n) = x + n/2 / t(n+1), DLMF 7.9.2. As t(n) rises
 * with n, it lies between the roots of t = x + m/2t for m = n - 1 and m = n. Those are
 * (x + sqrt(x^2 + 2m))/2, so t(97) is within 0.02 of `middle`, which exceeds 6.9, and 1/64 of that
 * is allowed. The roots move no faster than x does. */
static void erfc_by_fraction(BallBlock *restrict result, const BallBlock *x, const BallBlock *bell,
                             size_t count) {
    enum { TERMS = 96 };
    for (size_t i = 0; i < count; i++) {
        double middle = (x->head[i] + sqrt(x->head[i] * x->head[i] + 2 * TERMS + 1)) / 2;
        ball_store(result, i, (Ball){middle, 0, middle / 64 + ball_reach(ball_load(x, i))});
    }
    for (int n = TERMS; n > 0; n--)
        for (size_t i = 0; i < count; i++)
            ball_store(
                result, i,
                ball_add(ball_load(x, i), ball_divide(exactly(n / 2.0), ball_load(result, i))));
    for (size_t i = 0; i < count; i++)
        ball_store(result, i,
                   only_if(x->head[i] - ball_reach(ball_load(x, i)) > 1,
                           ball_divide(ball_load(bell, i), scaled(ball_load(result, i), 2))));
}

static void error_function(BallBlock *restrict result, const BallBlock *a, bool complement,
                           size_t count) {
    BallBlock x;
    BallBlock square;
    BallBlock bell;
    BallBlock tail;
    for (size_t i = 0; i < count; i++) {
        ball_store(&x, i,
                   ball_choose(a->head[i] < 0, ball_negate(ball_load(a, i)), ball_load(a, i)));
        ball_store(&square, i, ball_multiply(ball_load(a, i), ball_load(a, i)));
        ball_store(&tail, i, ball_negate(ball_load(&square, i)));
    }
    wide_exp(&bell, &tail, &tail, &tail, count);
    for (size_t i = 0; i < count; i++)
        ball_store(&bell, i, ball_multiply(ball_load(&bell, i), two_over_root_pi));
    erf_by_series(result, &x, &square, &bell, count);
    erfc_by_fraction(&tail, &x, &bell, count);
    for (size_t i = 0; i < count; i++) {
        /* Each is a constant, plus or minus the series or the fraction. */
        bool negative = a->head[i] < 0;
        double sign = negative ? -1 : 1;
        bool central = x.head[i] < 2;
        Ball term = ball_choose(central, ball_load(result, i), ball_load(&tail, i));
        double of_erf = central ? 0 : sign;
        bool minus = (negative == central) != complement;
        ball_store(result, i,
                   ball_add(exactly(complement ? 1 - of_erf : of_erf),
                            ball_choose(minus, ball_negate(term), term)));
    }
}

SCREEN_LOOP(wide_erf) {
    error_function(result, a, false, count);
}

SCREEN_LOOP(wide_erfc) {
    error_function(result, a, true, count);
}

const WideLoops ISA_NAME(wide_loops) = {{[OPERATION_EXP] = wide_exp,
                                         [OPERATION_LOG] = wide_log,
                                         [OPERATION_SIN] = wide_sin,
                                         [OPERATION_COS] = wide_cos,
                                         [OPERATION_ATAN2] = wide_atan2,
                                         [OPERATION_ERF] = wide_erf,
                                         [OPERATION_ERFC] = wide_erfc},
                                        is_loose,
                                        keep_tighter};
