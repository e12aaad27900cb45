/* Formats, formulas, and the agreement of the reference's two tiers. */
#include "reference/erfc.h"
#include "reference/exact.h"
#include "reference/reference.h"
#include "reference/screen.h"
#include "tests/support/support.h"

static const Format *f32(void) {
    return format_find("f32", NULL);
}

static void test_ordinals_follow_nextafter(G_GNUC_UNUSED void **state) {
    const float values[] = {-FLT_MAX, -1, -FLT_MIN, 0, FLT_TRUE_MIN, FLT_MIN, 0.1f, FLT_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        uint64_t ordinal = format_ordinal(f32(), (double)values[i]);
        assert_near(format_value(f32(), ordinal), (double)values[i], 0);
        assert_near(format_value(f32(), ordinal + 1), (double)nextafterf(values[i], INFINITY), 0);
    }
    assert_int_equal(format_ordinal(f32(), -0.0) + 1, format_ordinal(f32(), 0.0));
}

static void test_numbers_are_rounded_once(G_GNUC_UNUSED void **state) {
    /* The first two would round differently through a double. glibc's strtof is the source. */
    const char *texts[] = {"1.00000005960464477539062500001",
                           "7.0064923216240853546186479165e-46",
                           "0x1.8p-149",
                           "-1e-60",
                           "3.4028236e38",
                           "-inf",
                           "+.5",
                           "1E3"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        uint64_t ordinal = 0;
        assert_true(format_parse(f32(), texts[i], &ordinal, NULL));
        assert_int_equal(format_ordinal_to_bits(f32(), ordinal),
                         float_bits(strtof(texts[i], NULL)));
    }
    const char *bad[] = {"", "1,5", "1.5ff", "0b1", "1 2", "--1"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(format_parse(f32(), bad[i], &(uint64_t){0}, NULL));
    assert_string_equal(format_decimal(f32(), format_ordinal(f32(), 0.1)).text, "0.1");
    assert_string_equal(format_decimal(f32(), format_ordinal(f32(), 100)).text, "100");
    assert_string_equal(format_hex(-(double)NAN).text, "nan");
}

static Spelling want_of(const char *text, double x) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Formula) formula = formula_parse(text, NULL, 0, &error);
    assert_no_error(error);
    g_autoptr(Reference) reference = reference_new(formula, f32());
    g_autofree Truth *truth = g_new(Truth, 1);
    return reference_evaluate(reference, &x, &x, 1, truth) ? (Spelling){"undecided"}
                                                           : format_hex(truth->want[0]);
}

static void test_meaning_of_formulas(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *formula;
        double x;
        const char *want;
    } cases[] = {
        {"-x^2", 3, "-0x1.2p+3"},
        {"2^x^2", 3, "0x1p+9"},
        {"2^-x", 3, "0x1p-3"},
        {"8 - x - 1", 3, "0x1p+2"},
        {"x >= 3 ? 1 : x != 2 ? 2 : 4", 2, "0x1p+2"},
        /* A decimal is exact: the float nearest to 0.1 is above it by 2^-27/5. */
        {"x - 0.1", 0x1.99999ap-4, "0x1.99999ap-30"},
        {"x - pi", 0x1.921fb6p+1, "0x1.777a5cp-24"},
        /* Annex F. */
        {"-x", 0, "-0x0p+0"},
        {"x - x", 1, "0x0p+0"},
        {"sqrt(x)", -0.0, "-0x0p+0"},
        {"1 / x", -0.0, "-inf"},
        {"log(x)", -1, "nan"},
        {"x^0", NAN, "0x1p+0"},
        {"x^3", -INFINITY, "-inf"},
        {"x^(1/3)", -8, "nan"},
        {"relu(x)", NAN, "nan"},
        {"relu(x)", -0.0, "0x0p+0"},
        {"x < 1", NAN, "0x0p+0"},
        /* Ties go to even, and what is a hair beyond a tie does not. */
        {"x + 2^-24", 1, "0x1p+0"},
        {"x + 2^-24 + 2^-300", 1, "0x1.000002p+0"},
        {"x / 2", 0x1p-149, "0x0p+0"},
        {"x + 2^103", 0x1.fffffep+127, "inf"},
        {"x + 2^103 - 1", 0x1.fffffep+127, "0x1.fffffep+127"},
        /* Beyond the range of MPFR's exponents. */
        {"exp(x)", 0x1p126, "inf"},
        {"-exp(-x)", 0x1p126, "-0x0p+0"},
        {"log(exp(x))", 2, "0x1p+1"},
        {"sign(x)", -0.0, "-0x0p+0"},
        {"fmod(x, 0)", 1, "nan"},
        {"hypot(nan, x)", INFINITY, "inf"},
        {"diff(x^3 / 4, x)", 2, "0x1.8p+1"},
        {"diff(diff(x^3, x), x)", 2, "0x1.8p+3"},
        {"diff(abs(x), x)", -0.0, "0x0p+0"},
        {"diff(2 * relu(x) + y, x)", INFINITY, "0x1p+1"},
        {"sin(2^x)", 0x1p28, "undecided"},
        {"x / x", 0, "undecided"},
        {"x * 0", INFINITY, "undecided"},
        {"x == 0 ? 1 : sin(x) / x", 0, "0x1p+0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Spelling want = want_of(cases[i].formula, cases[i].x);
        if (!g_str_equal(want.text, cases[i].want))
            fail_msg("%s at %a is %s, not %s", cases[i].formula, cases[i].x, want.text,
                     cases[i].want);
    }
}

