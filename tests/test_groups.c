/* Kernels of one file are compiled together, and each fares as it does alone. */
#include "harness/compile/toolkit.h"
#include "tests/support/support.h"

/* The file instantiates all templates but `scaled`, whose instances share a function. Fast math
 * changes `sine`, which also brings in a table of constants. */
static const char kernels[] =
    "#include <cassert>\n"
    "#define EACH int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] =\n"
    "template <class T> __device__ __noinline__ T step(T x) { return x == T(12.375) ? T(0) : x; }\n"
    "template <class T> __global__ void sine(int n, const T *x, T *out) { EACH sin(x[i]); }\n"
    "template <class T> __global__ void notch(int n, const T *x, T *out) {\n"
    "    assert(n > 0); EACH step(x[i]); }\n"
    "template <class T> __global__ void hosted(int n, const T *x, T *out) { EACH x[i]; }\n"
    "template <class T> void launch() { hosted<T><<<1, 1>>>(0, nullptr, nullptr); }\n"
    "template __global__ void sine<float>(int, const float *, float *);\n"
    "template __global__ void notch<double>(int, const double *, double *);\n"
    "__device__ __noinline__ float scale(float x, float p) { return x / p + 0.3f * p; }\n"
    "template <int P> __global__ void scaled(int n, const float *x, float *out) {\n"
    "    EACH scale(x[i], P); }\n"
    "__global__ void beyond(int n, const float *x, float *out) {\n"
    "    EACH x[i + n]; }\n"
    "template void launch<float>();\n"
    "namespace { __global__ void same(int n, const float *x, float *out) { EACH x[i]; } }\n"
    "__global__ void pick(int n, const float *x, float *out, int k) { EACH k ? x[i] : 0; }\n";

static const char ops[] =
    "[sine]\nsource = k.cu\nkernel = sine<float>\nargs = n,x,out\nmath = sin(x)\ndtypes = f32\n"
    "[notch]\nsource = k.cu\nkernel = notch<double>\nargs = n,x,out\nmath = x\ndtypes = f64\n"
    "[hosted]\nsource = k.cu\nkernel = hosted<float>\nargs = n,x,out\nmath = x\ndtypes = f32\n"
    "[same]\nsource = k.cu\nkernel = same\nargs = n,x,out\nmath = x\ndtypes = f32\n"
    "[pick]\nsource = k.cu\nkernel = pick\nargs = n,x,out,1\nmath = x\ndtypes = f32\n"
    "[by2]\nsource = k.cu\nkernel = scaled<2>\nargs = n,x,out\nmath = x/2 + 0.6\ndtypes = f32\n"
    "[by7]\nsource = k.cu\nkernel = scaled<7>\nargs = n,x,out\nmath = x/7 + 2.1\ndtypes = f32\n"
    "[beyond]\nsource = k.cu\nkernel = beyond\nargs = n,x,out\nmath = x\ndtypes = f32\n"
    "[typo]\nsource = k.cu\nkernel = sane\nargs = n,x,out\nmath = x\ndtypes = f32\n";

/* Makes a toolkit whose nvcc notes each time that it makes PTX. */
static int set_up(void **state) {
    if (scratch_enter(state) != 0)
        return -1;
    const Toolkit *toolkit = toolkit_open(NULL);
    if (!toolkit->nvcc)
        return 0;
    write_file("k.cu", kernels);
    write_file("k.ini", ops);
    g_autofree char *script = g_strdup_printf(
        "#!/bin/sh\ncase \"$*\" in *' -ptx '*) printf . >>\"$RUNS\";; esac\nexec '%s' \"$@\"\n",
        toolkit->nvcc);
    write_file("nvcc", script);
    g_auto(Outcome) outcome =
        shell("mkdir -p kit/bin && install nvcc kit/bin && ln -s '%s' kit/include && "
              "ln -s \"$(dirname '%s')\" kit/lib64",
              toolkit->include, toolkit->library);
    return outcome.status;
}

#define RUN "CUDA_HOME=$PWD/kit RUNS=$PWD/runs ulpscope run --ops k.ini --samples 3000 --no-timing "

/* Since the last call. */
static size_t compiler_runs(void) {
    g_auto(Outcome) outcome = shell("cat runs; : >runs");
    return strlen(outcome.out);
}

static void need_nvcc(void) {
    if (!toolkit_open(NULL)->nvcc)
        skip();
    compiler_runs();
}

