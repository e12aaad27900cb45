/* Formats, formulas, and the agreement of the reference's two tiers. */
#include "reference/exact/erfc.h"
#include "reference/exact/exact.h"
#include "reference/exact/interval.h"
#include "reference/number/bound.h"
#include "reference/screen/operations.h"
#include "reference/tiers.h"
#include "reference/truth.h"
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

/* A capital X takes the same number past the quick reader of hex floats, to MPFR. */
static void test_hex_floats_are_read_as_mpfr_reads_them(G_GNUC_UNUSED void **state) {
    enum { ROUNDS = 40000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        const Format *format = &formats[round % 4];
        /* Few digits make ties, and the ends of the range make subnormals and overflows. */
        int digits = g_rand_int_range(random, 1, 15);
        uint64_t fraction = bits_scramble((uint64_t)round) >> (64 - 4 * digits);
        int exponent =
            g_rand_int_range(random, -60, 4) + (round % 8 < 4 ? format->emin : format->emax);
        g_autofree char *text =
            g_strdup_printf("%s0x%d.%0*" G_GINT64_MODIFIER "xp%+d", round % 3 ? "" : "-",
                            round % 7 != 0, digits, fraction, exponent);
        g_autofree char *capitals = g_ascii_strup(text, -1);
        uint64_t quick = 0;
        uint64_t slow = 1;
        assert_true(format_parse(format, text, &quick, NULL));
        assert_true(format_parse(format, capitals, &slow, NULL));
        if (quick != slow)
            fail_msg("%s is misread as %s", text, format->name);
    }
    const char *bad[] = {"0x", "0x1p", "0x1p+", "0x1p+1 ", "0x1.gp+1", "0x1p+1x", "-", "0x1..p+1"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(format_parse(f32(), bad[i], &(uint64_t){0}, NULL));
}

static void test_clauses(G_GNUC_UNUSED void **state) {
    Clause clause;
    assert_true(clause_parse("rel 2^-3 + 2 |x| for |y| in 1:4", &clause));
    assert_true(clause.unit == BOUND_RELATIVE && clause.limit == 0.125 && clause.slope == 2);
    assert_true(clause.argument == 1 && clause.of_size && clause.low == 1 && clause.high == 4);
    assert_true(clause_parse("3", &clause) && clause.unit == BOUND_STEPS && !clause.limited);
    assert_true(clause_parse("abs 1e-3", &clause) && clause.unit == BOUND_ABSOLUTE);
    const char *bad[] = {"", "abs", "1; 2", "1 for z in 0:1"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(clause_parse(bad[i], &clause));
}

static TruthSource *source_of(const char *text) {
    g_autoptr(GError) error = NULL;
    Formula *formula = formula_parse(text, NULL, 0, &error);
    assert_no_error(error);
    return truth_from_formula(formula);
}

static Spelling want_of(const char *text, double x) {
    g_autoptr(TruthSource) source = source_of(text);
    g_autoptr(Reference) reference = reference_new(source, f32());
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

static void test_integers_wrap_into_the_output_format(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"i8", "56"}, {"u8", "56"}, {"i16", "-200"}, {"u16", "65336"}, {"bool", "1"}};
    const Format *input = format_find("i8", NULL);
    const uint64_t x = format_ordinal(input, -100);
    const uint64_t y = format_ordinal(input, 2);
    g_autoptr(TruthSource) source = source_of("x * y");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Format *output = format_find(cases[i][0], NULL);
        g_autoptr(Reference) reference = reference_new(source, output);
        uint64_t result = 0;
        reference_integers(reference, input, &x, &y, &result, 1);
        assert_string_equal(format_spell(output, result).text, cases[i][1]);
    }
}

static size_t evaluate_as_x(G_GNUC_UNUSED Reference *reference, const double *x,
                            G_GNUC_UNUSED const double *y, size_t count, Truth *truth) {
    static BallBlock balls;
    memcpy(balls.head, x, count * sizeof *x);
    return ISA_PICK(ulp_loops)->settle(f32(), &balls, truth, 0, count);
}

