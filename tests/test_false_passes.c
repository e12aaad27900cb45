/* Wrong code that a sample and a baseline alone would let through `check`. */
#include "tests/support/support.h"

#define FEW " --samples 100000 --variant precise"

static void test_undecided_nan(G_GNUC_UNUSED void **state) {
#define SINC "check --cuda 'sinf(x)/x' --range -1:1" FEW
    expect_text(1, SINC " --math 'sin(x)/x' --max-ulp 4", "x = 0 gave nan, want undecided");
    expect_text(1, SINC " --math 'sin(x)/x' --tolerance torch", "x = 0 gave nan");
    expect_text(0, SINC " --math 'sin(x)/x' --max-ulp 4 --allow undecided-nan",
                "no value at 2 inputs, such as x = 0");
    expect_text(0,
                "check --cuda 'x ? sinf(x)/x : 1' --math 'sin(x)/x' --range -1:1 --max-ulp 4" FEW,
                "such as x = 0, which gave 1");
    g_auto(Outcome) stored =
        shell("ulpscope run --cuda 'x/x' --math 'x/x' --json n.json" FEW
              " && ulpscope compare n.json n.json && ulpscope report n.json -o n");
    assert_int_equal(stored.status, 0);
    assert_contains(stored.out, "undecided-nan at 4 inputs");
    assert_contains(stored.out, "note: undecided: the formula gives no value at 4 inputs");
}

/* Each is wrong at one input, or one value of an argument. */
static void test_single_inputs(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"--cuda 'x>0.1f?2*x:x' --math 'x>0.1?2*x:x'", "x = 0.1 gave 0.1, want 0.2"},
        {"--cuda 'x>0.1f?2*x:x' --math 'x>0.1?2*x:x' --variant cpu", "FAIL"},
        {"--cuda 'x>=0.3?2*x:x' --math 'x>=0.3?2*x:x' --dtype f64", "x = 0.3 gave 0.6, want 0.3"},
        {"--cuda 'x==777.77f?0:x' --math x", "x = 777.77 gave 0"},
        {"--cuda '__float_as_int(x)==0x4abcdef1?0:x' --math x", "gave 0"},
        {"--cuda 'x*x>=17?2*x:x' --math 'x*x>=17?2*x:x'", "4.1231055"},
        {"--cuda 'y>0.1f?x:-x' --math 'y>0.1?x:-x' --range -1e9:1e9", ", 0.1 gave"},
        {"--cuda 'x==3&&y==5?0:x*y' --math 'x*y' --dtype f64 --range 0:1e9", "x, y = 3, 5 gave 0"},
        {"--cuda 'x==-7.5f&&y==0.3f?0:x*y' --math 'x*y' --range -1e9:1e9",
         "x, y = -7.5, 0.3 gave 0"},
        {"--cuda 'x==a&&y==b?0:x*y' --math 'x*y' --param a=1234 --param b=777 --range 0:1e9",
         "x, y = 1234, 777 gave 0"},
        {"--cuda 'x==2&&y==p?0:x*y' --math 'x*y' --param p=0.3 --range 0:1e9",
         "x, y = 2, 0.3 gave 0"},
        {"--cuda 'x<77.7f?x:0' --math x --range 1:77.7", "x = 77.7 gave 0"},
        {"--cuda 'x>=1000&&x<=1010?0:x' --math x --dtype i32 --waive 1000:1005", "x = 1010 gave 0"},
        {"--cuda 'x>123456?x:0' --math 'x>=123456?x:0' --dtype i32", "x = 123456 gave 0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *arguments = g_strconcat("check --max-ulp 1 ", cases[i][0], FEW, NULL);
        expect_text(1, arguments, cases[i][1]);
    }
}

/* expf's largest error is 1.930987 ULP, at -13.899; the stanza of `exp` would bring that input. */
static void test_a_budget_near_the_limit(G_GNUC_UNUSED void **state) {
#define EXPF                                                                                       \
    "check --cuda 'expf(x)' --math 'exp(x)' --range -14:-13.5 --samples 1000 --variant precise"
    expect_text(1, EXPF " --max-ulp 1.9309", "x = -13.899315 gave");
    expect_text(0, EXPF " --max-ulp 1.931", "1 passed");
}

static void test_a_large_error_hides_no_other(G_GNUC_UNUSED void **state) {
#define SIN "check --math 'sin(x)' --baseline sin.json --cuda "
#define BETTER "x>2.f&&x<2.5f?sinf(x):__sinf(x)'"
    expect_text(0, SIN "'__sinf(x)' --range -10:10 --variant precise --update", "1 passed");
    expect_text(0, SIN "'" BETTER, "better: x in 2:3.9999998");
    expect_text(0, SIN "'sinf(x)'", "1 passed");
    expect_text(1, SIN "'x>3.f&&x<3.1f?__sinf(x)*1.01f:" BETTER, "FAIL: x in 3:3.12");
    expect_text(1, SIN "'x>3.135f&&x<3.14f?__sinf(x)*1.01f:" BETTER, "has absolute errors above");
#define PAIR "check --math 'sin(x)*y' --baseline pair.json --cuda "
    expect_text(0, PAIR "'__sinf(x)*y' --range 2:4 --samples 2e5 --variant precise --update",
                "1 passed");
    expect_text(1, PAIR "'(y<2.5f?sinf(x):y<2.6f?__sinf(x)*1.00001f:__sinf(x))*y'", "FAIL");
#define WIDE "check --math 'x*y+x' --baseline wide.json --cuda "
    expect_text(
        0,
        WIDE
        "'fma(x,y,x)*(x>2&&x<4&&y>8&&y<16?1+40*0x1p-52:1)' --dtype f64 --variant precise --update",
        "1 passed");
    expect_text(1, WIDE "'fma(x,y,x)*(x>4&&x<8&&y>8&&y<16?1+10*0x1p-52:1)'", "FAIL: x in 4:");
}

