/* `advise`: verdicts, blame, ranges and the recommendation. */
#include "tests/support/support.h"

static json_t *advise(const char *arguments) {
    return shell_json("ulpscope advise %s --samples 100000 --json -", arguments);
}

static void test_verdicts_and_blame(G_GNUC_UNUSED void **state) {
    static const char *const cases[][3] = {
        {"square", "'safe-in-range'", "['ftz']"},
        {"square --range 1:2", "'safe'", "[]"},
        {"square --allow subnormals", "'safe'", "[]"},
        {"square --dtype f64", "'safe'", "[]"},
        {"sin --range 1:1e5", "'unsafe'", "['substitution']"},
        {"sin --range -3:3 --tolerance torch", "'safe'", "[]"},
        {"log --range 0.5:2 --atol 1e-6", "'safe'", "[]"},
        {"log --range 0.5:2", "'unsafe'", "['substitution']"},
        {"sqrt --range 1:4 --max-ulp 0.5", "'unsafe'", "['prec-sqrt']"},
        /* div.approx gives 0 above 2^126, which --prec-div=false alone does not. */
        {"--cuda '1e30f / x' --math '1e30 / x' --range 1:3e38", "'unsafe'", "['prec-div']"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) document = advise(cases[i][0]);
        assert_json(at(document, "advice.0.verdict"), cases[i][1]);
        assert_json(at(document, "advice.0.blame"), cases[i][2]);
    }
}

/* x^2 is normal from 2^-63 up. */
static void test_safe_ranges_end_at_the_flush(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) document = advise("square --range 1e-21:1");
    assert_json(at(document, "advice.0.safe_ranges"), "[['0x1p-63', '0x1p+0']]");
    assert_json(at(document, "advice.0.exhaustive"), "false");
}

static void test_cheapest_choice_and_recommendation(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) loose = advise("sin cos --range -3:3 --tolerance torch");
    assert_json(at(loose, "recommendation.verdict"), "'safe'");
    assert_json(at(loose, "advice.0.cheapest.source"), "'__sinf(x)'");
    assert_json(at(loose, "recommendation.flags.0"), "'--use_fast_math'");
    g_autoptr(json_t) strict = advise("sin --range -3:3");
    assert_json(at(strict, "recommendation.flags"), "[]");
    assert_json(at(strict, "advice.0.torch_verdict"), "'safe'");
}

/* The nominal profile makes a root an estimate. sqrt.approx is within 1 ULP. */
static void test_estimate_near_the_limit_is_too_close(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) near = advise("sqrt --range 1:4 --max-ulp 1 --profile nominal");
    assert_json(at(near, "advice.0.verdict"), "'too-close'");
    g_autoptr(json_t) far = advise("sqrt --range 1:4 --max-ulp 2 --profile nominal");
    assert_json(at(far, "advice.0.verdict"), "'safe'");
}

static void test_text(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome =
        shell("ulpscope advise --cuda 'logf(1.0f + expf(x))' --math softplus --samples 100000");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "precise itself is badly wrong");
    assert_true(strstr(outcome.out, "precise itself is badly wrong") <
                strstr(outcome.out, "verdict:"));
    assert_contains(outcome.out, "spurious-inf at 88.72284:");
    assert_contains(outcome.out, "a count, not a time");
    assert_contains(outcome.out, "sampled inputs");
    assert_contains(outcome.out, "Recommendation: Leave --use_fast_math off");
}

static void test_speed_up_from_a_device(G_GNUC_UNUSED void **state) {
    g_autofree char *folder = built("tests/stand_in");
    g_autoptr(json_t) document =
        shell_json("LD_LIBRARY_PATH='%s' ulpscope advise log --at 3 --json -", folder);
    const json_t *compute = at(document, "advice.0.speed_up.compute");
    assert_true(json_flag(compute, "measurable"));
    assert_true(json_number(compute, "low") > 1);
    assert_true(json_number(compute, "low") <= json_number(compute, "median"));
}

