/* Users' own expressions and headers, their flags, the vector CPU variants, and `inspect`. */
#include "base/bits.h"
#include "harness/compile/nvrtc.h"
#include "tests/support/support.h"

#define RUN "ulpscope run --no-timing --json - "

static void test_every_type_and_two_arguments(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) document =
        shell_json(RUN "--cuda 'x > y ? x : y' --math 'x > y ? x : y' --name larger "
                       "--dtype f32,f64,f16,bf16,i8,u64 --variant precise,cpu --samples 1000");
    const json_t *rows = at(document, "results");
    assert_int_equal(json_array_size(rows), 12);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        assert_json(at(json_array_get(rows, i), "op"), "'larger'");
        assert_json(at(json_array_get(rows, i), "misrounded"), "0");
    }
}

static void test_math_names_a_catalog_op(G_GNUC_UNUSED void **state) {
    const char *command = RUN "--cuda 'x > 0 ? x : a * x * n' --math leaky_relu --at -8 --variant "
                              "precise --param 'int n=3'";
    g_autoptr(json_t) by_default = shell_json("%s", command);
    assert_json(at(by_default, "results.0.points.0.want"), "'-0x1.47ae14p-4'");
    g_autoptr(json_t) given = shell_json("%s --param a=0.5", command);
    assert_json(at(given, "results.0.points.0.want"), "'-0x1p+2'");
    assert_json(at(given, "results.0.points.0.got"), "'-0x1.8p+3'");
}

static void test_flags_reach_the_compiler(G_GNUC_UNUSED void **state) {
    /* (1 + 2^-12)^2 - 1 keeps its last bit only if the product is not rounded. */
    const char *command =
        RUN "--cuda 'x * x - ONE' --math 'x^2 - 1' --at 0x1.001p0 --variant precise,cpu";
    g_autoptr(json_t) fused = shell_json("%s --flags '-O3 -D ONE=1.0f'", command);
    g_autoptr(json_t) apart = shell_json("%s --flags '-DONE=1.0f' --flags --fmad=false", command);
    assert_json(at(fused, "results.0.points.0.got"), "'0x1.0008p-11'");
    assert_json(at(apart, "results.0.points.0.got"), "'0x1p-11'");
    assert_json(at(apart, "results.0.flags"), "['-DONE=1.0f', '--fmad=false']");
    assert_json(at(apart, "results.1.points.0.got"), "'0x1p-11'");
    g_autoptr(json_t) catalog =
        shell_json(RUN "square --flags --ftz=true --at 0x1p-70 --variant precise");
    assert_json(at(catalog, "results.0.points.0.fault"), "'flushed-output'");
}

static void test_native_compute(G_GNUC_UNUSED void **state) {
    /* In f16, 2048 + 1 is 2048. */
    const char *command =
        RUN "--cuda '(x + 1) + 1' --math 'x + 2' --dtype f16 --at 2048 --variant precise";
    g_autoptr(json_t) wide = shell_json("%s", command);
    g_autoptr(json_t) native = shell_json("%s --compute native", command);
    assert_json(at(wide, "results.0.points.0.got"), "'0x1.004p+11'");
    assert_json(at(native, "results.0.points.0.got"), "'0x1p+11'");
    g_autoptr(json_t) core =
        shell_json(RUN "core --dtype f16 --compute native --at 1 --variant precise");
    assert_json(at(core, "failures"), "[]");
    assert_json(at(core, "skipped"), "[]");
    assert_int_equal(json_array_size(at(core, "results")), 14);
}

static void check_headers(const char *environment, const char *compiler) {
    g_auto(Outcome) made = shell("rm -rf 'my $(lib)' && mkdir -p 'my $(lib)/more'");
    write_file("my $(lib)/more/factor.h", "#define FACTOR 2\n");
    write_file("my $(lib)/ops.cuh",
               "#pragma once\n#include <math.h>\n#include <cmath>\n#include <stdint.h>\n"
               "#include <cuda_fp16.h>\n#include <factor.h>\n"
               "template <typename T> __device__ T softplus(T x) { return std::fabs(x) * T(FACTOR) "
               "+ uint8_t(M_PI); }\n");
    write_file("my $(lib)/ops.ini", "[own]\nmath = 2*abs(x) + 3\ncuda = softplus(x)\ninclude = "
                                    "ops.cuh\nflags = -I more\narch = sm_80\n");
    const char *command = RUN "--ops 'my $(lib)/ops.ini' --at -2 --variant precise,cpu";
    g_autoptr(json_t) before = shell_json("%s %s", environment, command);
    assert_json(at(before, "results.0.points.0.got"), "'0x1.cp+2'");
    assert_json(at(before, "results.0.arch"), "'sm_80'");
    assert_string_equal(json_text(at(before, "results.0"), "compiler"), compiler);
    assert_contains(json_text(at(before, "skipped.0"), "reason"), "not host C");
    write_file("my $(lib)/more/factor.h", "#define FACTOR 4\n");
    g_autoptr(json_t) after = shell_json("%s %s", environment, command);
    assert_json(at(after, "results.0.points.0.got"), "'0x1.6p+3'");
}

