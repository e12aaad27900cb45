/* Users' own __global__ kernels, on the emulator and through the stand-in driver. */
#include "tests/support/device.h"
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
    if (outcome.status != 0)
        return outcome.status;
    /* This puts the listings of all kernels of a file in the cache at once. */
    g_autofree char *ptx = read_file("all.ptx");
    g_autofree char *tails = read_file(SOURCE_ROOT "/tests/data/tails.cu");
    device_module_free(device_assemble(ptx, "sm_90"));
    device_module_free(device_compile(tails, "sm_90", NULL));
    return 0;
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

#define TAILS " --source '" SOURCE_ROOT "/tests/data/tails.cu' --variant precise --samples 5000 "
#define EXP TAILS "--args x,out,n --math exp --name mine --kernel "

static void test_tails_are_judged(G_GNUC_UNUSED void **state) {
    expect_text(0, "check" EXP "sound --max-ulp 2 --baseline tail.json --update", "1 passed");
    expect_text(1, "check" EXP "wrong_tail --max-ulp 2", "FAIL: beyond 2 ULP");
    expect_text(1, "check" EXP "wrong_remainder --max-ulp 2", "FAIL: beyond 2 ULP");
    expect_text(1, "check" EXP "tail_twice --max-ulp 2 --range 1:2", "FAIL: beyond 2 ULP");
    /* On this range __expf is over 7 ULP off at a few inputs, such as 7.617619. */
    expect_text(1, "check" EXP "rough_tail --max-ulp 7 --range 1:8", "FAIL: beyond 7 ULP");
    expect_text(0, "run" EXP "rough_tail --range 7:7.001", "all 2,098 inputs");
    expect_text(0,
                "run --source '" SOURCE_ROOT "/tests/data/tails.cu' --kernel rough_tail --args "
                "x,out,n --math exp --variant precise --range 7:7.1 --exhaustive",
                ">=");
    expect_text(1, "check" EXP "wrong_last --max-ulp 2", "FAIL: beyond 2 ULP");
    expect_text(1, "check" EXP "wrong_tail --baseline tail.json --identical", "FAIL: the bits");
    expect_text(1, "check" EXP "rough_tail --baseline tail.json --max-ulp 1e30 --allow subnormals",
                "FAIL: the tail is worse than the body");
    expect_text(0,
                "run --source '" SOURCE_ROOT "/tests/data/tails.cu' --kernel wrong_tail --args "
                "x,out,n --math exp --variant precise --at 3",
                "in the tail, x = 3 gave 8, want 20.085537");
    expect_text(1,
                "check" TAILS "--kernel integers --args x,out,n --math 2*x --dtype i32 --max-ulp 0",
                "FAIL: beyond 0 ULP");
}

static void test_counts_are_kept_to(G_GNUC_UNUSED void **state) {
    expect_text(2, "check" EXP "no_tail --max-ulp 2", "no output for 3 elements");
    expect_text(0, "check" EXP "no_tail --max-ulp 2 --multiple 4", "1 passed");
    expect_text(2, "check" EXP "no_tail --max-ulp 2 --multiple 2", "--multiple N");
    expect_text(2, "check" EXP "short_loop --max-ulp 2", "wrote no output");
    expect_text(2, "check" EXP "tail_replaces --max-ulp 2", "adds to some outputs");
    expect_text(2, "check" EXP "wrong_index --max-ulp 2", "depends on another element's input");
    expect_text(2, "check" EXP "reads_past_end --max-ulp 2", "out-of-bounds");
    write_file("multiple.ini",
               "[a]\nsource = " SOURCE_ROOT "/tests/data/tails.cu\nkernel = no_tail\n"
               "args = x,out,n\nmath = exp\nmultiple = 4\n");
    expect_text(0, "run --ops multiple.ini --variant precise --at 0", "x = 0 gave 1, want 1");
    g_autofree char *driver = stand_in();
    g_auto(Outcome) on_gpu = shell("%sulpscope check" EXP "reads_past_end --max-ulp 2", driver);
    assert_int_equal(on_gpu.status, 2);
    assert_contains(on_gpu.err, "out-of-bounds");
}

/* 1 / 1e-4f is 10000.0003, and the float nearest 1e-8 is 0x1.5798eep-27. */
static void test_scalars_have_their_declared_type(G_GNUC_UNUSED void **state) {
    write_file("eps.cu",
               "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n"
               "template <class E> __global__ void k(const __half *x, __half *out, E eps) {\n"
               "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
               "    out[i] = (float)x[i] / (float)eps; }\n");
    const char run[] = "ulpscope run --source eps.cu --args x,out,eps --math x/eps --dtype f16 "
                       "--variant precise --json - --at 0x1p-14 --kernel";
    g_autoptr(json_t) wide = shell_json("%s 'k<float>' --param eps=1e-8", run);
    assert_json(at(wide, "results.0.params.eps"), "'0x1.5798eep-27'");
    assert_json(at(wide, "results.0.misrounded"), "0");
    g_autoptr(json_t) tenth = shell_json("%s 'k<float>' --param eps=0.1", run);
    assert_json(at(tenth, "results.0.params.eps"), "'0x1.99999ap-4'");
    g_autoptr(json_t) other = shell_json("%s 'k<__nv_bfloat16>' --param eps=0.25", run);
    assert_json(at(other, "results.0.points.0.got"), "'0x1p-12'");
    g_autoptr(json_t) narrow = shell_json("%s 'k<__half>' --param eps=1e-8", run);
    assert_json(at(narrow, "results.0.points.0.fault"), "'spurious-inf'");
}

/* Three threads add unequal terms to each element. */
static void test_colliding_atomics(G_GNUC_UNUSED void **state) {
    write_file("sum.cu", "__global__ void k(const float *x, float *out, int n) {\n"
                         "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                         "    if (i / 4 < n)\n"
                         "        atomicAdd(out + i / 4, x[i / 4] * (i % 4)); }\n");
    g_autoptr(json_t) document =
        shell_json("ulpscope run --source sum.cu --kernel k --args x,out,n --math 6*x --at 1 "
                   "--variant precise,intrinsic --json -");
    assert_json(at(document, "results.0.points.0.got"), "'0x1.8p+2'");
    assert_json(at(document, "results.0.evidence"), "'estimated'");
    assert_json(at(document, "results.1.evidence"), "'estimated'");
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
                                       cmocka_unit_test(test_tails_are_judged),
                                       cmocka_unit_test(test_counts_are_kept_to),
                                       cmocka_unit_test(test_scalars_have_their_declared_type),
                                       cmocka_unit_test(test_colliding_atomics),
                                       cmocka_unit_test(test_mistakes_are_named)};
    return cmocka_run_group_tests(tests, compile_kernels, scratch_leave);
}
