/* Times the streaming and compute-bound kernels of kernels/loops.cu with events. */
#include "harness/backends/gpu.h"

#include "harness/timing/timing.h"

/* Whole waves at every occupancy from 1 to 8 blocks per multiprocessor, 5 and 7 aside. */
enum { COMPUTE_BLOCKS_PER_MULTIPROCESSOR = 48 };

typedef struct {
    const Op *op;
    CUstream stream;
    CUevent started, stopped;
    CUdeviceptr in, out;
    void *pinned;
    size_t stream_bytes, compute_bytes;
    CUfunction streaming[2], compute[2]; /* the op's, then the twin's */
} Bench;

static bool start_clock(const Bench *bench, GError **error) {
    return CUDA(error, cuEventRecord, bench->started, bench->stream);
}

static bool stop_clock(const Bench *bench, double *seconds, GError **error) {
    float milliseconds = 0;
    bool stopped = CUDA(error, cuEventRecord, bench->stopped, bench->stream) &&
                   CUDA(error, cuEventSynchronize, bench->stopped) &&
                   CUDA(error, cuEventElapsedTime, &milliseconds, bench->started, bench->stopped);
    *seconds = (double)milliseconds / 1000;
    return stopped;
}

static bool launch(const Bench *bench, CUfunction function, size_t bytes, unsigned repeats,
                   GError **error) {
    KernelCall call = {bench->in, bench->out, bytes / bench->op->format->size,
                       repeats,   0,          bench->op->arguments};
    return gpu_launch(function, bytes / GPU_PACK_BYTES, bench->stream, call, error);
}

/* Copy bandwidth is the better of the twin kernel and the driver's own copy. */
static bool run_streaming(void *context, bool twin, unsigned repeats, double *seconds,
                          GError **error) {
    const Bench *bench = context;
    bool running = start_clock(bench, error);
    for (unsigned i = 0; running && i < repeats; i++)
        running = launch(bench, bench->streaming[twin], bench->stream_bytes, 1, error);
    running = running && stop_clock(bench, seconds, error);
    if (!twin)
        return running;

    double by_driver = 0;
    running = running && start_clock(bench, error);
    for (unsigned i = 0; running && i < repeats; i++)
        running = CUDA(error, cuMemcpyDtoDAsync, bench->out, bench->in, bench->stream_bytes,
                       bench->stream);
    running = running && stop_clock(bench, &by_driver, error);
    *seconds = MIN(*seconds, by_driver);
    return running;
}

static bool run_compute(void *context, bool twin, unsigned repeats, double *seconds,
                        GError **error) {
    const Bench *bench = context;
    return start_clock(bench, error) &&
           launch(bench, bench->compute[twin], bench->compute_bytes, repeats, error) &&
           stop_clock(bench, seconds, error);
}

/* Each streaming buffer is 8 times the L2, or more on a large device, where a launch over so little
 * would be short. It shrinks to a quarter of the free memory, but not below twice the L2. */
static bool choose_sizes(Bench *bench, CUdevice device, size_t tile, GError **error) {
    int l2 = 0;
    int multiprocessors = 0;
    size_t available = 0;
    size_t total = 0;
    if (!CUDA(error, cuDeviceGetAttribute, &l2, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device) ||
        !CUDA(error, cuDeviceGetAttribute, &multiprocessors,
              CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device) ||
        !CUDA(error, cuMemGetInfo, &available, &total))
        return false;
    bench->compute_bytes =
        (size_t)multiprocessors * COMPUTE_BLOCKS_PER_MULTIPROCESSOR * GPU_BLOCK * GPU_PACK_BYTES;
    size_t wanted = MAX(MAX(8 * (size_t)l2, total / 128), bench->compute_bytes) + tile - 1;
    bench->stream_bytes = MIN(wanted, available / 4) / tile * tile;
    return bench->stream_bytes >= MAX(2 * (size_t)l2, bench->compute_bytes) ||
           fail(error, "only %zu MiB of the GPU's memory is free, too little to time streaming",
                available >> 20);
}

static bool set_up(Bench *bench, const GpuKernel *gpu, const void *typical, GError **error) {
    size_t tile = TYPICAL_COUNT * bench->op->format->size;
    if (!CUDA(error, cuCtxSetCurrent, gpu->context) ||
        !choose_sizes(bench, gpu->device, tile, error) ||
        !CUDA(error, cuModuleGetFunction, &bench->streaming[0], gpu->module, "ulpscope_stream") ||
        !CUDA(error, cuModuleGetFunction, &bench->streaming[1], gpu->module,
              "ulpscope_stream_copy") ||
        !CUDA(error, cuModuleGetFunction, &bench->compute[0], gpu->module, "ulpscope_compute") ||
        !CUDA(error, cuModuleGetFunction, &bench->compute[1], gpu->module,
              "ulpscope_compute_copy") ||
        !CUDA(error, cuStreamCreate, &bench->stream, CU_STREAM_NON_BLOCKING) ||
        !CUDA(error, cuEventCreate, &bench->started, CU_EVENT_DEFAULT) ||
        !CUDA(error, cuEventCreate, &bench->stopped, CU_EVENT_DEFAULT) ||
        !CUDA(error, cuMemAllocHost, &bench->pinned, tile) ||
        !CUDA(error, cuMemAlloc, &bench->in, bench->stream_bytes) ||
        !CUDA(error, cuMemAlloc, &bench->out, bench->stream_bytes))
        return false;
    memcpy(bench->pinned, typical, tile);
    bool filling = CUDA(error, cuMemcpyHtoDAsync, bench->in, bench->pinned, tile, bench->stream);
    for (size_t filled = tile; filling && filled < bench->stream_bytes; filled *= 2)
        filling = CUDA(error, cuMemcpyDtoDAsync, bench->in + filled, bench->in,
                       MIN(filled, bench->stream_bytes - filled), bench->stream);
    return filling && CUDA(error, cuStreamSynchronize, bench->stream);
}

static bool tear_down(const Bench *bench, GError **error) {
    bool clean = !bench->stream || CUDA(error, cuStreamSynchronize, bench->stream);
    clean &= !bench->started || CUDA(error, cuEventDestroy, bench->started);
    clean &= !bench->stopped || CUDA(error, cuEventDestroy, bench->stopped);
    clean &= !bench->stream || CUDA(error, cuStreamDestroy, bench->stream);
    clean &= !bench->pinned || CUDA(error, cuMemFreeHost, bench->pinned);
    clean &= !bench->in || CUDA(error, cuMemFree, bench->in);
    clean &= !bench->out || CUDA(error, cuMemFree, bench->out);
    return clean;
}

bool gpu_measure(const Kernel *kernel, const void *typical, json_t *row, GError **error) {
    Bench bench = {.op = kernel->op};
    g_autoptr(json_t) timing = NULL;
    if (set_up(&bench, kernel->state, typical, error)) {
        /* At 5 ms a sample, a launch's few microseconds are lost in the tolerance. */
        double size = (double)kernel->op->format->size;
        Trial streaming = {run_streaming, &bench, (double)bench.stream_bytes / size,
                           0.005,         0.2,    1.5};
        Trial compute = {run_compute, &bench, (double)bench.compute_bytes / size, 0.005, 0.1, 1.5};
        timing = timing_measure(&streaming, &compute, kernel->op->format->size,
                                2 * bench.stream_bytes, error);
    }
    return tear_down(&bench, error) && timing && json_object_set(row, "timing", timing) == 0;
}
