/* The checks that need a GPU. `make test` also runs them against the stand-in driver.
 *
 * Usage: gpu_test [SAMPLES [OP|GROUP...|FILE.ini...]]
 *        gpu_test --digests blocks|random [FIRST_SEED COUNT]
 *
 * The second form checks nothing, but prints the lines of tests/data/kernel-digests.
 *
 * Without a GPU it exits with 77, the usual status of a test that was skipped. */
#include "harness/backends/backend.h"
#include "harness/backends/gpu.h"
#include "harness/catalog/catalog.h"
#include "harness/run/environment.h"
#include "tests/support/block_kernel.h"
#include "tests/support/random_kernel.h"
#include "tests/support/support.h"

#include <math.h>

enum { EXIT_BROKEN = 2, EXIT_SKIPPED = 77 };

static const char *samples = "1048576";
static char **names = (char *[]){"all", NULL};
static const char *arch;

static json_t *run(const Stanza *stanza, bool gpu, bool timing, const char *selection) {
    g_auto(Job) job = make_job_from(stanza, "precise,intrinsic,fast-math", selection);
    job.target = (Target){.gpu = gpu, .arch = arch, .untimed = !timing};
    job.threads = environment_threads();
    return measure_rows(&job);
}

typedef struct {
    int compared; /* they claim the GPU's bits, as an estimate does not */
    int broken;   /* they claim them, and lack them */
} RowCounts;

static double max_ulp_or_nan(const json_t *row) {
    return json_member(row, "max_ulp_normal") ? json_number(row, "max_ulp_normal") : (double)NAN;
}

static void compare_with_emulator(const Stanza *stanza, const char *dtype, RowCounts *counts) {
    g_autofree char *selection = g_strdup_printf("'dtype': '%s', 'samples': %s", dtype, samples);
    g_autoptr(json_t) measured = run(stanza, true, false, selection);
    g_autoptr(json_t) emulated = run(stanza, false, false, selection);
    assert_int_equal(json_array_size(measured), json_array_size(emulated));
    for (size_t i = 0; i < json_array_size(measured); i++) {
        const json_t *real = json_array_get(measured, i);
        const json_t *model = json_array_get(emulated, i);
        bool same = json_equal(at(real, "digest"), at(model, "digest"));
        print_message("%-20s %-4s %-10s %-10s %-9s max ULP %g, emulator %g\n",
                      json_text(real, "op"), dtype, json_text(real, "variant"),
                      json_text(model, "evidence"), same ? "same" : "DIFFERENT",
                      max_ulp_or_nan(real), max_ulp_or_nan(model));
        assert_string_equal(json_text(real, "evidence"), "gpu");
        assert_true(json_number(real, "inputs") > 0 && json_text(real, "digest"));
        if (g_str_equal(json_text(model, "evidence"), "estimated"))
            continue;
        assert_string_equal(json_text(model, "evidence"), "emulated");
        counts->compared++;
        counts->broken += !same;
    }
}

/* Every row is printed before any fails, since a run on hardware may be hard to come by. */
static void test_the_gpu_gives_the_emulator_s_bits(G_GNUC_UNUSED void **state) {
    static const char *const dtypes[] = {"f32", "f64", "f16", "bf16", "i8", "u64"};
    bool files = g_str_has_suffix(names[0], ".ini");
    g_autoptr(GError) error = NULL;
    g_autoptr(Catalog) catalog = catalog_load(files ? names : NULL, NULL, &error);
    assert_no_error(error);
    g_auto(Stanzas) stanzas = {0};
    catalog_select(catalog, files ? NULL : names, NULL, &stanzas, &error);
    assert_no_error(error);
    RowCounts counts = {0};
    for (size_t type = 0; type < G_N_ELEMENTS(dtypes); type++)
        FOR_EACH (stanza, stanzas)
            if (stanza_has_type(*stanza, format_find(dtypes[type], NULL)))
                compare_with_emulator(*stanza, dtypes[type], &counts);
    if (counts.compared == 0)
        fail_msg("nothing was compared: the emulator claims the GPU's bits for no row");
    assert_int_equal(counts.broken, 0);
}

enum { BYTES = 8448 };

/* Runs a kernel on `count` elements, into outputs that start as zeros. y starts 16 bytes after x.
 */
