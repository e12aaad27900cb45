/* Files of the first method, which tests/data/first-method/README.md describes. Unchanged code
 * passes them, whatever today's method finds in it, and changed code does not. */
#include "tests/support/support.h"

#define DATA SOURCE_ROOT "/tests/data/first-method/"
#define OPS "check --ops '" DATA "ops.ini' "

static void test_unchanged_code_passes(G_GNUC_UNUSED void **state) {
    g_autofree char *budgeted = expect(0, OPS "--baseline '" DATA "budget.json' --identical");
    assert_contains(budgeted, "6 passed, 0 failed");
    assert_contains(budgeted, "renew it with --update");
    expect_text(0, OPS "--baseline '" DATA "half.json' --identical", "3 passed, 0 failed");
    expect_text(0, OPS "--baseline '" DATA "results.json' --identical", "1 passed, 0 failed");
    expect_text(0, "check --baseline '" DATA "fast.json' --identical", "1 passed, 0 failed");
    expect_text(0,
                "check --cuda 'fmodf(x,6.2831855f)' --math 'x<6?x:fmod(x,2*pi)' --baseline '" DATA
                "remainder.json'",
                "release finds: beyond 1 ULP");
}

static void test_changed_code_and_formulas_fail(G_GNUC_UNUSED void **state) {
    write_file("code.ini", "[sinc]\ncuda = __sinf(x)/x\nmath = sin(x)/x\n");
    expect_text(1, "check --ops code.ini --baseline '" DATA "results.json'", "misrounded, from");
    write_file("better.ini", "[sinc]\ncuda = sin((double)x)/x\nmath = sin(x)/x\n");
    expect_text(0, "check --ops better.ini --baseline '" DATA "results.json'", "1 passed");
    write_file("math.ini", "[sinc]\ncuda = sinf(x)/x\nmath = sin(x)/x*(1+2^-26)\n");
    expect_text(1, "check --ops math.ini --baseline '" DATA "results.json'",
                "the function has changed");
}

static void test_shards_merge(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) merged =
        shell_json("ulpscope merge '" DATA "shard-1.json' '" DATA "shard-2.json' --json -");
    g_autoptr(json_t) unsharded = json_load_file(DATA "results.json", 0, NULL);
    assert_int_equal(json_array_size(at(merged, "results")), 1);
    assert_true(json_equal(at(merged, "results"), at(unsharded, "results")));
    expect_text(0, "report '" DATA "results.json' -o report", "The report is");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_unchanged_code_passes),
                                       cmocka_unit_test(test_changed_code_and_formulas_fail),
                                       cmocka_unit_test(test_shards_merge)};
    return RUN_TESTS(tests);
}
