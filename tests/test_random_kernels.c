/* Seeded random kernels on the emulator, against what an interpreter of their PTX gave.
 * ULPSCOPE_TEST_KERNELS sets how many seeds each build takes, up to RANDOM_SEEDS. */
#include "tests/support/random_kernel.h"
#include "tests/support/support.h"

enum { QUICK_KERNELS = 30, MODULE_KERNELS = 100 };

typedef struct {
    uint32_t compared, wrong;
} Agreement;

static void compare(StoredDigests *stored, DeviceBuild build, const DeviceModule *module,
                    uint32_t seed, Agreement *agreement) {
    g_autoptr(RandomKernel) kernel = random_kernel_new(seed);
    g_autoptr(GError) error = NULL;
    const char *doubt = NULL;
    uint32_t expected = 0;
    const char *fault = NULL;
    if (!random_kernel_run(kernel, module, device_run, &doubt, &error)) {
        fault = error->message;
    } else if (digest_find(stored, build, kernel->name, &expected)) {
        agreement->compared++;
        fault = random_kernel_digest(kernel) == expected ? NULL : "the digest differs";
    }
    if (fault) {
        print_error("%s, %s %s: %s\n", kernel->name, build.arch, build.flags, fault);
        agreement->wrong++;
    }
}

static void check_build(StoredDigests *stored, DeviceBuild build) {
    const char *asked = g_getenv("ULPSCOPE_TEST_KERNELS");
    uint64_t wanted = asked ? g_ascii_strtoull(asked, NULL, 10) : QUICK_KERNELS;
    uint32_t count = (uint32_t)MIN(wanted, RANDOM_SEEDS);
    Agreement agreement = {0};
    for (uint32_t start = 0; start < count; start += MODULE_KERNELS) {
        uint32_t size = MIN(MODULE_KERNELS, count - start);
        g_autoptr(DeviceModule) module = random_kernels_compile(build, start, size);
        for (uint32_t seed = start; seed < start + size; seed++)
            compare(stored, build, module, seed, &agreement);
    }
    print_message("%s %s: %u kernels compared\n", build.arch, build.flags, agreement.compared);
    assert_int_equal(agreement.wrong, 0);
    assert_true(agreement.compared > count * 9 / 10);
}

static void test_the_ptx_agrees(G_GNUC_UNUSED void **state) {
    g_autoptr(StoredDigests) stored = digests_read("ptx-random.xz");
    if (!stored)
        skip();
    for (const char *const *arch = tested_archs; *arch; arch++)
        check_build(stored, (DeviceBuild){*arch, RANDOM_KERNEL_FLAGS});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_ptx_agrees)};
    return RUN_TESTS(tests);
}
