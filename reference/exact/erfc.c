#include "reference/exact/erfc.h"

/* Below this, MPFR may take 1 - erf(x), at as many more bits as cancel. */
enum { SLOW_BELOW = 64 };

/* The sum has under 2^12 terms, each of which rounds three times, and is above 1/2. */
enum { GUARD_BITS = 48, DOUBTFUL_BITS = 20 };

/* exp(-x^2) / (x sqrt(pi)) (1 - 1/2x^2 + 1*3/(2x^2)^2 - ...), whose remainder is less than the
 * first term left out, DLMF 7.12(i). The terms fall to about exp(-x^2), so x^2 must exceed the
 * precision. */
static void sum_asymptotic(mpfr_ptr sum, mpfr_srcptr x) {
    mpfr_prec_t precision = mpfr_get_prec(sum);
    mpfr_t square;
    mpfr_t term;
    mpfr_init2(square, 2 * mpfr_get_prec(x));
    mpfr_init2(term, precision);
    mpfr_sqr(square, x, MPFR_RNDN);
    mpfr_set_ui(sum, 0, MPFR_RNDN);
    mpfr_set_ui(term, 1, MPFR_RNDN);
    for (long n = 0; mpfr_get_exp(term) > -precision; n++) {
        mpfr_add(sum, sum, term, MPFR_RNDN);
        mpfr_mul_d(term, term, -((double)n + 0.5), MPFR_RNDN);
        mpfr_div(term, term, square, MPFR_RNDN);
    }
    mpfr_exp(term, square, MPFR_RNDN);
    mpfr_div(sum, sum, term, MPFR_RNDN);
    mpfr_const_pi(term, MPFR_RNDN);
    mpfr_mul(term, term, square, MPFR_RNDN);
    mpfr_sqrt(term, term, MPFR_RNDN);
    mpfr_div(sum, sum, term, MPFR_RNDN);
    mpfr_clears(square, term, NULL);
}

int erfc_quickly(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    mpfr_prec_t precision = mpfr_get_prec(result) + GUARD_BITS;
    double near = mpfr_get_d(x, MPFR_RNDZ);
    if (!(near > 0 && near < SLOW_BELOW && near * near > (double)precision))
        return mpfr_erfc(result, x, rounding);
    mpfr_t sum;
    mpfr_init2(sum, precision);
    sum_asymptotic(sum, x);
    bool sure = mpfr_can_round(sum, precision - DOUBTFUL_BITS, MPFR_RNDN, MPFR_RNDZ,
                               mpfr_get_prec(result) + 1);
    int ternary = sure ? mpfr_set(result, sum, rounding) : mpfr_erfc(result, x, rounding);
    mpfr_clear(sum);
    return ternary;
}
