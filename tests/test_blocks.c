/* Sound kernels whose threads work together, against models on the host. */
#include "base/bits.h"
#include "tests/support/block_model.h"
#include "tests/support/support.h"

#include <math.h>

/* The emulator cannot see that the order of these kernels' atomics makes no difference: they add
 * floats, or ptxas makes loops round a swap of them. One also changes a __device__ variable. */
static bool may_be_doubted(const char *kernel) {
    const char *const names[] = {
        "global_sums", "shared_sums", "generic_sums", "shared_atomics", "generic_atomics",
        "variables",   NULL};
    return g_strv_contains(names, kernel);
}

static bool is_close(uint32_t got, uint32_t want, double tolerance) {
    return got == want ||
           (tolerance > 0 &&
            fabs((double)bits_float(got) / (double)bits_float(want) - 1) < tolerance);
}

static bool agrees_with_model(const BlockKernel *kernel, const BlockMemory *got, GError **error) {
    g_autofree BlockMemory *want = block_memory_new();
    double tolerance = block_model_run(kernel, want);
    for (size_t row = 0; row < BLOCK_KERNEL_ROWS; row++)
        for (size_t i = 0; i < BLOCK_KERNEL_THREADS; i++)
            if (!is_close(got->outputs[row][i], want->outputs[row][i], tolerance)) {
                error_set(error, "output %zu of thread %zu is %#x, not %#x", row, i,
                          got->outputs[row][i], want->outputs[row][i]);
                return false;
            }
    return true;
}

static void check_kernel(const BlockKernel *kernel, const DeviceModule *module, GError **error) {
    g_autofree BlockMemory *memory = block_memory_new();
    const char *doubt = NULL;
    if (!block_kernel_run(kernel, module, device_run, memory, &doubt, error) ||
        !agrees_with_model(kernel, memory, error))
        return;
    if (doubt && !may_be_doubted(kernel->name))
        error_set(error, "it has the doubt: %s", doubt);
}

static int count_wrong(DeviceBuild build) {
    g_autoptr(DeviceModule) module = block_kernels_compile(build);
    int wrong = 0;
    for (const BlockKernel *kernel = block_kernels; kernel->name; kernel++) {
        g_autoptr(GError) error = NULL;
        check_kernel(kernel, module, &error);
        if (error) {
            print_error("%s, %s %s: %s\n", kernel->name, build.arch, build.flags, error->message);
            wrong++;
        }
    }
    return wrong;
}

/* ULPSCOPE_TEST_FLAGS, such as -G, replaces the default flags. */
static void test_every_architecture_gives_the_model_s_results(G_GNUC_UNUSED void **state) {
    const char *flags = g_getenv("ULPSCOPE_TEST_FLAGS");
    int wrong = 0;
    for (const char *const *arch = tested_archs; *arch; arch++)
        wrong += count_wrong((DeviceBuild){*arch, flags ? flags : "--fmad=true"});
    assert_int_equal(wrong, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_architecture_gives_the_model_s_results)};
    return RUN_TESTS(tests);
}
