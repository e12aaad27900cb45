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
static json_t *kernel_module_version(void) {
    g_autofree char *version = NULL;
    return g_file_get_contents("/sys/module/nvidia/version", &version, NULL, NULL)
               ? json_from_bytes(g_strstrip(version))
               : json_null();
}

json_t *driver_describe_device(int index, GError **error) {
    static const struct {
        const char *key;
        CUdevice_attribute attribute;
    } attributes[] = {
        {"major", CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {"minor", CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {"multiprocessors", CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {"l2_bytes", CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
        {"peak_clock_khz", CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {"peak_memory_clock_khz", CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
        {"memory_bus_bits", CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
    };
    CUdevice device = 0;
    char name[256] = "";
    int version = 0;
    if (!CUDA(error, cuDeviceGet, &device, index) ||
        !CUDA(error, cuDeviceGetName, name, sizeof name - 1, device) ||
        !CUDA(error, cuDriverGetVersion, &version))
        return NULL;
    g_autoptr(json_t) description =
        json_pack("{si so so si}", "device", index, "name", json_from_bytes(name), "driver",
                  kernel_module_version(), "driver_api", version);
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        int value = 0;
        if (!CUDA(error, cuDeviceGetAttribute, &value, attributes[i].attribute, device))
            return NULL;
        json_object_set_new(description, attributes[i].key, json_integer(value));
    }
    return g_steal_pointer(&description);
}
