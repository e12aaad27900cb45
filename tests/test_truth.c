/* What is due, and what a wrong result is called, in the corners: parameters, ties and flushes. */
#include "tests/support/support.h"

static json_t *first_row(const char *arguments) {
    g_autoptr(json_t) document = shell_json("ulpscope run %s --no-timing --json -", arguments);
    return json_incref(at(document, "results.0"));
}

static void test_listed_pairs(G_GNUC_UNUSED void **state) {
    expect_text(0, "run add --at 1,2 --variant precise", "gave 3, want 3");
    g_autoptr(json_t) row =
        first_row("add --dtype f16 --variant precise --at 51.84375,0.36865234375");
    assert_json(at(row, "misrounded"), "0");
    assert_json(at(row, "inputs"), "1");
}

/* The f16 nearest 1e-4 is 0x1.a38p-14, which over 1e-8 is 10001.7, between f16's 10000 and 10008.
 */
static void test_parameters_are_not_lost(G_GNUC_UNUSED void **state) {
#define EPS                                                                                        \
    "--cuda 'x/(sqrt(y)+eps)' --math 'x/(sqrt(y)+eps)' --param eps=1e-8 --dtype f16 --at 1e-4,0"
    static const char *const cases[][3] = {
        {EPS " --variant precise", "'0x1.388p+13'", "'0x1.388p+13'"},
        {EPS " --variant cpu", "'0x1.388p+13'", "'0x1.388p+13'"},
        {EPS " --variant precise --compute native", "'inf'", "'0x1.388p+13'"},
        {"--cuda x/a --math x/a --param a=131072 --dtype f16 --at 4 --variant precise", "'0x1p-15'",
         "'0x1p-15'"},
        {"--cuda x/a --math x/a --param a=0x1p-160 --at 0x1p-140 --variant precise", "'inf'",
         "'0x1p+20'"},
        {"--cuda a --math a --param a=0.1f --dtype f64 --at 1 --variant cpu", "'0x1.99999ap-4'",
         "'0x1.99999ap-4'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) row = first_row(cases[i][0]);
        assert_json(at(row, "points.0.got"), cases[i][1]);
        assert_json(at(row, "points.0.want"), cases[i][2]);
    }
    expect_text(0, "run " EPS " --variant precise", "eps = 1e-08");
    expect_text(2, "run --cuda x+a --math x+a --param a=1e-400", "would become 0");
}

static void test_only_flushes_are_called_so(G_GNUC_UNUSED void **state) {
#define SUM "--cuda 'logf(expf(x)+expf(y))' --math 'log(exp(x)+exp(y))' --at 1e-45,16777215"
    static const char *const cases[][2] = {
        {SUM " --variant precise", "'spurious-inf'"},
        {SUM " --variant fast-math", "'spurious-inf'"},
        {"--cuda 'expf(x)-1' --math expm1 --at 1e-40 --variant precise", "'flushed-output'"},
        {"--cuda 'x*0.01f*100' --math x --at 1e-44 --variant precise", "'flushed-output'"},
        {"--cuda 'x+2' --math x+1 --at 1e-40 --variant fast-math", "null"},
        {"--cuda 'fabsf(x)<FLT_MIN?0:x' --math x --at 1e-40 --variant precise", "'flushed-input'"},
        {"log --at 1e-40 --variant fast-math", "'flushed-input'"},
        {"mul --at 1e30,1e-40 --variant fast-math", "'flushed-input'"},
        {"div --at 2e-40,1e-40 --variant fast-math", "'flushed-input'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) row = first_row(cases[i][0]);
        assert_json(at(row, "points.0.fault"), cases[i][1]);
    }
}

/* Each case is a formula, an input and the f32 that is due. */
static void assert_wants(const char *const (*cases)[3], size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_autofree char *arguments =
            g_strdup_printf("--cuda x --math '%s' --at %s --variant cpu", cases[i][0], cases[i][1]);
        g_autoptr(json_t) point = first_row(arguments);
        assert_json(at(point, "points.0.want"), cases[i][2]);
    }
}

/* The count is from exact fractions in Python. */
static void test_exact_ties_are_decided(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row =
        first_row("--cuda 'x*0.1' --math '0.1*x' --dtype f16 --compute native --variant precise");
    assert_json(at(row, "undecided"), "0");
    assert_json(at(row, "misrounded"), "19896");
    /* 1 + 2^-24 is a tie between 1 and its odd neighbour. */
    static const char *const cases[][3] = {{"x/3*3-x", "1", "'0x0p+0'"},
                                           {"x/10+0.9+2^-24", "1", "'0x1p+0'"},
                                           {"x*0.1==0.3", "3", "'0x1p+0'"},
                                           {"x*0.1<0.3", "3", "'0x0p+0'"},
                                           {"sqrt(0.01*x)*5+2^-24", "4", "'0x1p+0'"},
                                           {"(0.1*x)^2*25+2^-24", "2", "'0x1p+0'"},
                                           {"hypot(0.3*x,0.4*x)+2^-24", "2", "'0x1p+0'"},
                                           {"fmod(x,0.1)", "-1", "'-0x0p+0'"}};
    assert_wants(cases, G_N_ELEMENTS(cases));
}

/* The values are mpmath's, at 600 bits, and C's for special operands. */
static void test_irrational_remainders_are_decided(G_GNUC_UNUSED void **state) {
    static const char *const cases[][3] = {{"fmod(x,2*pi)", "1", "'0x1p+0'"},
                                           {"fmod(x,2*pi)", "-7", "'-0x1.6f0256p-1'"},
                                           {"fmod(x,-pi)", "0x1p127", "'0x1.589bfcp-1'"},
                                           {"fmod(exp(x),1)", "4.5", "'0x1.18ade2p-6'"},
                                           {"fmod(-sqrt(x),log(x))", "2", "'-0x1.c96d9ep-6'"},
                                           {"fmod(x,pi)", "-0", "'-0x0p+0'"},
                                           {"fmod(x,pi)", "inf", "'nan'"},
                                           {"fmod(pi,x)", "0", "'nan'"},
                                           {"fmod(pi,x)", "inf", "'0x1.921fb6p+1'"}};
    assert_wants(cases, G_N_ELEMENTS(cases));
    expect_text(1,
                "check --cuda 'x<6?x:12345.0f' --math 'fmod(x,2*pi)' --variant precise --range "
                "1:10 --samples 1000 --max-ulp 1",
                "FAIL: beyond 1 ULP");
}

static void test_a_nan_keeps_its_bits(G_GNUC_UNUSED void **state) {
    g_autofree char *printed = expect(1, "check --cuda 'isnan(x) && signbit(x) ? 0 : x' --math x "
                                         "--variant precise --samples 5000 --max-ulp 0");
    g_auto(GStrv) parts = g_regex_split_simple("ulpscope (run .*)", printed, 0, 0);
    assert_non_null(parts[1]);
    expect_text(0, parts[1], "x = nan gave 0, want nan");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_listed_pairs),
                                       cmocka_unit_test(test_parameters_are_not_lost),
                                       cmocka_unit_test(test_only_flushes_are_called_so),
                                       cmocka_unit_test(test_exact_ties_are_decided),
                                       cmocka_unit_test(test_irrational_remainders_are_decided),
                                       cmocka_unit_test(test_a_nan_keeps_its_bits)};
    return RUN_TESTS(tests);
}
