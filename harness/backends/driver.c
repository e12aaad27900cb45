#include "harness/backends/driver.h"

#include <dlfcn.h>

Driver driver;

bool driver_check(CUresult result, const char *function, GError **error) {
    if (result == CUDA_SUCCESS || (error && *error))
        return result == CUDA_SUCCESS;
    const char *name = NULL;
    const char *meaning = NULL;
    if (driver.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
        driver.cuGetErrorString(result, &meaning) != CUDA_SUCCESS)
        return fail(error, "%s failed with CUDA error %d", function, (int)result);
    return fail(error, "%s failed with %s: %s", function, name, meaning);
}

bool driver_count_devices(int *count, const char **absence, GError **error) {
    *count = 0;
    *absence = "no NVIDIA driver (libcuda.so.1) is installed";
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return true;
#define SYMBOL(function) LIBRARY_SYMBOL(driver, function)
    const LibrarySymbol symbols[] = {DRIVER_FUNCTIONS(SYMBOL)};
    if (!library_bind(library, symbols, G_N_ELEMENTS(symbols), error))
        return false;
    CUresult result = driver.cuInit(0);
    if (result == CUDA_ERROR_STUB_LIBRARY)
        return true;
    *absence = "the NVIDIA driver sees no device";
    return result == CUDA_ERROR_NO_DEVICE ||
           (driver_check(result, "cuInit", error) && CUDA(error, cuDeviceGetCount, count));
}

/* The driver's own number, such as 580.65.06, which the API does not give. */
static char *kernel_module_version(void) {
    g_autofree char *version = NULL;
    if (!g_file_get_contents("/sys/module/nvidia/version", &version, NULL, NULL))
        return NULL;
    return g_utf8_make_valid(g_strstrip(version), -1);
}

bool driver_describe_device(int index, Gpu *gpu, GError **error) {
    const struct {
        int *value;
        CUdevice_attribute attribute;
    } attributes[] = {
        {&gpu->major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {&gpu->minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {&gpu->multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {&gpu->l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
        {&gpu->peak_clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {&gpu->peak_memory_clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
        {&gpu->memory_bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
    };
    CUdevice device = 0;
    char name[256] = "";
    if (!CUDA(error, cuDeviceGet, &device, index) ||
        !CUDA(error, cuDeviceGetName, name, sizeof name - 1, device) ||
        !CUDA(error, cuDriverGetVersion, &gpu->driver_api))
        return false;
    gpu->device = index;
    gpu->name = g_utf8_make_valid(name, -1);
    gpu->driver = kernel_module_version();
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++)
        if (!CUDA(error, cuDeviceGetAttribute, attributes[i].value, attributes[i].attribute,
                  device))
            return false;
    return true;
}