static void test_no_verdict_without_grounds(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {{"relu --dtype i32", "nothing to advise on"},
                                           {"--cuda x --math 'x/x' --at 0", "no input was held"},
                                           {"exp --max-ulp 1 --rtol 1", "choose one of"},
                                           {"exp --tolerance strict", "unknown tolerance"},
                                           {"exp --max-ulp -1", "from 0 up"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = shell("ulpscope advise %s", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
        assert_null(strstr(outcome.out, "Recommendation"));
    }
}

static void test_the_builds_own_fast_math(G_GNUC_UNUSED void **state) {
    static const char *const spellings[] = {"'-O3 --use_fast_math'", "-use_fast_math",
                                            "'--use_fast_math --ftz false -Xcompiler -fPIC'",
                                            "'--options-file flags.txt'"};
    write_file("flags.txt", "--use_fast_math\n");
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *arguments = g_strconcat(
            "--cuda 'x*expf(x)' --math 'x*exp(x)' --range 8:10 --flags ", spellings[i], NULL);
        g_autoptr(json_t) document = advise(arguments);
        assert_json(at(document, "advice.0.verdict"), "'unsafe'");
        assert_json(at(document, "advice.0.today.verdict"), "'unsafe'");
        assert_json(at(document, "results.0.flags"), i == 0 ? "['-O3']" : "[]");
    }
    expect_text(0, "advise square --range 1e-19:2e-19 --flags --ftz=true",
                "today:    the build uses --ftz=true, which is safe-in-range");
    write_file("f.h", "__device__ float f(float x) { return x * expf(x); }\n");
    g_autoptr(json_t) by_nvcc =
        shell_json("NVCC_APPEND_FLAGS='-DA=1 --use_fast_math' ulpscope advise --include f.h --cuda "
                   "'f(x)' --math 'x*exp(x)' --range 9:9.1 --json -");
    assert_json(at(by_nvcc, "advice.0.verdict"), "'unsafe'");
    assert_json(at(by_nvcc, "advice.0.today.flags"), "['--use_fast_math']");
    g_auto(Outcome) report =
        shell("ulpscope run exp --range 9:9.1 --flags --use_fast_math --no-timing --json f.json "
              ">/dev/null && ulpscope report f.json -o f && cat f/index.md");
    assert_contains(report.out, "Not known:");
}

static void test_the_typical_range(G_GNUC_UNUSED void **state) {
    expect_text(
        0,
        "advise --cuda 'sinf(x)' --math 'sin(x)' --range 9.9:1e6 --samples 1e5 --tolerance torch",
        "verdict:  unsafe");
    expect_text(0, "advise --cuda x*x --math x^2 --samples 1e5", "(-10:10, assumed");
    expect_text(0, "advise --cuda x*x --math x^2 --samples 1e5 --range 0:50",
                "safe-in-range (0:50,");
    expect_text(0, "advise sin --at 1 --at 1e6 --tolerance torch", "verdict:  unsafe");
    expect_text(2, "advise sin --range 0:1 --range 2:3", "--range is given twice");
}

/* The failing inputs are those that --exhaustive finds. */
static void test_ranges_are_true(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) rare =
        shell_json("ulpscope advise exp10 --range 1.5:2 --samples 1e4 --json -");
    assert_json(at(rare, "advice.0.verdict"), "'unsafe'");
    g_autoptr(json_t) edge = advise("exp --range 5.5:6");
    g_autoptr(json_t) swept = shell_json("ulpscope advise exp --range 5.5:6 --exhaustive --json -");
    assert_json(at(edge, "advice.0.safe_ranges.0"), "['0x1.6p+2', '0x1.70d38ep+2']");
    assert_json(at(swept, "advice.0.safe_ranges.0"), "['0x1.6p+2', '0x1.70d38ep+2']");
    /* Fast math is wrong at 1799.9999 alone, and at 164, 287 and a few more. */
    g_autoptr(json_t) wrap =
        advise("--cuda 'x-360*floorf(x/360)' --math 'fmod(x,360)' --range 1100:2000");
    assert_json(at(wrap, "advice.0.verdict"), "'unsafe'");
    g_autoptr(json_t) bucket =
        advise("--cuda 'floorf(x/41)' --math '(x-fmod(x,41))/41' --range 100:200");
    assert_json(at(bucket, "advice.0.safe_ranges.1.0"), "'0x1.480002p+7'");
    g_autoptr(json_t) pairs = advise("div --range 1:3e38");
    assert_json(at(pairs, "advice.0.safe_ranges"), "[]");
}

