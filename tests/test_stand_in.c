/* The GPU backend, against the strict stand-in for the driver. */
#include "harness/backends/driver.h"
#include "harness/compile/host.h"
#include "harness/compile/toolkit.h"
#include "tests/support/support.h"

#include <sys/wait.h>
#include <unistd.h>

static int enter(void **state) {
    g_autofree char *folder = built("tests/stand_in");
    const char *path = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *both = g_strjoin(":", folder, path, NULL);
    return g_setenv("LD_LIBRARY_PATH", both, TRUE) ? scratch_enter(state) : -1;
}

static void test_the_gpu_tests_pass(G_GNUC_UNUSED void **state) {
    g_autofree char *program = built("tests/gpu_test");
    g_auto(Outcome) outcome = shell("'%s' 5000 relu sin min threshold_chain", program);
    assert_contains(outcome.out, "Testing on Stand-in 90");
    assert_contains(outcome.err, "[  PASSED  ] 3 test(s).");
    assert_null(strstr(outcome.out, "DIFFERENT"));
    assert_int_equal(outcome.status, 0);

    g_auto(Outcome) own =
        shell("printf '[mine]\\nmath = x\\ncuda = x\\ndtypes = f32' >own.ini && '%s' 5000 own.ini",
              program);
    assert_contains(own.out, "mine ");
    assert_int_equal(own.status, 0);

    g_auto(Outcome) without = shell("STAND_IN_DEVICES=0 '%s'", program);
    assert_contains(without.out, "No GPU was found");
}

static void test_a_run_on_a_chosen_device(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) document = shell_json("STAND_IN_LOG=log ulpscope run exp --variant precise "
                                            "--device 1 --samples 300000 --threads 2 --json -");
    assert_json(at(document, "environment.backend"), "'gpu'");
    assert_json(at(document, "environment.arch"), "'sm_86'");
    assert_json(at(document, "environment.gpu.name"), "'Stand-in 86 (not a GPU)'");
    assert_json(at(document, "environment.gpu.peak_clock_khz"), "1000");
    assert_json(at(document, "results.0.instructions"), "null");
    g_autofree char *log = read_file("log");
    assert_string_equal(log, "overlap");

    /* The stand-in copies at 0.1 GB/s, and takes 100 ns for each of the op's instructions. */
    const json_t *timing = at(document, "results.0.timing");
    assert_near(json_real_value(at(timing, "streaming.copy_gb_per_second")), 0.1, 1e-6);
    assert_true(json_integer_value(at(timing, "streaming.bytes")) >= 16L * (96 << 10));
    g_autoptr(json_t) counted = measure("exp", "precise", "'at': ['1']");
    assert_near(json_number(timing, "compute.net_ns_per_element.median"),
                100 * json_number(counted, "instructions.total"), 1);

    g_auto(Outcome) report =
        shell("ulpscope run abs --at 1 --json r.json && ulpscope report r.json -o r "
              "&& cat r/index.html");
    assert_contains(report.out, "GPU, streaming from memory");
    assert_contains(report.out, "GPU, compute-bound");
}

static void test_timing_by_size_and_layout_and_of_chains(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) document =
        shell_json("ulpscope run threshold threshold_chain --at 1 --variant precise "
                   "--full-timing --json t.json >/dev/null && ulpscope report t.json -o t "
                   ">/dev/null && cat t.json");
    const json_t *fused = at(document, "results.0.timing");
    const json_t *chain = at(document, "results.1.timing");
    assert_json(at(fused, "by_size.0.elements"), "1");
    assert_int_equal(json_array_size(at(fused, "by_size")), 10);
    assert_int_equal(json_array_size(at(chain, "by_size")), 10);
    assert_true(
        json_equal(json_array_get(at(fused, "by_size"), json_array_size(at(fused, "by_size")) - 1),
                   at(fused, "streaming")));
    assert_json(at(fused, "by_layout.1.layout"), "'strided'");
    assert_json(at(fused, "by_layout.2.layout"), "'unaligned'");
    assert_json(at(chain, "compute"), "null");
    assert_true(json_number(chain, "streaming.ns_per_element.median") >
                1.4 * json_number(fused, "streaming.ns_per_element.median"));
    g_autofree char *page = read_file("t/index.html");
    assert_contains(page, "Throughput by size");
}

static void test_unwritten_outputs_are_caught(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome =
        shell("STAND_IN_SHORT=1 ulpscope run abs --variant precise,cpu --at 3 --no-timing");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "abs precise was not measured: it wrote no output");
    assert_contains(outcome.out, "abs  cpu");
}