static void test_a_source_needs_no_shortcuts(G_GNUC_UNUSED void **state) {
    static const ReferenceMethods methods = {.evaluate = evaluate_as_x};
    Reference reference = {.methods = &methods};
    const double x[] = {2, 3};
    g_autofree Truth *truth = g_new(Truth, 1);
    assert_null(reference_begin(&reference, x, x, 2, truth));
    assert_int_equal(reference_evaluate(&reference, x, x, 2, truth), 0);
    reference_tighten(&reference, x, 2, truth);
    reference_sharpen(&reference, x[0], x[0], truth, 0);
    assert_true(truth->want[0] == 2 && truth->want[1] == 3 && truth->ulp[1] == 0x1p-22);
    assert_null(truth_graph(&(TruthSource){&(TruthSourceMethods){0}}));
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
        bool lower_binade = error.ulp == 2 * truth->ulp[i] && offset <= truth->slack[i];
        if ((error.ulp != truth->ulp[i] && !lower_binade && error.ulps > 0) || error.ulps > 0.5 ||
            fabs(error.ulps - offset) > truth->slack[i] + offset * 0x1p-39 + ERROR_FLOOR)
            fail_msg("%s at %a, %a: want %a, offset %a (%a) or %a", text, x[i], y[i],
                     truth->want[i], offset, truth->slack[i], error.ulps);
        checked++;
    }
    return checked;
}

/* The nodes of the formula as it was written come before those of its rewritten forms. Says whether
 * there were two forms to compare. */
static bool check_rewriting(const char *text, const Formula *formula, const Format *format,
                            Reference *reference, double x, double y) {
    Formula written = *formula;
    while (written.nodes[written.count - 1].operation == OPERATION_EITHER)
        written.count = written.nodes[written.count - 1].operands[2] + 1;
    if (written.count == formula->count)
        return false;
    g_autoptr(Reference) as_written = tiers_new(&written, format);
    g_autofree Truth *truths = g_new(Truth, 2);
    reference_evaluate(reference, &x, &y, 1, &truths[0]);
    if (reference_evaluate(as_written, &x, &y, 1, &truths[1]) > 0)
        return false;
    if (!g_str_equal(format_hex(truths[0].want[0]).text, format_hex(truths[1].want[0]).text))
        fail_msg("%s at %a, %a is %a as written, and %a rewritten", text, x, y, truths[1].want[0],
                 truths[0].want[0]);
    return true;
}

/* The screen's radii must hold on formulas that nobody tuned them for, on every instruction set. */
static void test_tiers_agree_on_random_formulas(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *rounds = g_getenv("ULPSCOPE_TEST_FORMULAS");
    size_t checked = 0;
    size_t rewritten = 0;
    for (int round = 0; round < (rounds ? (int)g_ascii_strtoll(rounds, NULL, 10) : 1500); round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        add_random_formula(text, random, 3);
        g_autoptr(TruthSource) source = source_of(text->str);
        const Format *format = &formats[round % 4];
        assert_true(isa_limit(isa_name((Isa)(round % ISA_COUNT)), NULL));
        g_autoptr(Reference) reference = reference_new(source, format);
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
            rewritten +=
                check_rewriting(text->str, truth_graph(source), format, reference, x[3], y[3]);
        }
    }
    assert_true(checked > 20000);
    assert_true(rewritten > 500);
}

enum { SPAN_OF_DOUBLES = 2300 }; /* bits, enough for any sum of doubles */

/* A head of any size, often with few bits or near 1, and perhaps a tail and a radius of any less.
 */
