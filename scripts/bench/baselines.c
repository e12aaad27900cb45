#include "scripts/bench/baselines.h"

#include "base/bits.h"

#include <float.h>
#include <math.h>

#define FOR_EACH_FLOAT(bits, runs)                                                                 \
    for (uint64_t start = 0; start >> 32 == 0; start += (UINT64_C(1) << 32) / (runs))              \
        for (uint64_t bits = start; bits < start + RUN_LENGTH; bits++)

static double mpfr_error(const Function *function, mpfr_ptr x, mpfr_ptr exact, double got,
                         int precision, int min_exponent) {
    function->exact(exact, x, MPFR_RNDN);
    if (!mpfr_regular_p(exact) || !isfinite(got))
        return 0;
    mpfr_exp_t exponent = mpfr_get_exp(exact);
    mpfr_sub_d(exact, exact, got, MPFR_RNDN);
    mpfr_mul_2si(exact, exact, precision - (exponent < min_exponent ? min_exponent : exponent),
                 MPFR_RNDN);
    return fabs(mpfr_get_d(exact, MPFR_RNDN));
}

double baseline_mpfr(const Function *function, uint64_t runs) {
    MPFR_DECL_INIT(x, FLT_MANT_DIG);
    MPFR_DECL_INIT(exact, 50);
    double worst = 0;
    FOR_EACH_FLOAT(bits, runs) {
        float input = bits_float((uint32_t)bits);
        mpfr_set_flt(x, input, MPFR_RNDN);
        worst = greater(mpfr_error(function, x, exact, (double)function->single(input),
                                   FLT_MANT_DIG, FLT_MIN_EXP),
                        worst);
    }
    return worst;
}

double baseline_mpfr_f64(const Function *function, uint64_t runs) {
    MPFR_DECL_INIT(x, DBL_MANT_DIG);
    MPFR_DECL_INIT(exact, 80);
    double worst = 0;
    uint64_t count = runs * RUN_LENGTH;
    uint64_t cell = UINT64_MAX / count;
    for (uint64_t i = 0; i < count; i++) {
        double input = bits_double(i * cell + bits_scramble(i) % cell);
        mpfr_set_d(x, input, MPFR_RNDN);
        worst = greater(
            mpfr_error(function, x, exact, function->twice(input), DBL_MANT_DIG, DBL_MIN_EXP),
            worst);
    }
    return worst;
}

double baseline_double(const Function *function, uint64_t runs) {
    double worst = 0;
    FOR_EACH_FLOAT(bits, runs) {
        float input = bits_float((uint32_t)bits);
        double got = (double)function->single(input);
        double exact = function->twice((double)input);
        if (!isfinite(got) || !isfinite((float)exact))
            continue;
        int64_t exponent = (int64_t)(double_bits(greater(fabs(exact), FLT_MIN)) >> 52) - 1023;
        worst = greater(fabs(got - exact) * power_of_two(FLT_MANT_DIG - 1 - exponent), worst);
    }
    return worst;
}

double baseline_floor(const Function *function, uint64_t runs) {
    FOR_EACH_FLOAT(bits, runs) {
        function->single(bits_float((uint32_t)bits));
    }
    return 0;
}
