/* Formats, formulas, and the agreement of the reference's two tiers. */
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
        double value = NAN;
        assert_true(format_parse(f32(), texts[i], &value, NULL));
        assert_int_equal(double_bits(value), double_bits((double)strtof(texts[i], NULL)));
    }
    const char *bad[] = {"", "1,5", "1.5f", "0b1", "1 2", "--1"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(format_parse(f32(), bad[i], &(double){0}, NULL));
    assert_string_equal(format_decimal(f32(), (double)0.1f).text, "0.1");
    assert_string_equal(format_decimal(f32(), 100).text, "100");
    assert_string_equal(format_hex(-(double)NAN).text, "nan");
}

static Spelling want_of(const char *text, double x) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Formula) formula = formula_parse(text, NULL, 0, &error);
    assert_no_error(error);
    g_autoptr(Reference) reference = reference_new(formula, f32());
    g_autofree Truth *truth = g_new(Truth, 1);
    return reference_evaluate(reference, &x, 1, truth) ? (Spelling){"undecided"}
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
    static const char *const leaves[] = {"x", "x", "x", "x", "1", "2", "0.1", "pi", "1e-30", "0"};
    static const char *const shapes[] = {
        "(#+#)",  "(#-#)",  "(#*#)",  "(#/#)",  "(-#)",    "(#^3)",   "(#^-2)",  "(abs(#)^#)",
        "exp(#)", "log(#)", "sin(#)", "cos(#)", "tanh(#)", "sqrt(#)", "relu(#)", "(#<#?#:#)"};
    const char *shape = depth == 0 ? leaves[g_rand_int_range(random, 0, G_N_ELEMENTS(leaves))]
                                   : shapes[g_rand_int_range(random, 0, G_N_ELEMENTS(shapes))];
    for (; *shape; shape++)
        if (*shape == '#')
            add_random_formula(text, random, g_rand_int_range(random, 0, depth));
        else
            g_string_append_c(text, *shape);
}

/* Gives the number of lanes that could be checked. */
static size_t check_block(const char *text, Reference *reference, Exact *exact, const double *x,
                          size_t count) {
    g_autofree Truth *screened = g_new(Truth, 1);
    g_autofree Truth *alone = g_new(Truth, 1);
    g_autofree BallBlock *balls = g_new(BallBlock, 1);
    reference_evaluate(reference, x, count, screened);
    size_t checked = 0;
    for (size_t i = 0; i < count; i += 5) {
        ball_store(balls, i, exact_enclose(exact, 1, x[i], x[i]));
        if (ISA_PICK(ulp_loops)->settle(f32(), balls, alone, i, 1) > 0)
            continue;
        bool agree = double_bits(screened->want[i]) == double_bits(alone->want[i]);
        if (isfinite(alone->want[i]))
            agree &= screened->position[i] == alone->position[i] &&
                     screened->scale[i] == alone->scale[i] &&
                     fabs(screened->offset[i] - alone->offset[i]) <=
                         screened->slack[i] + alone->slack[i] + ERROR_FLOOR;
        if (!agree)
            fail_msg("%s at %a: want %a or %a, offset %a (%a) or %a", text, x[i], screened->want[i],
                     alone->want[i], screened->offset[i], screened->slack[i], alone->offset[i]);
        checked++;
    }
    return checked;
}

/* The screen's radii must hold on formulas that nobody tuned them for, on every instruction set. */
static void test_tiers_agree_on_random_formulas(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *rounds = g_getenv("ULPSCOPE_TEST_FORMULAS");
    size_t checked = 0;
    for (int round = 0; round < (rounds ? (int)g_ascii_strtoll(rounds, NULL, 10) : 3000); round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        add_random_formula(text, random, 4);
        g_autoptr(Formula) formula = formula_parse(text->str, NULL, 0, NULL);
        assert_true(isa_limit(isa_name((Isa)(round % ISA_COUNT)), NULL));
        g_autoptr(Reference) reference = reference_new(formula, f32());
        Exact *exact = exact_new(formula);
        for (int block = 0; block < 8; block++) {
            double x[16];
            int exponent =
                block % 2 ? g_rand_int_range(random, -14, 11) : g_rand_int_range(random, -126, 128);
            uint64_t first = format_ordinal(f32(), ldexp(block < 5 ? 1 : -1, exponent)) >> 23 << 23;
            uint64_t step = (uint64_t)g_rand_int_range(random, 1, 1 << 19);
            for (size_t i = 0; i < G_N_ELEMENTS(x); i++)
                x[i] = format_value(f32(), first + i * step);
            checked += check_block(text->str, reference, exact, x, G_N_ELEMENTS(x));
        }
        exact_free(exact);
    }
    assert_true(checked > 10000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_ordinals_follow_nextafter),
                                       cmocka_unit_test(test_numbers_are_rounded_once),
                                       cmocka_unit_test(test_meaning_of_formulas),
                                       cmocka_unit_test(test_formula_errors_name_the_column),
                                       cmocka_unit_test(test_tiers_agree_on_random_formulas)};
    return RUN_TESTS(tests);
}
