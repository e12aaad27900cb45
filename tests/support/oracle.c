#include "tests/support/oracle.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <mpfr.h>

enum { PRECISION = 700 };

/* Each rounds toward zero, and returns whether that was inexact. */
static int sigmoid(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    mpfr_neg(y, x, rounding);
    int inexact = mpfr_exp(y, y, MPFR_RNDU) != 0;
    inexact |= mpfr_add_ui(y, y, 1, MPFR_RNDU) != 0;
    return inexact | (mpfr_ui_div(y, 1, y, rounding) != 0);
}

static const struct {
    const char *op;
    int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
} functions[] = {{"abs", mpfr_abs},    {"cos", mpfr_cos},   {"exp", mpfr_exp},
                 {"log", mpfr_log},    {"neg", mpfr_neg},   {"sin", mpfr_sin},
                 {"square", mpfr_sqr}, {"tanh", mpfr_tanh}, {"sigmoid", sigmoid}};

/* Gives -1 for an unknown op. */
static int evaluate(const char *op, double parameter, float x, mpfr_ptr y) {
    MPFR_DECL_INIT(argument, 24);
    MPFR_DECL_INIT(exponent, 53);
    mpfr_set_flt(argument, x, MPFR_RNDN);
    mpfr_set_d(exponent, parameter, MPFR_RNDN);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (g_str_equal(op, functions[i].op))
            return functions[i].function(y, argument, MPFR_RNDZ) != 0;
    if (g_str_equal(op, "powi") || g_str_equal(op, "powf"))
        return mpfr_pow(y, argument, exponent, MPFR_RNDZ) != 0;
    if (g_str_equal(op, "clamp"))
        return mpfr_set_flt(y, isnan(x) ? x : fmaxf((float)parameter, fminf(x, 1)), MPFR_RNDN);
    if (g_str_equal(op, "nans_to"))
        return mpfr_set_flt(y, isnan(x) ? (float)parameter : x, MPFR_RNDN);
    if (g_str_equal(op, "relu"))
        return mpfr_set_flt(y, isnan(x) || x > 0 ? x : 0, MPFR_RNDN);
    return -1;
}

bool oracle_knows(const char *op) {
    MPFR_DECL_INIT(y, 53);
    return evaluate(op, 1, 1, y) >= 0;
}

static double to_40_bits(mpfr_srcptr error) {
    MPFR_DECL_INIT(rounded, 40);
    mpfr_round_nearest_away(mpfr_set, rounded, error);
    return mpfr_cmp_d(error, 0x1p-500) < 0 ? 0 : mpfr_get_d(rounded, MPFR_RNDN);
}

static int64_t rank(float value) {
    union {
        float value;
        int32_t bits;
    } size = {fabsf(value)};
    return value < 0 ? -size.bits : size.bits;
}

static bool same(float a, float b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

/* The result is that of a zero, it is what is due there, and only subnormals have it. */
static bool is_flushed(const char *op, double parameter, float x, float got, float want,
                       Around around) {
    if (fpclassify(x) != FP_SUBNORMAL || !same(got, around.results[0]))
        return false;
    MPFR_DECL_INIT(exact, 53);
    evaluate(op, parameter, copysignf(0, x), exact);
    float at_zero = mpfr_get_flt(exact, MPFR_RNDN);
    bool due = same(got, at_zero) ||
               2 * fabs((double)got - (double)at_zero) < fabs((double)got - (double)want);
    return due &&
           (around.flushes || (same(got, around.results[1]) && !same(got, around.results[2])));
}

static const char *fault_of(float got, float want, bool flushed) {
    if (isnan(want))
        return "lost-nan";
    if (flushed)
        return "flushed-input";
    if (isnan(got))
        return "spurious-nan";
    if (isinf(got) && !isinf(want))
        return "spurious-inf";
    if (isinf(want) && !isinf(got))
        return "lost-inf";
    if (got == 0 && want != 0)
        return isnormal(want) ? "spurious-zero" : "flushed-output";
    return !signbit(got) != !signbit(want) ? "wrong-sign" : NULL;
}

OracleVerdict oracle_judge(const char *op, double parameter, float x, float got, Around around) {
    MPFR_DECL_INIT(exact, PRECISION);
    MPFR_DECL_INIT(error, 2L * PRECISION);
    /* One more bit, set if the value was truncated, makes every later rounding right. */
    MPFR_DECL_INIT(truncated, PRECISION - 1);
    bool inexact = evaluate(op, parameter, x, truncated) != 0;
    mpfr_set(exact, truncated, MPFR_RNDN);
    if (inexact)
        (mpfr_signbit(exact) ? mpfr_nextbelow : mpfr_nextabove)(exact);

    OracleVerdict verdict = {.want = mpfr_get_flt(exact, MPFR_RNDN)};
    verdict.finite = isfinite(got) && isfinite(verdict.want);
    long exponent = mpfr_regular_p(exact) ? mpfr_get_exp(exact) - 1 : -1000;
    verdict.normal = verdict.finite && exponent >= -126 && fpclassify(x) != FP_SUBNORMAL;
    mpfr_sub_d(error, exact, isinf(got) ? copysign(0x1p128, (double)got) : (double)got, MPFR_RNDZ);
    mpfr_abs(error, error, MPFR_RNDN);
    mpfr_mul_2si(error, error, 23 - MAX(exponent, -126), MPFR_RNDN);
    verdict.ulp = to_40_bits(error);
    verdict.absolute = ldexp(verdict.ulp, (int)CLAMP(exponent, -126, 200) - 23);

    bool rounding =
        mpfr_number_p(error) && mpfr_cmp_ui(error, 2) < 0 && !(got == 0 && verdict.want == 0);
    if (!same(got, verdict.want) && !rounding)
        verdict.fault =
            fault_of(got, verdict.want, is_flushed(op, parameter, x, got, verdict.want, around));
    if (!verdict.finite)
        return verdict;
    verdict.steps = (uint64_t)llabs(rank(got) - rank(verdict.want));
    double above = mpfr_get_d(error, MPFR_RNDU);
    mpfr_mul_2si(error, error, 10, MPFR_RNDN);
    mpfr_rint(error, error, MPFR_RNDN);
    verdict.thousandths = mpfr_get_d(error, MPFR_RNDN);
    static const double edges[] = {0, 0.25, 0.5, 0.75, 1, 1.5, 2, 4, 16, 256, 4096, 65536};
    while (verdict.bin < (int)G_N_ELEMENTS(edges) &&
           (fmod(edges[verdict.bin], 1) == 0.5 ? above : verdict.thousandths / 1024) >
               edges[verdict.bin])
        verdict.bin++;
    return verdict;
}