static void launch(const Kernel *kernel, const char *name, const uint8_t *inputs, uint8_t *outputs,
                   size_t count, unsigned setting) {
    const GpuKernel *gpu = kernel->state;
    CUfunction function = NULL;
    CUstream stream = NULL;
    void *pinned = NULL;
    CUdeviceptr in = 0;
    CUdeviceptr out = 0;
    g_autoptr(GError) error = NULL;
    bool done = CUDA(&error, cuModuleGetFunction, &function, gpu->module, name) &&
                CUDA(&error, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING) &&
                CUDA(&error, cuMemAllocHost, &pinned, BYTES) &&
                CUDA(&error, cuMemAlloc, &in, BYTES) && CUDA(&error, cuMemAlloc, &out, BYTES) &&
                CUDA(&error, cuMemcpyHtoDAsync, in, memcpy(pinned, inputs, BYTES), BYTES, stream) &&
                CUDA(&error, cuMemsetD8Async, out, 0, BYTES, stream) &&
                gpu_launch(&kernel->signature, function, kernel_blocks(kernel, count + 1), stream,
                           (KernelCall){{in, in + 16},
                                        out,
                                        count,
                                        setting,
                                        .parameter_bits = kernel->problem->parameter_bits},
                           &error) &&
                CUDA(&error, cuMemcpyDtoHAsync, pinned, out, BYTES, stream) &&
                CUDA(&error, cuStreamSynchronize, stream) && memcpy(outputs, pinned, BYTES) &&
                CUDA(&error, cuStreamDestroy, stream) && CUDA(&error, cuMemFreeHost, pinned) &&
                CUDA(&error, cuMemFree, in) && CUDA(&error, cuMemFree, out);
    assert_no_error(error);
    assert_true(done);
}

static void check_lengths_and_layouts(const char *name, const char *dtype) {
    uint8_t inputs[BYTES];
    uint8_t judged[BYTES];
    uint8_t timed[BYTES];
    for (size_t i = 0; i < BYTES; i++)
        inputs[i] = (uint8_t)(0x30 + i * i % 23);
    g_autofree char *selection = g_strdup_printf("'dtype': '%s'", dtype);
    g_auto(Job) job = make_job(name, "precise", selection);
    const Format *format = problem_output_format(job.problem);
    size_t size = format->size;
    Kernel kernel;
    assert_true(kernel_load(&kernel, job.problem, &job.candidates.at[0],
                            &(Target){.gpu = true, .arch = arch}, NULL));
    const size_t counts[] = {0, 1, 3, 16, 1024, 1027};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        launch(&kernel, "ulpscope_evaluate", inputs, judged, counts[i], 1);
        assert_int_equal(format_count_equal(format, 0, judged, BYTES / size),
                         BYTES / size - counts[i]);
        launch(&kernel, "ulpscope_stream", inputs, timed, counts[i], 1);
        assert_memory_equal(judged, timed, BYTES);
        launch(&kernel, "ulpscope_strided", inputs, timed, (counts[i] + 1) / 2, 2);
        for (size_t j = 0; j < BYTES / size; j++)
            assert_int_equal(format_bits_at(format, timed, j),
                             j % 2 ? 0 : format_bits_at(format, judged, j));
    }
    /* The compute-bound loop must keep its values where they started. */
    launch(&kernel, "ulpscope_compute", inputs, timed, 1024, 5);
    assert_memory_equal(inputs, timed, 1024 * size);
    assert_true(kernel_unload(&kernel, NULL));
}

static void test_timed_kernels_do_the_judged_work(G_GNUC_UNUSED void **state) {
    check_lengths_and_layouts("sin", "f32");
    check_lengths_and_layouts("hypot", "f64");
    check_lengths_and_layouts("add", "f16");
    check_lengths_and_layouts("max", "i8");
}

static void test_timings_are_coherent(G_GNUC_UNUSED void **state) {
    g_autoptr(Stanza) stanza = find_stanza("sin");
    g_autoptr(json_t) rows = run(stanza, true, true, "'at': ['1']");
    g_autofree char *text = json_dumps(at(rows, "0.timing"), JSON_REAL_PRECISION(4));
    print_message("precise sin: %s\n", text);
    double copy_share = json_number(rows, "0.timing.streaming.copy_share");
    assert_true(copy_share > 0 && copy_share < 1.1);
    assert_true(json_number(rows, "2.timing.compute.net_ns_per_element.high") <
                json_number(rows, "0.timing.compute.net_ns_per_element.low"));
}