static Ball random_ball(GRand *random, int exponent) {
    double head = g_rand_double_range(random, 1, 2);
    int kind = g_rand_int_range(random, 0, 4);
    if (kind == 0)
        head = pow(g_rand_int_range(random, 32, 46) / 32.0, 2);
    else if (kind == 1)
        head = (double)(float)head;
    head = ldexp(g_rand_int_range(random, 0, 4) ? head : -head, exponent);
    double sizes[2];
    for (int i = 0; i < 2; i++) {
        int below = g_rand_int_range(random, 0, g_rand_boolean(random) ? 70 : 1200);
        sizes[i] = g_rand_boolean(random)
                       ? 0
                       : ldexp(g_rand_double_range(random, -1, 1), exponent - below);
    }
    return ball_make(head, sizes[0] * 0x1p-53, fabs(sizes[1]));
}

/* The ball's centre, or one of its ends before the margin was added. */
static void set_within(Interval *point, Ball ball, int side) {
    interval_init(point, SPAN_OF_DOUBLES);
    mpfr_set_d(point->low, side * ball.radius / BALL_MARGIN, MPFR_RNDN);
    mpfr_add_d(point->low, point->low, ball.head, MPFR_RNDN);
    mpfr_add_d(point->low, point->low, ball.tail, MPFR_RNDN);
    mpfr_set(point->high, point->low, MPFR_RNDN);
    point->state = INTERVAL_POINT;
}

/* Whether `ball` holds the operation's exact result at a point of each operand. */
static bool encloses(Ball ball, Operation operation, Ball a, Ball b, int side) {
    int bits = SPAN_OF_DOUBLES;
    if (ball.radius > 0)
        bits = ilogb(fabs(ball.head) + ball.radius) - ilogb(ball.radius);
    Interval operands[2];
    Interval value;
    Interval scratch;
    set_within(&operands[0], a, side);
    set_within(&operands[1], b, -side);
    interval_init(&value, bits + 64);
    interval_init(&scratch, bits + 64);
    Node node = {.operation = operation, .arity = operation < OPERATION_NEGATE ? 2 : 1};
    interval_evaluate(&value, &node, (const Interval *[]){&operands[0], &operands[1]}, &scratch);
    MPFR_DECL_INIT(distance, SPAN_OF_DOUBLES);
    mpfr_sub_d(distance, value.low, ball.head, MPFR_RNDN);
    mpfr_sub_d(distance, distance, ball.tail, MPFR_RNDN);
    mpfr_abs(distance, distance, MPFR_RNDN);
    bool inside = mpfr_nan_p(value.low)
                      ? isnan(ball.head)
                      : mpfr_get_d(distance, MPFR_RNDU) <= ball.radius * BALL_MARGIN;
    interval_clear(&operands[0]);
    interval_clear(&operands[1]);
    interval_clear(&value);
    interval_clear(&scratch);
    return inside;
}

/* Says whether the loop gave a ball at all. */
static bool check_loop(ScreenLoop loop, Operation operation, Ball a, Ball b) {
    static alignas(64) BallBlock blocks[3];
    ball_store(&blocks[0], 0, a);
    ball_store(&blocks[1], 0, b);
    loop(&blocks[2], &blocks[0], &blocks[1], &blocks[0], 1);
    Ball ball = ball_load(&blocks[2], 0);
    if (!(ball.radius + a.radius + b.radius < BALL_UNKNOWN))
        return false;
    for (int side = -1; side <= 1; side += 2)
        if (!encloses(ball, operation, a, b, side))
            fail_msg("operation %d of {%a, %a, %a} and {%a, %a, %a} is not in {%a, %a, %a}",
                     operation, a.head, a.tail, a.radius, b.head, b.tail, b.radius, ball.head,
                     ball.tail, ball.radius);
    return true;
}

