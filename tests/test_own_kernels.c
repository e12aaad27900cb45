/* Users' own __global__ kernels, on the emulator and through the stand-in driver. */
#include "tests/support/support.h"

#define KERNELS SOURCE_ROOT "/tests/data/kernels.cu"

/* One compilation serves all tests, since a file of PTX goes the same way from there on. It ends in
 * a null byte, as NVRTC's does. */
static int compile_kernels(void **state) {
    if (scratch_enter(state) != 0)
        return -1;
    g_auto(Outcome) outcome = shell("ulpscope run --source '" KERNELS
                                    "' --kernel checked --args n,x,out --math '3*x' --at 1 "
                                    "--variant precise && { head -c -64 ulpscope/*.ptx | tr -d "
                                    "'\\0' | grep -v ulpscope_kernel; printf '\\0'; } > all.ptx");
    return outcome.status;
}

static const struct {
    const char *kernel, *options;
} sound[] = {
    {"checked", "--args n,x,out --math '3*x'"},
    {"wide", "--args x,out,n --math '3*x'"},
    {"counts_vectors", "--args x,out,n/4 --math '3*x'"},
    {"uncounted", "--args out,x --math '3*x'"},
    {"large_blocks", "--args out,x,n --block 1024 --math '3*x'"},
    {"backward", "--args out,x,ones,n --math 'diff(x^2, x)'"},
    {"backward", "--args out,x,y,n --math '2*x*y' --range 0.5:2"},
    {"sparse_backward", "--args out,x,n --math 'x > 0'"},
    {"pairs", "--args x,y,out,n/2 --math 'x*y + x' --dtype f16 --range -100:100"},
};

static char *stand_in(void) {
    g_autofree char *folder = built("tests/stand_in");
    return g_strdup_printf("LD_LIBRARY_PATH='%s' ", folder);
}

/* Each is correctly rounded, so any misplaced or lost element shows. */
static void test_kernels_of_each_shape(G_GNUC_UNUSED void **state) {
    g_autofree char *driver = stand_in();
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sound); i++) {
        g_autoptr(json_t) document = shell_json(
            "%sulpscope run --source all.ptx --kernel %s %s --samples 5001 --no-timing --json -",
            i % 2 ? driver : "", sound[i / 2].kernel, sound[i / 2].options);
        assert_json(at(document, "results.0.evidence"), i % 2 ? "'gpu'" : "'emulated'");
        assert_json(at(document, "results.0.misrounded"), "0");
        assert_json(at(document, "results.0.warnings"), "[]");
        assert_true(json_number(at(document, "results.0"), "inputs") > 5000);
        assert_contains(json_text(at(document, "skipped.0"), "reason"), "already compiled");
    }
}

static void test_namespaces_templates_and_scalars(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) strided = shell_json(
        "ulpscope run --source '" KERNELS "' --kernel library::strided --args out,a,x,n,-2 "
        "--param a=0.5 --math 'a*x - 2' --at 7 --at 0x1p-126 --variant precise,cpu --json -");
    assert_json(at(strided, "results.0.points.1.got"), "'0x1.8p+0'");
    assert_json(at(strided, "skipped.0.variant"), "'cpu'");
    g_autoptr(json_t) in_place = shell_json(
        "ulpscope run --source '" KERNELS "' --kernel 'in_place<T>' --args x,n,0.5 --math x/2 "
        "--dtype f16,f32 --samples 1000 --variant fast-math --json -");
    assert_json(at(in_place, "results.0.misrounded"), "0");
    assert_non_null(fault_of(at(in_place, "results.1"), "flushed-output"));
}

static void test_own_kernel_is_streamed(G_GNUC_UNUSED void **state) {
    g_autofree char *driver = stand_in();
    g_autoptr(json_t) document = shell_json("%sulpscope run --source all.ptx --kernel uncounted "
                                            "--args out,x --math '3*x' --at 1 --json -",
                                            driver);
    assert_true(json_number(at(document, "results.0.timing.streaming"), "gb_per_second") > 0);
    assert_json(at(document, "results.0.timing.compute"), "null");
}

static void test_missing_tail_is_a_warning(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome =
        shell("ulpscope run --source all.ptx --kernel no_tail --args x,out,n --math '3*x' --at 1");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "no output for 3 elements");
}

static void test_mistakes_are_named(G_GNUC_UNUSED void **state) {
    static const char *const cases[][3] = {
        {"one_short", "n,x,out", "wrote no output for 1 element"},
        {"one_over", "n,x,out", "out-of-bounds"},
        {"skips_nan", "n,x,out", "wrote no output for x = nan"},
        {"endless", "n,x,out", "it hung"},
        {"asserts", "n,x,out", "an assertion failed"},
        {"counts_vectors", "x,out,n", "out-of-bounds"},
        {"checked", "n,out,x", "the memory is an input"},
        {"checked", "x,n,out", "entry 1: x must be a pointer"},
        {"checked", "n,x", "args has 2 entries, and the kernel has 3"},
        {"checked", "count,x,out", "'count' is none of"},
        {"chequed", "n,x,out", "no kernel named 'chequed'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome =
            shell("ulpscope run --source all.ptx --kernel %s --args %s --math '3*x' "
                  "--samples 1000 --variant precise",
                  cases[i][0], cases[i][1]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, "precise was not measured");
        assert_contains(outcome.err, cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_kernels_of_each_shape),
                                       cmocka_unit_test(test_namespaces_templates_and_scalars),
                                       cmocka_unit_test(test_own_kernel_is_streamed),
                                       cmocka_unit_test(test_missing_tail_is_a_warning),
                                       cmocka_unit_test(test_mistakes_are_named)};
    return cmocka_run_group_tests(tests, compile_kernels, scratch_leave);
}
