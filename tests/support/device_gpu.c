/* The part of device.h that goes through the CUDA driver. */
#include "harness/backends/driver.h"
#include "tests/support/device.h"

typedef struct {
    const Launch *launch;
    const Image *image;
    CUmodule module;
    CUfunction function;
    CUstream stream;
    CUdeviceptr *memory; /* for each buffer */
    void **pinned;
    void **parameters;
} GpuRun;

static CUdevice gpu;

static void release_gpu() {
    driver.cuDevicePrimaryCtxRelease(gpu);
}

/* A context takes a good part of a second to make, so the first is kept. */
static bool enter_gpu(GError **error) {
    static CUcontext context;
    if (!context) {
        int count = 0;
        const char *absence = NULL;
        if (!driver_count_devices(&count, &absence, error))
            return false;
        if (count == 0)
            return fail(error, "there is no GPU: %s", absence);
        if (!CUDA(error, cuDeviceGet, &gpu, 0) ||
            !CUDA(error, cuDevicePrimaryCtxRetain, &context, gpu))
            return false;
        atexit(release_gpu);
    }
    return CUDA(error, cuCtxSetCurrent, context);
}

/* The driver takes no empty buffer. */
static bool allocate(GpuRun *run, GError **error) {
    for (size_t i = 0; i < run->launch->buffer_count; i++) {
        size_t size = MAX(run->launch->buffers[i].size, 1);
        if (!CUDA(error, cuMemAlloc, &run->memory[i], size) ||
            !CUDA(error, cuMemAllocHost, &run->pinned[i], size))
            return false;
    }
    return true;
}

/* Where one buffer ends and the next starts, the address is the next one's. */
static uint64_t translate(const GpuRun *run, uint64_t word) {
    uint64_t translated = word;
    for (size_t i = 0; i < run->launch->buffer_count; i++) {
        const Buffer *buffer = &run->launch->buffers[i];
        uint64_t offset = word - buffer->address;
        if (offset < buffer->size)
            return run->memory[i] + offset;
        if (offset == buffer->size)
            translated = run->memory[i] + offset;
    }
    return translated;
}

static void copy_parameters(GpuRun *run) {
    for (size_t i = 0; i < run->image->parameters.count; i++) {
        size_t size = run->image->parameters.at[i].size;
        uint64_t *words = run->parameters[i] = g_memdup2(run->launch->parameters[i], size);
        for (size_t j = 0; j < size / sizeof *words; j++)
            words[j] = translate(run, words[j]);
    }
}

static char *host_data(const Buffer *buffer, size_t repeat) {
    return (char *)buffer->data + repeat * buffer->size;
}

static bool copy_in(const GpuRun *run, size_t repeat, GError **error) {
    for (size_t i = 0; i < run->launch->buffer_count; i++) {
        const Buffer *buffer = &run->launch->buffers[i];
        if (buffer->size == 0)
            continue;
        memcpy(run->pinned[i], host_data(buffer, repeat), buffer->size);
        if (!CUDA(error, cuMemcpyHtoDAsync, run->memory[i], run->pinned[i], buffer->size,
                  run->stream))
            return false;
    }
    return true;
}

static bool copy_out(const GpuRun *run, size_t repeat, GError **error) {
    for (size_t i = 0; i < run->launch->buffer_count; i++) {
        const Buffer *buffer = &run->launch->buffers[i];
        if (buffer->size == 0 || !buffer->writable)
            continue;
        if (!CUDA(error, cuMemcpyDtoHAsync, run->pinned[i], run->memory[i], buffer->size,
                  run->stream) ||
            !CUDA(error, cuStreamSynchronize, run->stream))
            return false;
        memcpy(host_data(buffer, repeat), run->pinned[i], buffer->size);
    }
    return true;
}

static bool launch_all(const GpuRun *run, GError **error) {
    const Launch *launch = run->launch;
    const uint32_t *grid = launch->grid;
    const uint32_t *block = launch->block;
    if (launch->shared_bytes > 0 &&
        !CUDA(error, cuFuncSetAttribute, run->function,
              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)launch->shared_bytes))
        return false;
    for (size_t repeat = 0; repeat <= launch->repeats; repeat++) {
        if (!copy_in(run, repeat, error) ||
            !CUDA(error, cuLaunchKernel, run->function, grid[0], MAX(grid[1], 1), MAX(grid[2], 1),
                  block[0], MAX(block[1], 1), MAX(block[2], 1), launch->shared_bytes, run->stream,
                  run->parameters, NULL) ||
            !CUDA(error, cuStreamSynchronize, run->stream) || !copy_out(run, repeat, error))
            return false;
    }
    return true;
}

static void gpu_run_clear(GpuRun *run) {
    if (run->stream) {
        driver.cuStreamSynchronize(run->stream);
        driver.cuStreamDestroy(run->stream);
    }
    for (size_t i = 0; i < run->launch->buffer_count; i++) {
        if (run->memory[i])
            driver.cuMemFree(run->memory[i]);
        if (run->pinned[i])
            driver.cuMemFreeHost(run->pinned[i]);
    }
    if (run->module)
        driver.cuModuleUnload(run->module);
    for (size_t i = 0; i < run->image->parameters.count; i++)
        g_free(run->parameters[i]);
    g_free(run->memory);
    g_free((void *)run->pinned);
    g_free((void *)run->parameters);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GpuRun, gpu_run_clear)

/* The module is loaded anew, so that its variables start as they do on the emulator. */
bool device_run_on_gpu(const DeviceModule *module, const char *kernel, const Launch *launch,
                       const char **doubt, GError **error) {
    if (doubt)
        *doubt = NULL;
    if (!enter_gpu(error))
        return false;
    const Image *image = device_image(module, kernel);
    g_auto(GpuRun) run = {.launch = launch,
                          .image = image,
                          .memory = g_new0(CUdeviceptr, launch->buffer_count),
                          .pinned = g_new0(void *, launch->buffer_count),
                          .parameters = g_new0(void *, image->parameters.count)};
    if (!CUDA(error, cuModuleLoadData, &run.module, g_bytes_get_data(device_cubin(module), NULL)) ||
        !CUDA(error, cuModuleGetFunction, &run.function, run.module, kernel) ||
        !CUDA(error, cuStreamCreate, &run.stream, CU_STREAM_NON_BLOCKING) || !allocate(&run, error))
        return false;
    copy_parameters(&run);
    return launch_all(&run, error);
}
