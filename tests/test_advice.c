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
        {"--cuda '1e30f / x' --math '1e30 / x' --range 1:3e38", "'safe-in-range'", "['prec-div']"},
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

/* Flags for ptxas make any row an estimate. sqrt.approx is within 1 ULP. */
static void test_estimate_near_the_limit_is_too_close(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) near = advise("sqrt --range 1:4 --max-ulp 1 --flags -Xptxas=-O1");
    assert_json(at(near, "advice.0.verdict"), "'too-close'");
    g_autoptr(json_t) far = advise("sqrt --range 1:4 --max-ulp 2 --flags -Xptxas=-O1");
    assert_json(at(far, "advice.0.verdict"), "'safe'");
}

static void test_text(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome =
        shell("ulpscope advise --cuda 'logf(1.0f + expf(x))' --math softplus --samples 100000");
    assert_int_equal(outcome.status, 0);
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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_verdicts_and_blame),
                                       cmocka_unit_test(test_safe_ranges_end_at_the_flush),
                                       cmocka_unit_test(test_cheapest_choice_and_recommendation),
                                       cmocka_unit_test(test_estimate_near_the_limit_is_too_close),
                                       cmocka_unit_test(test_text),
                                       cmocka_unit_test(test_speed_up_from_a_device),
                                       cmocka_unit_test(test_no_verdict_without_grounds)};
    return RUN_TESTS(tests);
}