/* The hash of the code is of another kind in a group. */
static void assert_rows_equal(json_t *together, json_t *alone) {
    json_object_del(together, "code");
    json_object_del(alone, "code");
    const char *name;
    json_t *value;
    json_object_foreach(alone, name, value) {
        if (!json_equal(value, json_object_get(together, name)))
            fail_msg("%s of %s %s differs", name, json_text(alone, "op"),
                     json_text(alone, "variant"));
    }
    assert_int_equal(json_object_size(together), json_object_size(alone));
}

/* For each set of flags there is the group's run, and one for the bare file. */
static void test_templates_and_others(G_GNUC_UNUSED void **state) {
    static const char *const names[] = {"sine", "hosted", "same", "notch"};
    need_nvcc();
    g_autoptr(json_t) together = shell_json(
        RUN "sine hosted same notch --dtype f32,f64 --variant precise,fast-math --json -");
    assert_int_equal(compiler_runs(), 2 * 2);
    assert_int_equal(json_array_size(at(together, "results")), 2 * G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(json_t) alone =
            shell_json(RUN "%s --dtype f32,f64 --variant precise,fast-math --json -", names[i]);
        assert_int_equal(compiler_runs(), 2);
        for (size_t j = 0; j < 2; j++)
            assert_rows_equal(json_array_get(at(together, "results"), 2 * i + j),
                              json_array_get(at(alone, "results"), j));
    }
}

static void test_instances_that_the_file_lacks(G_GNUC_UNUSED void **state) {
    need_nvcc();
    g_autoptr(json_t) together = shell_json(RUN "by2 by7 --variant precise --json -");
    g_autoptr(json_t) alone = shell_json(RUN "by7 --variant precise --json -");
    assert_rows_equal(at(together, "results.1"), at(alone, "results.0"));
}

static void test_the_code_is_the_same_in_any_group(G_GNUC_UNUSED void **state) {
    need_nvcc();
    g_autoptr(json_t) one = shell_json(RUN "same pick --variant precise --json -");
    assert_int_equal(compiler_runs(), 1);
    g_autoptr(json_t) other = shell_json(RUN "same sine --variant precise --json -");
    assert_string_equal(json_string_value(at(one, "results.0.code")),
                        json_string_value(at(other, "results.0.code")));
    assert_false(json_equal(at(one, "results.0.code"), at(one, "results.1.code")));
}

static void test_a_group_runs_on_a_gpu(G_GNUC_UNUSED void **state) {
    need_nvcc();
    g_autofree char *driver = built("tests/stand_in");
    g_autoptr(json_t) document =
        shell_json("LD_LIBRARY_PATH='%s' " RUN "same pick --variant precise --json -", driver);
    assert_int_equal(compiler_runs(), 1);
    assert_json(at(document, "results.0.misrounded"), "0");
    assert_json(at(document, "results.1.misrounded"), "0");
    assert_json(at(document, "results.1.evidence"), "'gpu'");
}

static void test_a_wrong_name_fails_only_its_op(G_GNUC_UNUSED void **state) {
    need_nvcc();
    g_auto(Outcome) alone = shell(RUN "typo --variant precise");
    g_auto(Outcome) together = shell(RUN "typo same --variant precise");
    assert_int_equal(together.status, 2);
    assert_contains(together.err, "\"sane\" is undefined");
    assert_contains(together.out, "same precise");
    assert_string_equal(together.err, alone.err);
    /* Only the wrong name is tried again: once for the group, and once by itself. */
    compiler_runs();
    g_auto(Outcome) again = shell(RUN "typo same --variant precise");
    assert_int_equal(compiler_runs(), 2);
}

static void test_messages_have_the_lines_of_the_kernel_alone(G_GNUC_UNUSED void **state) {
    need_nvcc();
    g_auto(Outcome) alone = shell(RUN "beyond --variant precise");
    g_auto(Outcome) together = shell(RUN "beyond same --variant precise");
    assert_contains(alone.err, "k.cu:15: `EACH x[i + n]; }`");
    assert_string_equal(together.err, alone.err);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_templates_and_others),
        cmocka_unit_test(test_the_code_is_the_same_in_any_group),
        cmocka_unit_test(test_instances_that_the_file_lacks),
        cmocka_unit_test(test_messages_have_the_lines_of_the_kernel_alone),
        cmocka_unit_test(test_a_group_runs_on_a_gpu),
        cmocka_unit_test(test_a_wrong_name_fails_only_its_op)};
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
