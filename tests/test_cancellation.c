/* Formulas that cancel or overflow as they are written. Each is held to a stable form of itself,
 * which neither the rewriting nor the series has any part in. */
#include "reference/truth.h"
#include "tests/support/support.h"

static const char *const pairs[][2] = {
    {"exp(x)-1", "expm1(x) + 0"},
    {"(exp(x)-1)/x", "x > 1000 ? inf : expm1(x)/x"},
    {"log(1+exp(x))", "relu(x) + log1p(exp(-abs(x)))"},
    {"1-tanh(x)^2", "cosh(x)^-2"},
    {"0.5*x*(1+erf(x/sqrt(2)))", "x*erfc(-x/sqrt(2))/2"},
    {"(1-cos(x))/x^2", "2*sin(x/2)^2/x^2"},
    {"sqrt(x+1)-sqrt(x)", "1/(sqrt(x+1)+sqrt(x))"},
    {"sqrt(1+x^2)-1", "x^2/(sqrt(1+x^2)+1)"},
    {"log(x+sqrt(x^2+1))", "asinh(x)"},
    {"log(x+1)-log(x)", "x < 0 ? nan : log1p(1/x)"},
    {"pi/2-atan(x)", "atan2(1, x)"},
    {"(exp(x)-exp(-x))/(exp(x)+exp(-x))", "tanh(x)"},
    {"exp(x)/(1+exp(x))", "1/(1+exp(-x))"},
    {"x-log(1+exp(x))", "-relu(-x) - log1p(exp(-abs(x)))"},
    {"log2(1+2^x)", "relu(x) + log1p(2^-abs(x))/log(2)"},
    {"diff(1/(1+exp(-x)),x)", "cosh(x/2)^-2/4"},
    {"x*(0.5+0.5*tanh(x))", "x/(1+exp(-2*x))"},
    {"diff(0.5*x*(1+erf(x/sqrt(2))),x)",
     "x < -40 ? -0 : erfc(-x/sqrt(2))/2 + x*exp(-x*x/2)/sqrt(2*pi)"},
};

/* Gives the number of inputs, which are 64 neighbours in each binade. */
static size_t check_pair(const char *const texts[2], const Format *format, uint64_t *mpfr_calls) {
    enum { COUNT = 64 };
    g_autoptr(TruthSource) written = truth_from_formula(formula_parse(texts[0], NULL, 0, NULL));
    g_autoptr(TruthSource) stable = truth_from_formula(formula_parse(texts[1], NULL, 0, NULL));
    g_autoptr(Reference) one = reference_new(written, format);
    g_autoptr(Reference) other = reference_new(stable, format);
    g_autofree Truth *truths = g_new(Truth, 2);
    uint64_t binade = UINT64_C(1) << (format->precision - 1);
    size_t inputs = 0;
    for (uint64_t start = format_ordinal(format, -INFINITY) + 1;
         start < format_ordinal(format, INFINITY); start += binade * (format->size == 8 ? 37 : 1)) {
        double x[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            x[i] = format_value(format, start + binade / 3 + i);
        assert_int_equal(reference_evaluate(one, x, x, COUNT, &truths[0]), 0);
        assert_int_equal(reference_evaluate(other, x, x, COUNT, &truths[1]), 0);
        for (size_t i = 0; i < COUNT; i++)
            if (!g_str_equal(format_hex(truths[0].want[i]).text,
                             format_hex(truths[1].want[i]).text) ||
                (isfinite(truths[0].want[i]) && truths[0].ulp[i] == truths[1].ulp[i] &&
                 fabs(truths[0].offset[i] - truths[1].offset[i]) >
                     truths[0].slack[i] + truths[1].slack[i] + 0x1p-50 * fabs(truths[0].offset[i]) +
                         ERROR_FLOOR))
                fail_msg("%s at %a is %a, not %a", texts[0], x[i], truths[0].want[i],
                         truths[1].want[i]);
        inputs += COUNT;
    }
    *mpfr_calls = reference_mpfr_calls(one);
    return inputs;
}

static void test_written_forms_are_exact_and_screened(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        uint64_t calls = 0;
        assert_true(check_pair(pairs[i], format_find("f64", NULL), &calls) > 0);
        size_t inputs = check_pair(pairs[i], format_find("f32", NULL), &calls);
        assert_true(inputs > 0);
        /* Each binade is tried as a whole, which takes up to three calls. */
        if (calls > inputs / 16)
            fail_msg("%s took %zu calls for %zu inputs", pairs[i][0], (size_t)calls, inputs);
    }
}

static void test_indeterminate_points_stay_so(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row =
        measure("[a]\nmath = (exp(x)-1)/x\ncuda = x", "cpu", "'range': '-1e-42:1e-42'");
    assert_json(at(row, "undecided"), "2");
    g_autoptr(json_t) ends =
        measure("[a]\nmath = exp(x)/(1+exp(x))\ncuda = x", "cpu", "'at': ['3e38', 'inf']");
    assert_json(at(ends, "points.0.want"), "'0x1p+0'");
    assert_json(at(ends, "points.1.want"), "null");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_written_forms_are_exact_and_screened),
                                       cmocka_unit_test(test_indeterminate_points_stay_so)};
    return RUN_TESTS(tests);
}