/* Each loop by itself, on balls that no short formula would bring it. */
static void test_each_radius_holds_the_value(G_GNUC_UNUSED void **state) {
    static const int widths[] = {2, 12, 64, 1074};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    const char *wanted = g_getenv("ULPSCOPE_TEST_FORMULAS");
    int rounds = wanted ? (int)g_ascii_strtoll(wanted, NULL, 10) : 600;
    for (Operation operation = OPERATION_LESS; operation < OPERATION_COUNT; operation++) {
        int checked = 0;
        int checked_wide = 0;
        for (int round = 0; round < rounds; round++) {
            assert_true(isa_limit(isa_name((Isa)(round % ISA_COUNT)), NULL));
            int width = widths[round % 4];
            Ball a = random_ball(random, g_rand_int_range(random, -width, MIN(width, 999)));
            Ball b = random_ball(random, g_rand_int_range(random, -width, MIN(width, 999)));
            checked += check_loop(operation_loop(operation), operation, a, b);
            if (ISA_PICK(wide_loops)->loops[operation])
                checked_wide += check_loop(ISA_PICK(wide_loops)->loops[operation], operation, a, b);
        }
        if (checked < rounds / 50 ||
            (ISA_PICK(wide_loops)->loops[operation] && checked_wide < rounds / 50))
            fail_msg("operation %d gave only %d balls, and %d wide ones", operation, checked,
                     checked_wide);
    }
}

/* A tail that is nothing beside the head is all that is left once the head cancels. The value is
 * 2^-591/3, a third of an ULP from the nearest double. */
static void test_root_of_a_huge_head_and_a_tiny_tail(G_GNUC_UNUSED void **state) {
    g_autoptr(TruthSource) source = source_of("sqrt(x*x + 2^-100) - x");
    g_autoptr(Reference) reference = reference_new(source, format_find("f64", NULL));
    g_autofree Truth *truth = g_new(Truth, 1);
    const double x = 0x3p490;
    assert_int_equal(reference_evaluate(reference, &x, &x, 1, truth), 0);
    assert_near(truth->cell[0], error_to_resolution(1. / 3), 0);
}

/* Around a huge head, the next doubles are many periods away. */
static void test_tangent_of_a_huge_head_and_a_tail(G_GNUC_UNUSED void **state) {
    for (int exponent = 30; exponent < 999; exponent++) {
        Ball a = {ldexp(1.25, exponent), ldexp(1.9, MIN(exponent - 55, -11)), 0};
        if (check_loop(operation_loop(OPERATION_TAN), OPERATION_TAN, a, a) != (exponent < 40))
            fail_msg("tan at 2^%d", exponent);
    }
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
        g_autoptr(TruthSource) source = source_of(texts[i]);
        assert_true(isa_limit(isa_name((Isa)(i % ISA_COUNT)), NULL));
        g_autoptr(Reference) reference = reference_new(source, format);
        uint64_t calls = 0;
        for (size_t j = 0; j < 2 * G_N_ELEMENTS(exponents); j++) {
            double x[100];
            for (size_t lane = 0; lane < G_N_ELEMENTS(x); lane++)
                x[lane] =
                    ldexp((j % 2 ? 1.001 : -1.999) + G_PI / 320 * (double)lane, exponents[j / 2]);
            calls += check_block(texts[i], reference, x, x, G_N_ELEMENTS(x));
        }
        assert_true(calls >= 100);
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
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ordinals_follow_nextafter),
        cmocka_unit_test(test_numbers_are_rounded_once),
        cmocka_unit_test(test_hex_floats_are_read_as_mpfr_reads_them),
        cmocka_unit_test(test_clauses),
        cmocka_unit_test(test_meaning_of_formulas),
        cmocka_unit_test(test_integers_wrap_into_the_output_format),
        cmocka_unit_test(test_a_source_needs_no_shortcuts),
        cmocka_unit_test(test_each_radius_holds_the_value),
        cmocka_unit_test(test_root_of_a_huge_head_and_a_tiny_tail),
        cmocka_unit_test(test_tangent_of_a_huge_head_and_a_tail),

        cmocka_unit_test(test_formula_errors_name_the_column),
        cmocka_unit_test(test_f64_seldom_needs_mpfr),
        cmocka_unit_test(test_derivatives),
        cmocka_unit_test(test_erfc_is_that_of_mpfr),
        cmocka_unit_test(test_tiers_agree_on_random_formulas)};
    return RUN_TESTS(tests);
}
