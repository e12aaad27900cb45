/* What only the machine code shows: which products the assembler fuses, and what is executed. */
#include "harness/compile/toolkit.h"
#include "tests/support/support.h"

#define RUN "ulpscope run --variant precise --no-timing --json - "
#define FUSION "--source '" SOURCE_ROOT "/tests/data/fusion.cu' "

/* The PTX of each suggests another result. */
static void test_the_assembler_s_choices_count([[maybe_unused]] void **state) {
    static const char *const cases[][2] = {
        /* The product serves both sides of a branch, and is fused. */
        {"--cuda 'x>0 ? 1.7f*x-1 : expf(1.7f*x+1)' --math 'x>0 ? 1.7*x-1 : exp(1.7*x+1)' "
         "--at 0.5882353",
         "'0x1.2babacp-24'"},
        /* 10 times the float nearest 0.1 is 1 + 2^-26. */
        {FUSION "--kernel hoisted --args x,out,n,a,b --param a=0.1 --param b=10 "
                "--math 'x>0 ? x-a*b : exp(x)' --at 1",
         "'-0x1p-26'"},
        /* The square is 1070.52 / 1024, and is rounded up before 1 is taken from it. */
        {"--cuda 'x*x-T(1.0f)' --math 'x^2-1' --dtype f16 --compute native --flags --fmad=false "
         "--at 1.0224609375",
         "'0x1.78p-5'"},
        /* Both squares are rounded, and so cancel. */
        {FUSION "--kernel halves --args x,y,out,n --dtype f16 --math 'x^2-y^2' --at 1.1,1.1",
         "'0x0p+0'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) document = shell_json(RUN "%s", cases[i][0]);
        assert_json(at(document, "results.0.points.0.got"), cases[i][1]);
        assert_json(at(document, "results.0.evidence"), "'emulated'");
    }
}

static void test_the_assembler_s_flags_are_no_doubt([[maybe_unused]] void **state) {
    g_autoptr(json_t) document =
        shell_json(RUN "--cuda 'x*x-1' --math 'x^2-1' --at 0x1.001p0 --flags -Xptxas=--fmad=false");
    assert_json(at(document, "results.0.evidence"), "'emulated'");
}

static void test_the_sfu_of_sm_100_is_an_estimate([[maybe_unused]] void **state) {
    assert_non_null(toolkit_open(NULL));
    if (toolkit_version() < 1208)
        skip();
    g_autoptr(json_t) document = shell_json(RUN "exp square --at 1 --arch sm_100");
    assert_json(at(document, "results.0.evidence"), "'estimated'");
    assert_contains(json_text(at(document, "results.0"), "estimated_because"), "sm_100");
    assert_json(at(document, "results.1.evidence"), "'emulated'");
}

/* A correctly rounded division is a reciprocal, a check of range, and five multiply-adds. */
static void test_counts_are_of_machine_instructions([[maybe_unused]] void **state) {
    g_autoptr(json_t) document = shell_json(RUN "square div --range 1:2 --samples 1000");
    assert_json(at(document, "results.0.instructions.fp32"), "1.0");
    assert_json(at(document, "results.0.instructions.total"), "1.0");
    assert_json(at(document, "results.1.instructions.special"), "1.0");
    assert_json(at(document, "results.1.instructions.divide"), "1.0");
    assert_json(at(document, "results.1.instructions.fp32"), "5.0");
    assert_json(at(document, "results.1.instructions.memory"), "0.0");
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_assembler_s_choices_count),
                                       cmocka_unit_test(test_the_assembler_s_flags_are_no_doubt),
                                       cmocka_unit_test(test_the_sfu_of_sm_100_is_an_estimate),
                                       cmocka_unit_test(test_counts_are_of_machine_instructions)};
    return RUN_TESTS(tests);
}