static void test_headers_with_and_without_nvcc(G_GNUC_UNUSED void **state) {
    const Toolkit *toolkit = toolkit_open(NULL);
    check_headers("", toolkit->nvcc ? "nvcc" : "nvrtc");
    g_auto(Outcome) linked =
        shell("mkdir bare && ln -s '%s' bare/include && ln -s \"$(dirname '%s')\" bare/lib",
              toolkit->include, toolkit->library);
    check_headers("CUDA_HOME=$PWD/bare", "nvrtc");
    g_autoptr(json_t) kernel = shell_json(
        "CUDA_HOME=$PWD/bare " RUN "--source '" SOURCE_ROOT
        "/tests/data/kernels.cu' --kernel 'in_place<T>' --args x,n,0.5 --math x/2 --at 3");
    assert_json(at(kernel, "results.0.compiler"), "'nvrtc'");
    assert_json(at(kernel, "results.0.points.0.got"), "'0x1.8p+0'");
}

static void test_plain_header_serves_the_cpu(G_GNUC_UNUSED void **state) {
    for (int factor = 1; factor <= 2; factor++) {
        g_autofree char *header = g_strdup_printf(
            "__device__ __forceinline__ float powi(float x) { return %d * x; }\n", factor);
        write_file("plain.h", header);
        g_autoptr(json_t) document =
            shell_json(RUN "--cuda 'powi(x)' --math x --include plain.h --at 1 --variant cpu");
        assert_json(at(document, "results.0.points.0.got"), factor == 1 ? "'0x1p+0'" : "'0x1p+1'");
    }
}

#ifdef __x86_64__
/* The vector body divides by a reciprocal and a Newton step, which makes NaN of 1/inf. */
static void test_vector_body_and_scalar_tail_differ(G_GNUC_UNUSED void **state) {
#define U "0.79788456f*(x+0.044715f*x*x*x)"
    g_autoptr(json_t) document =
        shell_json(RUN "--cuda '0.5f*x/(coshf(" U ")*coshf(" U
                       "))' --math '0.5*x/cosh(0.79788456*(x+0.044715*x^3))^2' "
                       "--variant cpu-fast-math,cpu --range 1:100 --samples 10000");
    assert_non_null(fault_of(at(document, "results.0"), "spurious-nan"));
    assert_json(at(document, "results.1.variant"), "'cpu-fast-math-tail'");
    assert_null(fault_of(at(document, "results.1"), "spurious-nan"));
    assert_null(fault_of(at(document, "results.2"), "spurious-nan"));
}

static void test_sleef_runs_in_the_body_only(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) document =
        shell_json(RUN "exp --variant cpu,cpu-simd --range -80:80 --samples 100000");
    assert_json(at(document, "results.1.warnings"), "[]");
    /* SLEEF documents 1 ULP, and glibc's expf is within 0.502. */
    assert_near(json_number(at(document, "results.1"), "max_ulp"), 0.8, 0.2);
    assert_true(json_equal(at(document, "results.0.digest"), at(document, "results.2.digest")));
}
#endif

static void test_fast_math_leaves_the_judge_alone(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row =
        measure("[half]\nmath = x/2\ncuda = x/2", "cpu-fast-math", "'at': ['0x1p-126']");
    assert_json(at(row, "points.0.want"), "'0x1p-127'");
    assert_json(at(row, "points.0.fault"), "'flushed-output'");
    volatile float smallest = 0x1p-126f;
    assert_int_equal(float_bits(smallest / 2), 0x00400000);
}

