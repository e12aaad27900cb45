/* The checks that need a GPU. `make test` also runs them against the stand-in driver.
 *
 * Usage: gpu_test [SAMPLES] */
#include "harness/backends/gpu.h"
#include "harness/catalog/catalog.h"
#include "harness/cli/environment.h"
#include "harness/worker/measure.h"
#include "tests/support/support.h"

static const char *samples = "16777216";
static const char *arch;

static json_t *run(json_t *stanza, bool gpu, bool timing, const char *selection) {
    g_autoptr(json_t) job = parse_json(
        "{'dtype': 'f32', 'variants': ['precise', 'intrinsic', 'fast-math'], 'selection': {%s},"
        "'arch': '%s', 'gpu': %s, 'timing': %s, 'threads': %d}",
        selection, arch, gpu ? "true" : "false", timing ? "true" : "false", environment_threads());
    json_object_set(job, "stanza", stanza);
    g_autoptr(GError) error = NULL;
    json_t *rows = measure_job(job, NULL, &error);
    assert_no_error(error);
    return rows;
}

/* Every row is printed before any fails, since a run on hardware may be hard to come by. */
static void test_the_gpu_gives_the_emulator_s_bits(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) catalog = catalog_load(NULL, NULL);
    g_autofree char *selection = g_strdup_printf("'samples': %s", samples);
    int broken = 0;
    for (size_t i = 0; i < json_array_size(catalog); i++) {
        g_autoptr(json_t) measured = run(json_array_get(catalog, i), true, false, selection);
        g_autoptr(json_t) emulated = run(json_array_get(catalog, i), false, false, selection);
        for (size_t j = 0; j < json_array_size(measured); j++) {
            const json_t *real = json_array_get(measured, j);
            const json_t *model = json_array_get(emulated, j);
            bool same = json_equal(at(real, "digest"), at(model, "digest"));
            print_message("%-10s %-10s %-10s %-9s max ULP %g, emulator %g\n", json_text(real, "op"),
                          json_text(real, "variant"), json_text(model, "evidence"),
                          same ? "same" : "DIFFERENT", json_number(real, "max_ulp_normal"),
                          json_number(model, "max_ulp_normal"));
            assert_string_equal(json_text(real, "evidence"), "gpu");
            broken += !same && g_str_equal(json_text(model, "evidence"), "emulated");
        }
    }
    assert_int_equal(broken, 0);
}

/* Runs a kernel on `count` of the inputs, into outputs that start as zeros. */
static void launch(const Kernel *kernel, const char *name, const float *inputs, float *outputs,
                   size_t capacity, size_t count) {
    const GpuKernel *gpu = kernel->state;
    size_t bytes = capacity * sizeof(float);
    CUfunction function = NULL;
    CUstream stream = NULL;
    void *pinned = NULL;
    CUdeviceptr in = 0;
    CUdeviceptr out = 0;
    g_autoptr(GError) error = NULL;
    bool done = CUDA(&error, cuModuleGetFunction, &function, gpu->module, name) &&
                CUDA(&error, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING) &&
                CUDA(&error, cuMemAllocHost, &pinned, bytes) &&
                CUDA(&error, cuMemAlloc, &in, bytes) && CUDA(&error, cuMemAlloc, &out, bytes) &&
                CUDA(&error, cuMemcpyHtoDAsync, in, memcpy(pinned, inputs, bytes), bytes, stream) &&
                CUDA(&error, cuMemsetD32Async, out, 0, capacity, stream) &&
                gpu_launch(function, capacity, stream,
                           (KernelCall){in, out, count, 5, 0, kernel->op->arguments}, &error) &&
                CUDA(&error, cuMemcpyDtoHAsync, pinned, out, bytes, stream) &&
                CUDA(&error, cuStreamSynchronize, stream) && memcpy(outputs, pinned, bytes) &&
                CUDA(&error, cuStreamDestroy, stream) && CUDA(&error, cuMemFreeHost, pinned) &&
                CUDA(&error, cuMemFree, in) && CUDA(&error, cuMemFree, out);
    assert_no_error(error);
    assert_true(done);
}

static void test_timed_kernels_do_the_judged_work(G_GNUC_UNUSED void **state) {
    enum { CAPACITY = 1032 };
    float inputs[CAPACITY];
    float judged[CAPACITY];
    float timed[CAPACITY];
    for (int i = 0; i < CAPACITY; i++)
        inputs[i] = (float)(i * i) * 0.37f - 500;
    g_autoptr(json_t) stanza = find_stanza("sin");
    g_autoptr(Op) op = op_new(stanza, format_find("f32", NULL), NULL, NULL);
    Kernel kernel;
    assert_true(kernel_load(&kernel, op, &variants[0], &(Target){true, 0, arch}, NULL));
    const size_t counts[] = {0, 1, 3, 4, 1024, 1027};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        launch(&kernel, "ulpscope_evaluate", inputs, judged, CAPACITY, counts[i]);
        launch(&kernel, "ulpscope_stream", inputs, timed, CAPACITY, counts[i]);
        assert_memory_equal(judged, timed, sizeof timed);
        assert_true(timed[counts[i]] == 0 && (counts[i] == 0 || timed[counts[i] - 1] != 0));
    }
    /* The compute-bound loop must keep its values where they started. */
    launch(&kernel, "ulpscope_compute", inputs, timed, CAPACITY, CAPACITY);
    assert_memory_equal(inputs, timed, sizeof timed);
    assert_true(kernel_unload(&kernel, NULL));
}

static void test_timings_are_coherent(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) stanza = find_stanza("sin");
    g_autoptr(json_t) rows = run(stanza, true, true, "'at': ['1']");
    g_autofree char *text = json_dumps(at(rows, "0.timing"), JSON_REAL_PRECISION(4));
    print_message("precise sin: %s\n", text);
    assert_true(json_real_value(at(rows, "0.timing.streaming.copy_share")) < 1.1);
    assert_true(json_real_value(at(rows, "2.timing.compute.net_ns_per_element.high")) <
                json_real_value(at(rows, "0.timing.compute.net_ns_per_element.low")));
}

int main(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) gpu = NULL;
    const char *absence = NULL;
    if (!environment_find_gpu(0, &gpu, &absence, &error)) {
        fprintf(stderr, "The GPU cannot be used: %s\n", error->message);
        return 2;
    }
    if (!gpu) {
        printf("No GPU was found (%s), so no GPU test ran.\n", absence);
        return 0;
    }
    printf("Testing on %s\n", json_text(gpu, "name"));
    g_autofree char *native =
        g_strdup_printf("sm_%.0f%.0f", json_number(gpu, "major"), json_number(gpu, "minor"));
    arch = native;
    samples = count > 1 ? arguments[1] : samples;
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_gpu_gives_the_emulator_s_bits),
                                       cmocka_unit_test(test_timed_kernels_do_the_judged_work),
                                       cmocka_unit_test(test_timings_are_coherent)};
    return RUN_TESTS(tests);
}