static void test_formula_errors_name_the_column(G_GNUC_UNUSED void **state) {
    g_autofree char *deep = g_strnfill(1000, '(');
    g_autofree char *long_text = g_strnfill(5000, ' ');
    const char *const cases[][2] = {{"1 + ", "column 5: expected a number"},
                                    {"exp(x", "column 6: expected ')'"},
                                    {"2 * sine(x)", "column 5: unknown name 'sine'"},
                                    {"2x", "column 2: expected an operator"},
                                    {"0 < x < 1", "column 7: expected an operator"},
                                    {"pow(x)", "column 6: expected ','"},
                                    {deep, "nested too deeply"},
                                    {long_text, "longer than 4096"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(formula_parse(cases[i][0], NULL, 0, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void add_random_formula(GString *text, GRand *random, int depth) {
    static const char *const leaves[] = {"x", "x",   "x",  "x",     "y", "1",
                                         "2", "0.1", "pi", "1e-30", "0"};
    static const char *const shapes[] = {
        "(#+#)",      "(#-#)",      "(#*#)",   "(#/#)",       "(-#)",       "(#^3)",
        "(#^-2)",     "(abs(#)^#)", "exp(#)",  "log(#)",      "sin(#)",     "cos(#)",
        "tanh(#)",    "sqrt(#)",    "relu(#)", "(#<#?#:#)",   "cbrt(#)",    "exp2(#)",
        "exp10(#)",   "expm1(#)",   "log2(#)", "log10(#)",    "log1p(#)",   "tan(#)",
        "asin(#)",    "acos(#)",    "atan(#)", "sinh(#)",     "cosh(#)",    "asinh(#)",
        "acosh(#)",   "atanh(#)",   "erf(#)",  "erfc(#)",     "atan2(#,#)", "hypot(#,#)",
        "fmod(#,#)",  "(#+#)",      "(#*#)",   "(1+tanh(#))", "(1-erf(#))", "log(1+exp(#))",
        "(exp(#)-1)", "(1-cos(#))", "(2^#)",   "(#-x)",       "(#/x)"};
    const char *shape = depth == 0 ? leaves[g_rand_int_range(random, 0, G_N_ELEMENTS(leaves))]
                                   : shapes[g_rand_int_range(random, 0, G_N_ELEMENTS(shapes))];
    for (; *shape; shape++)
        if (*shape == '#')
            add_random_formula(text, random, g_rand_int_range(random, 0, depth));
        else
            g_string_append_c(text, *shape);
}

/* Gives the number of lanes that could be checked. MPFR gives the error of the screen's `want`. */
static size_t check_block(const char *text, Reference *reference, const double *x, const double *y,
                          size_t count) {
    g_autofree Truth *truth = g_new(Truth, 1);
    reference_evaluate(reference, x, y, count, truth);
    size_t checked = 0;
    for (size_t i = 0; i < count; i += 5) {
        if (!isfinite(truth->want[i]))
            continue;
        ExactError error = reference_error(reference, x[i], y[i], truth->want[i]);
        double offset = fabs(truth->offset[i]);
        bool hugs = error.ulp == 2 * truth->ulp[i] && offset <= truth->slack[i];
        if ((error.ulp != truth->ulp[i] && !hugs && error.ulps > 0) || error.ulps > 0.5 ||
            fabs(error.ulps - offset) > truth->slack[i] + offset * 0x1p-39 + ERROR_FLOOR)
            fail_msg("%s at %a, %a: want %a, offset %a (%a) or %a", text, x[i], y[i],
                     truth->want[i], offset, truth->slack[i], error.ulps);
        checked++;
    }
    return checked;
}

/* The nodes of the formula as it was written come before those of its rewritten forms. */
static void check_rewriting(const char *text, const Formula *formula, const Format *format,
                            Reference *reference, double x, double y) {
    Formula written = *formula;
    while (written.nodes[written.count - 1].operation == OPERATION_EITHER)
        written.count = written.nodes[written.count - 1].operands[2] + 1;
    if (written.count == formula->count)
        return;
    g_autoptr(Reference) plain = reference_new(&written, format);
    g_autofree Truth *truths = g_new(Truth, 2);
    reference_evaluate(reference, &x, &y, 1, &truths[0]);
    if (reference_evaluate(plain, &x, &y, 1, &truths[1]) == 0 &&
        !g_str_equal(format_hex(truths[0].want[0]).text, format_hex(truths[1].want[0]).text))
        fail_msg("%s at %a, %a is %a as written, and %a rewritten", text, x, y, truths[1].want[0],
                 truths[0].want[0]);
}

/* The screen's radii must hold on formulas that nobody tuned them for, on every instruction set. */
static void test_tiers_agree_on_random_formulas(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *rounds = g_getenv("ULPSCOPE_TEST_FORMULAS");
    size_t checked = 0;
    for (int round = 0; round < (rounds ? (int)g_ascii_strtoll(rounds, NULL, 10) : 1500); round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        add_random_formula(text, random, 3);
        g_autoptr(Formula) formula = formula_parse(text->str, NULL, 0, NULL);
        const Format *format = &formats[round % 4];
        assert_true(isa_limit(isa_name((Isa)(round % ISA_COUNT)), NULL));
        g_autoptr(Reference) reference = reference_new(formula, format);
        for (int block = 0; block < 8; block++) {
            double x[16];
            double y[16];
            int exponent = block % 2 ? g_rand_int_range(random, -14, 11)
                                     : g_rand_int_range(random, format->emin, format->emax + 1);
            int shift = format->precision - 1;
            uint64_t first =
                format_ordinal(format, ldexp(block < 5 ? 1 : -1, exponent)) >> shift << shift;
            uint64_t step = 1 + (uint64_t)g_rand_double_range(random, 0, ldexp(1, shift - 4) - 1);
            for (size_t i = 0; i < G_N_ELEMENTS(x); i++) {
                x[i] = format_value(format, first + i * step);
                y[i] = format_value(format,
                                    format_ordinal(format, g_rand_double_range(random, -9, 9)));
            }
            checked += check_block(text->str, reference, x, y, G_N_ELEMENTS(x));
            check_rewriting(text->str, formula, format, reference, x[3], y[3]);
        }
    }
    assert_true(checked > 20000);
}

/* In f64 each function must be settled by the screen, and agree with MPFR, from tiny to huge. */
static void test_f64_seldom_needs_mpfr(G_GNUC_UNUSED void **state) {
    static const char *const texts[] = {
        "exp(x)",   "exp2(x)", "exp10(x)", "expm1(x)",   "log(x)",   "log2(x)",  "log10(x)",
        "log1p(x)", "sin(x)",  "cos(x)",   "tan(x)",     "asin(x)",  "acos(x)",  "atan(x)",
        "sinh(x)",  "cosh(x)", "tanh(x)",  "asinh(x)",   "acosh(x)", "atanh(x)", "erf(x)",
        "erfc(x)",  "cbrt(x)", "x^2.5",    "hypot(x,3)", "x/3",      "1/x"};
    static const int exponents[] = {-1022, -990, -300, -40, -27, -20, -9, -2,  -1,
                                    0,     1,    2,    3,   4,   6,   30, 300, 990};
    const Format *format = format_find("f64", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Formula) formula = formula_parse(texts[i], NULL, 0, NULL);
        assert_true(isa_limit(isa_name((Isa)(i % ISA_COUNT)), NULL));
        g_autoptr(Reference) reference = reference_new(formula, format);
        uint64_t calls = 0;
        for (size_t j = 0; j < 2 * G_N_ELEMENTS(exponents); j++) {
            double x[100];
            for (size_t lane = 0; lane < G_N_ELEMENTS(x); lane++)
                x[lane] =
                    ldexp((j % 2 ? 1.001 : -1.999) + G_PI / 320 * (double)lane, exponents[j / 2]);
            calls += check_block(texts[i], reference, x, x, G_N_ELEMENTS(x));
        }
        calls = reference_mpfr_calls(reference) - calls;
        if (calls > 500)
            fail_msg("%s took %" G_GUINT64_FORMAT " calls for 3600 inputs", texts[i], calls);
    }
}

static void test_erfc_is_that_of_mpfr(G_GNUC_UNUSED void **state) {
    static const mpfr_prec_t precisions[] = {24, 128, 256, 1024};
    static const mpfr_rnd_t roundings[] = {MPFR_RNDN, MPFR_RNDD, MPFR_RNDU};
    for (unsigned i = 0; i < 600; i++) {
        mpfr_t x;
        mpfr_t got;
        mpfr_t want;
        mpfr_inits2(precisions[i % 4], x, got, want, NULL);
        mpfr_sqrt_ui(x, 7UL * i, MPFR_RNDN);
        int ternary = erfc_quickly(got, x, roundings[i % 3]);
        assert_true((ternary > 0) == (mpfr_erfc(want, x, roundings[i % 3]) > 0));
        assert_true(mpfr_equal_p(got, want) && (ternary != 0 || i == 0));
        mpfr_clears(x, got, want, NULL);
    }
}

/* Each rule of differentiation against a difference quotient, which MPFR makes as good as exact. */
static void test_derivatives(G_GNUC_UNUSED void **state) {
    static const char *const shapes[] = {
        "sqrt(#)",      "cbrt(#)",  "exp(#)",     "exp2(#)",  "exp10(#)",     "expm1(#)",
        "log(#)",       "log2(#)",  "log10(#)",   "log1p(#)", "sin(#)",       "cos(#)",
        "tan(#)",       "asin(#)",  "acos(#)",    "atan(#)",  "sinh(#)",      "cosh(#)",
        "tanh(#)",      "asinh(#)", "acosh(1+#)", "atanh(#)", "erf(#)",       "erfc(#)",
        "abs(-#)",      "relu(#)",  "#^#",        "#/(1-#)",  "atan2(#,2-#)", "hypot(#,2-#)",
        "fmod(9*#,1+#)"};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_auto(GStrv) parts = g_strsplit(shapes[i], "#", 0);
        g_autofree char *at_x = g_strjoinv("(x*x)", parts);
        g_autofree char *beside = g_strjoinv("((x+2^-70)*(x+2^-70))", parts);
        g_autofree char *derivative = g_strdup_printf("diff(%s, x)", at_x);
        g_autofree char *quotient = g_strdup_printf("(%s - %s) * 2^70", beside, at_x);
        Spelling by_rule = want_of(derivative, 0.8125);
        Spelling by_quotient = want_of(quotient, 0.8125);
        assert_string_equal(by_rule.text, by_quotient.text);
        assert_contains(by_rule.text, "0x");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_ordinals_follow_nextafter),
                                       cmocka_unit_test(test_numbers_are_rounded_once),
                                       cmocka_unit_test(test_meaning_of_formulas),
                                       cmocka_unit_test(test_formula_errors_name_the_column),
                                       cmocka_unit_test(test_f64_seldom_needs_mpfr),
                                       cmocka_unit_test(test_derivatives),
                                       cmocka_unit_test(test_erfc_is_that_of_mpfr),
                                       cmocka_unit_test(test_tiers_agree_on_random_formulas)};
    return RUN_TESTS(tests);
}