static void test_inspect(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) nominal = shell("ulpscope inspect exp --variant fast-math --profile nominal");
    assert_contains(nominal.out, "ran on the nominal profile");
    g_auto(Outcome) fast = shell("ulpscope inspect sigmoid --variant fast-math --flags -lineinfo");
    assert_int_equal(fast.status, 0);
    assert_contains(fast.out, "flags        --use_fast_math -lineinfo\n");
    assert_contains(fast.out, "approximate  1 MUFU.EX2, 1 MUFU.RCP\n");
    assert_contains(fast.out, "; special 2");
    assert_contains(fast.out, "\ncuda:1: 1 / (1 + exp(-x))\n");
    assert_true(g_regex_match_simple("^ +1 +0x\\w+ +MUFU.RCP", fast.out, G_REGEX_MULTILINE, 0));
}

static void test_double_literal_is_a_warning(G_GNUC_UNUSED void **state) {
    static const char *const commands[] = {"inspect", "run --at 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(Outcome) with = shell(
            "ulpscope %s --cuda '0.1 * sinf(x)' --math 'sin(x)/10' --variant precise", commands[i]);
        g_auto(Outcome) without =
            shell("ulpscope %s --cuda '0.1f * sinf(x)' --math 'sin(x)/10' --variant precise",
                  commands[i]);
        assert_contains(with.out, "computes in FP64");
        assert_int_equal(without.status, 0);
        assert_null(strstr(without.out, "FP64"));
    }
}

static void test_bad_input_is_named(G_GNUC_UNUSED void **state) {
    write_file("empty.h", "");
    write_file("unset.h", "__device__ float f(float x) { float r; return r; }");
    write_file("returns.h",
               "__device__ float f(float x) { if (x > 0) asm volatile(\"ret;\"); return x; }");
    write_file("leaves.h",
               "__device__ float f(float x) { if (x > 0) asm volatile(\"exit;\"); return x; }");
    static const char *const cases[][2] = {
        {"--cuda 'x + exppf(x)' --math x",
         "cuda(1): error: identifier \"exppf\" is undefined\n  x + exppf(x)\n      ^"},
        {"--cuda 'x + exppf(x)' --math x --include empty.h", "x + exppf(x)"},
        {"--cuda x --cpu '__expf(x)' --math x --variant cpu", "cpu was not measured"},
        {"--cuda '__expf(x)' --math x --variant cpu",
         "nothing was measured: the code is not host C"},
        {"--cuda 'f(x)' --math x --include leaves.h", "wrote no output for x"},
        {"--cuda 'f(x)' --math x --include returns.h --variant precise", "wrote no output for x"},
        {"--cuda 'f(x)' --math x --include unset.h --variant precise", "wrote no output for x"},
        {"--cuda x --math 'x +* 1'", "math, column 4"},
        {"--cuda x", "--math is missing"},
        {"--math x", "--math goes with --cuda"},
        {"--cuda x --cuda x --math x", "given twice"},
        {"--cuda x --math x --param k=1", "has a parameter 'k'"},
        {"--cuda x --math x --include none.h", "cannot read none.h"},
        {"--cuda x --math x --compute half", "f32 or native"},
        {"--cuda x --math x --flags -arch=sm_80", "with --arch"},
        {"--cuda x --math x --flags \"-Xcompiler '\\$(touch made)'\" --include empty.h",
         "may have only letters"},
        {"--cuda x --math x --flags --no-such-flag", "--no-such-flag"},
        {"--source empty.h --math x", "needs a kernel"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = shell("ulpscope run --at 1 %s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_int_equal(outcome.status, 2);
    }
    g_autoptr(json_t) document = shell_json(
        RUN "--cuda x --math x --at 1 --include empty.h --flags \"'-DA=\\$(touch $PWD/made)'\"");
    assert_false(g_file_test("made", G_FILE_TEST_EXISTS));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_type_and_two_arguments),
                                       cmocka_unit_test(test_math_names_a_catalog_op),
                                       cmocka_unit_test(test_flags_reach_the_compiler),
                                       cmocka_unit_test(test_native_compute),
                                       cmocka_unit_test(test_headers_with_and_without_nvcc),
                                       cmocka_unit_test(test_plain_header_serves_the_cpu),
#ifdef __x86_64__
                                       cmocka_unit_test(test_vector_body_and_scalar_tail_differ),
                                       cmocka_unit_test(test_sleef_runs_in_the_body_only),
#endif
                                       cmocka_unit_test(test_fast_math_leaves_the_judge_alone),
                                       cmocka_unit_test(test_inspect),
                                       cmocka_unit_test(test_double_literal_is_a_warning),
                                       cmocka_unit_test(test_bad_input_is_named)};
    return RUN_TESTS(tests);
}