static void test_unusable_gpus(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"STAND_IN_DEVICES=0 ulpscope run abs --backend gpu",
         "no GPU was found: the NVIDIA driver sees no device"},
        {"STAND_IN_VERSION=10020 ulpscope run abs", "the driver runs code from CUDA 10 or older"},
        {"ulpscope run abs --device 2", "there is no device 2"},
        {"ulpscope run abs --arch sm_80", "code for sm_80 cannot run on the Stand-in 90"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = shell("%s", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
    g_autoptr(json_t) document =
        shell_json("STAND_IN_DEVICES=0 ulpscope run abs --at 1 --no-timing --json -");
    assert_json(at(document, "environment.backend"), "'emulator'");
}

enum { DRIVER_WORKS = 10, DRIVER_NOT_INITIALIZED, DRIVER_BROKEN };

static int try_driver(void) {
    int count = 0;
    const char *absence = NULL;
    g_autoptr(GError) error = NULL;
    if (driver_count_devices(&count, &absence, &error))
        return count == 2 ? DRIVER_WORKS : DRIVER_BROKEN;
    bool all_fail = strstr(error->message, "cuInit failed with CUDA_ERROR_NOT_INITIALIZED") &&
                    driver.cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED;
    return all_fail ? DRIVER_NOT_INITIALIZED : DRIVER_BROKEN;
}

static int try_driver_in_a_child(void) {
    pid_t child = fork();
    if (child == 0)
        _exit(try_driver());
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* The loader reads LD_LIBRARY_PATH only as a process starts, so this is for a new copy of the test.
 */
static int fork_after(const char *what) {
    if (g_str_equal(what, "driver"))
        return try_driver() == DRIVER_WORKS ? try_driver_in_a_child() : DRIVER_BROKEN;
    g_autofree char *version = host_compiler_version(NULL);
    return version && toolkit_check_arch("sm_90", NULL) ? try_driver_in_a_child() : DRIVER_BROKEN;
}

static void test_only_the_driver_spoils_a_fork(G_GNUC_UNUSED void **state) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_auto(Outcome) spoilt = shell("'%s' driver", self);
    assert_int_equal(spoilt.status, DRIVER_NOT_INITIALIZED);
    g_auto(Outcome) sound = shell("'%s' toolkit", self);
    assert_int_equal(sound.status, DRIVER_WORKS);
}

/* Fails calls of each function in turn: all of them if they are few, else the first and some later.
 * The run has one job, and so no helper process, which would ignore a failure. */
static void test_every_return_code_is_checked(G_GNUC_UNUSED void **state) {
#define NAME(function) #function,
    const char *const functions[] = {DRIVER_FUNCTIONS(NAME)};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        g_autofree char *message =
            g_strdup_printf("%s failed with CUDA_ERROR_UNKNOWN", functions[i]);
        g_autofree char *injected = g_strdup_printf("injected a failure into %s\n", functions[i]);
        /* test_launches.c has the function that only a kernel with shared memory needs. */
        if (g_str_has_prefix(functions[i], "cuGetError") ||
            g_str_equal(functions[i], "cuFuncSetAttribute"))
            continue;
        for (int call = 1; call < 14; call += (call + 2) / 3) {
            g_auto(Outcome) outcome =
                shell("ASAN_OPTIONS=detect_leaks=0 STAND_IN_FAIL=%s:%d ulpscope run "
                      "neg --variant precise --at 1",
                      functions[i], call);
            if (call > 1 && !strstr(outcome.err, injected)) {
                assert_int_equal(outcome.status, 0);
                break;
            }
            assert_contains(outcome.err, injected);
            assert_contains(outcome.err, message);
            assert_int_equal(outcome.status, 2);
        }
    }
}

int main(int count, char **arguments) {
    if (count == 2)
        return fork_after(arguments[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_gpu_tests_pass),
        cmocka_unit_test(test_a_run_on_a_chosen_device),
        cmocka_unit_test(test_timing_by_size_and_layout_and_of_chains),
        cmocka_unit_test(test_unwritten_outputs_are_caught),
        cmocka_unit_test(test_unusable_gpus),
        cmocka_unit_test(test_only_the_driver_spoils_a_fork),
        cmocka_unit_test(test_every_return_code_is_checked)};
    return cmocka_run_group_tests(tests, enter, scratch_leave);
}