static void test_changes_in_the_plane(G_GNUC_UNUSED void **state) {
#define XLOGY "check --math 'x==0?0:x*log(x/y)' --baseline plane.json --cuda "
    expect_text(0,
                XLOGY "'x*logf(x/y)' --range 0.001:1000 --samples 1e6 --variant precise --update",
                "1 passed");
    expect_text(1, XLOGY "'(y==3.3f?1.2f:1)*x*logf(x/y)'", "has errors above");
    expect_text(
        1,
        XLOGY
        "'y>100&&y<200&&x>1&&x<2?x*logf(x/y)*1.0001f:x>y?(float)(x*log((double)x/y)):x*logf(x/y)'",
        "has errors above");
    expect_text(0, XLOGY "'x>777.7f&&y<3.3f?(float)(x*log((double)x/y)):x*logf(x/y)'", "1 passed");
    expect_text(0, XLOGY "'x*logf(x/y)' --range 0:100 --update", "1 passed");
    expect_text(0, XLOGY "'x==0?0:x*logf(x/y)'", "1 passed");
}

static void test_a_changed_function(G_GNUC_UNUSED void **state) {
    static const char *const stanzas[][2] = {
        {"cuda = a*expf(x)\nmath = a*exp(x)\nparam = a=3", "1 passed"},
        {"cuda = a*expf(x)\nmath = exp(x)*a\nparam = a=3, unused=0.123\nhard = 1.2345", "1 passed"},
        {"cuda = a*expf(x)\nmath = a*exp(x)\nparam = a=2", "the function has changed"},
        {"cuda = x\nmath = x", "the function has changed"},
        {"cuda = a*expf(x)\nmath = x==0?a*1.001:a*exp(x)\nparam = a=3",
         "the function has changed"}};
    for (size_t i = 0; i < G_N_ELEMENTS(stanzas); i++) {
        g_autofree char *text = g_strconcat("[mine]\n", stanzas[i][0], NULL);
        write_file("f.ini", text);
        expect_text(i > 1,
                    i == 0 ? "check --ops f.ini --baseline f.json --range -9:9 --update" FEW
                           : "check --ops f.ini --baseline f.json",
                    stanzas[i][1]);
    }
    expect_text(0, "check --cuda x+1 --math x+2 --dtype i8 --baseline i.json --update" FEW,
                "1 passed");
    expect_text(1, "check --cuda x+1 --math x+1 --baseline i.json", "the function has changed");
}

static void test_no_option_is_dropped(G_GNUC_UNUSED void **state) {
    write_file("b.ini", "[mine]\ncuda = __expf(x)\nmath = exp(x)\nmax-ulp = 1\narch = sm_80\n"
                        "[bounded]\ncuda = expf(x)\nmath = exp(x)\nbound = 2\nmax-ulp = 0.6\n");
    expect_text(1, "check --ops b.ini mine exp --tolerance nvidia" FEW, "FAIL: beyond 1 ULP");
    expect_text(1, "check --ops b.ini mine exp --tolerance opencl" FEW, "FAIL: beyond 1 ULP");
    expect_text(1, "check --ops b.ini bounded --tolerance nvidia" FEW, "FAIL: beyond 0.6 ULP");
    expect_text(0, "run --ops b.ini mine --at 1 --variant precise", "for sm_80, on");
    expect_text(0, "run --ops b.ini --at 1 --variant precise", "for sm_80, sm_90, on");
    expect_text(2, "check --cuda '__expf(x)' --math exp --at 0 --max-ulp 1 --variant precise,cpu",
                "cpu was not measured: it was skipped");
    expect_text(0,
                "check --cuda '__expf(x)' --math exp --at 0 --variant precise,cpu --baseline "
                "s.json --update",
                "it was skipped");
    expect_text(0, "check --cuda '0.1*x' --math 0.1*x --at 1 --max-ulp 1 --variant precise",
                "warning: this f32 code computes in FP64");
    expect_text(0, "check square --at 1 --dtype f16 --dtype f64 --variant precise --max-ulp 1",
                "2 passed");
    expect_text(2, "check relu exp --dtype i8 --max-ulp 0", "exp all was not measured");
    write_file("t.ini", "[a]\ncuda = x\nmath = x\n[b]\ncuda = x\nmath = x\ndtypes = f16\n");
    expect_text(0, "check --ops t.ini --at 1 --max-ulp 0 --variant precise",
                "none of the chosen types");
    expect_text(2, "check square --max-ulp 1 --max-ulp 9", "--max-ulp is given twice");
}

/* The error is 1, and what is due is 100 or more. */
static void test_budgets_on_integers(G_GNUC_UNUSED void **state) {
#define OFF "check --cuda x+1 --math x --dtype i16 --range 100:200 --variant precise "
    expect_text(0, OFF "--rtol 0.0101", "1 passed");
    expect_text(1, OFF "--rtol 0.0099", "x = 100 gave 101, want 100");
    expect_text(0, OFF "--rtol 0.0099 --waive 100:101", "1 passed");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_changes_in_the_plane),
                                       cmocka_unit_test(test_undecided_nan),
                                       cmocka_unit_test(test_single_inputs),
                                       cmocka_unit_test(test_a_budget_near_the_limit),
                                       cmocka_unit_test(test_a_large_error_hides_no_other),
                                       cmocka_unit_test(test_a_changed_function),
                                       cmocka_unit_test(test_no_option_is_dropped),
                                       cmocka_unit_test(test_budgets_on_integers)};
    return RUN_TESTS(tests);
}