static void test_what_precise_fails_is_not_blamed(G_GNUC_UNUSED void **state) {
    expect_text(0, "advise --cuda 'x/(1.0f+expf(-x))' --math silu --max-ulp 4 --at=-inf",
                "is safe wherever precise is");
    g_autoptr(json_t) document =
        advise("--cuda 'x/(1.0f+expf(-x))' --math silu --tolerance torch --range -inf:-1e30");
    assert_json(at(document, "advice.0.verdict"), "'safe'");
    assert_json(at(document, "advice.0.blame"), "[]");
    assert_json(at(document, "advice.0.precise_is_beyond"), "true");
    assert_json(at(document, "advice.0.safe_ranges.0.0"), "'-0x1.fffffep+127'");
    assert_json(at(document, "advice.0.cheapest"), "null");
}

/* The logarithms of the largest float and double are 88.7228391 and 709.78271289338397. */
static void test_failing_ranges_have_their_edges(G_GNUC_UNUSED void **state) {
#define LOGISTIC                                                                                   \
    "advise --tolerance torch --cuda 'exp(x)/(1+exp(x))' --math '1/(1+exp(-x))' --samples 1e5"
    g_autofree char *printed = expect(0, LOGISTIC " --dtype f32,f64");
    assert_contains(printed, "fast math, at 88.72284:inf\n");
    assert_contains(printed, ":88.72283\n");
    assert_contains(printed, "fast math, at 709.7827128933841:inf\n");
}

/* Under fast math this is two steps of bf16 off at 1. */
static void test_narrow_types_get_one_ulp(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) document = shell_json(
        "ulpscope advise --cuda 'x * 1e-40f == 0 ? x * 1.015625f : x' --math x --dtype bf16,f32 "
        "--at 1 --json -");
    assert_json(at(document, "advice.0.verdict"), "'unsafe'");
    assert_contains(json_text(at(document, "advice.0"), "tolerance"), "plus 1 ULP");
    assert_contains(json_text(at(document, "advice.1"), "tolerance"), "plus 4 ULP");
}

static void test_nothing_is_left_unsaid(G_GNUC_UNUSED void **state) {
    g_autofree char *printed = expect(
        0, "advise --cuda '0.1 * __sinf(x) / x' --math '0.1*sin(x)/x' --at 0 --at 1 --variant cpu");
    assert_contains(printed, "warning:  this f32 code computes in FP64");
    assert_contains(printed, "no value at 1 input, such as x = 0, which gave nan");
    assert_contains(printed, "cpu, f32, was skipped");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_builds_own_fast_math),
                                       cmocka_unit_test(test_the_typical_range),
                                       cmocka_unit_test(test_ranges_are_true),
                                       cmocka_unit_test(test_what_precise_fails_is_not_blamed),
                                       cmocka_unit_test(test_failing_ranges_have_their_edges),
                                       cmocka_unit_test(test_narrow_types_get_one_ulp),
                                       cmocka_unit_test(test_nothing_is_left_unsaid),
                                       cmocka_unit_test(test_verdicts_and_blame),
                                       cmocka_unit_test(test_safe_ranges_end_at_the_flush),
                                       cmocka_unit_test(test_cheapest_choice_and_recommendation),
                                       cmocka_unit_test(test_estimate_near_the_limit_is_too_close),
                                       cmocka_unit_test(test_text),
                                       cmocka_unit_test(test_speed_up_from_a_device),
                                       cmocka_unit_test(test_no_verdict_without_grounds)};
    return RUN_TESTS(tests);
}