static void print_block_digests(DeviceBuild build) {
    g_autoptr(DeviceModule) module = block_kernels_compile(build);
    for (const BlockKernel *kernel = block_kernels; kernel->name; kernel++) {
        g_autofree BlockMemory *memory = block_memory_new();
        g_autofree char *label = block_kernel_label(kernel);
        g_autoptr(GError) error = NULL;
        if (!block_kernel_run(kernel, module, device_run_on_gpu, memory, NULL, &error))
            fail_msg("%s: %s", label, error->message);
        digest_print(build, label, block_memory_digest(memory));
    }
}

static void print_random_digests(DeviceBuild build, uint32_t first, uint32_t count) {
    enum { MODULE_KERNELS = 100 };
    for (uint32_t start = first; start < first + count; start += MODULE_KERNELS) {
        uint32_t size = MIN(MODULE_KERNELS, first + count - start);
        g_autoptr(DeviceModule) module = random_kernels_compile(build, start, size);
        for (uint32_t seed = start; seed < start + size; seed++) {
            g_autoptr(RandomKernel) kernel = random_kernel_new(seed);
            g_autoptr(GError) error = NULL;
            if (!random_kernel_run(kernel, module, device_run_on_gpu, NULL, &error))
                fail_msg("%s: %s", kernel->name, error->message);
            digest_print(build, kernel->name, random_kernel_digest(kernel));
        }
    }
}

/* The words are those after --digests. */
static int print_digests(int count, char **words) {
    bool blocks = count == 1 && g_str_equal(words[0], "blocks");
    if (!blocks && !((count == 1 || count == 3) && g_str_equal(words[0], "random"))) {
        fprintf(stderr, "Usage: gpu_test --digests blocks|random [FIRST_SEED COUNT]\n");
        return EXIT_BROKEN;
    }
    uint32_t first = count == 3 ? (uint32_t)g_ascii_strtoull(words[1], NULL, 10) : 0;
    uint32_t seeds = count == 3 ? (uint32_t)g_ascii_strtoull(words[2], NULL, 10) : RANDOM_SEEDS;
    for (const char *const *flags = recorded_flags; *flags; flags++) {
        if (blocks)
            print_block_digests((DeviceBuild){arch, *flags});
        else
            print_random_digests((DeviceBuild){arch, *flags}, first, seeds);
    }
    return 0;
}

static int check_all(int count, char **words) {
    samples = count > 0 ? words[0] : samples;
    names = count > 1 ? words + 1 : names;
    /* The tests run in a scratch folder. */
    for (char **name = names; *name && g_str_has_suffix(*name, ".ini"); name++)
        *name = g_canonicalize_filename(*name, NULL);
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_gpu_gives_the_emulator_s_bits),
                                       cmocka_unit_test(test_timed_kernels_do_the_judged_work),
                                       cmocka_unit_test(test_timings_are_coherent)};
    return RUN_TESTS(tests);
}

int main(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    g_auto(Gpu) gpu = {0};
    g_autofree char *absence = NULL;
    if (!environment_find_gpu(0, &gpu, &absence, &error)) {
        fprintf(stderr, "The GPU cannot be used: %s\n", error->message);
        return EXIT_BROKEN;
    }
    if (absence) {
        printf("No GPU was found (%s), so no GPU test ran.\n", absence);
        return EXIT_SKIPPED;
    }
    bool digests = count > 1 && g_str_equal(arguments[1], "--digests");
    fprintf(digests ? stderr : stdout, "Testing on %s\n", gpu.name);
    g_autofree char *native = g_strdup_printf("sm_%d%d", gpu.major, gpu.minor);
    arch = native;
    /* Kept throughout, the context is not made anew for each op, which takes longer than its test.
     */
    int devices = 0;
    const char *unused = NULL;
    CUdevice device = 0;
    CUcontext context = NULL;
    assert_true(driver_count_devices(&devices, &unused, NULL) &&
                CUDA(NULL, cuDeviceGet, &device, 0) &&
                CUDA(NULL, cuDevicePrimaryCtxRetain, &context, device));
    int failed =
        digests ? print_digests(count - 2, arguments + 2) : check_all(count - 1, arguments + 1);
    return CUDA(NULL, cuDevicePrimaryCtxRelease, device) ? failed : EXIT_BROKEN;
}
