/* Times the streaming and compute-bound kernels of kernels/loops.cu with events. The user's own
 * kernel is only streamed. */
#include "harness/backends/gpu.h"

#include "harness/timing/timing.h"

#include <math.h>

/* Whole waves at every occupancy from 1 to 8 blocks per multiprocessor, 5 and 7 aside. */
enum { COMPUTE_BLOCKS_PER_MULTIPROCESSOR = 48 };

typedef struct {
    const Kernel *kernel;
    const Op *op;
    bool foreign;
    CUstream stream;
    CUevent started, stopped;
    CUdeviceptr in, out; /* `in` holds all of x, and then all of y */
    void *pinned;
    size_t stream_bytes, compute_bytes;
    CUfunction functions[LAYOUTS][2]; /* the op's, then the twin's */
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

static bool launch(const Bench *bench, Workload workload, bool twin, unsigned repeats,
                   GError **error) {
    const Op *op = bench->op;
    size_t size = op->format->size;
    CUdeviceptr x = bench->in + workload_offset(workload) * size;
    KernelCall call = {.x = x,
                       .y = x + (kernel_inputs(bench->kernel) - 1) * bench->stream_bytes,
                       .out = bench->out + workload_offset(workload) * size,
                       .count = workload.elements,
                       .setting = (uint32_t)workload_stride(workload),
                       .arguments = op->arguments};
    bool packed = !bench->foreign &&
                  (workload.layout == LAYOUT_CONTIGUOUS || workload.layout == LAYOUT_COMPUTE);
    uint64_t threads = packed ? (workload.elements * size + GPU_PACK_BYTES - 1) / GPU_PACK_BYTES
                              : workload.elements;
    if (workload.layout == LAYOUT_COMPUTE) {
        call.setting = repeats;
        repeats = 1;
    }
    bool running = true;
    for (unsigned i = 0; running && i < repeats; i++)
        running = gpu_launch(&bench->kernel->signature, bench->functions[workload.layout][twin],
                             kernel_blocks(bench->kernel, threads), bench->stream, call, error);
    return running;
}

/* Copy bandwidth is the better of the twin kernel and the driver's own copy. */
static bool run(void *context, Workload workload, bool twin, unsigned repeats, double *seconds,
                GError **error) {
    const Bench *bench = context;
    *seconds = INFINITY;
    bool running = (twin && bench->foreign) ||
                   (start_clock(bench, error) && launch(bench, workload, twin, repeats, error) &&
                    stop_clock(bench, seconds, error));
    if (!twin || workload.layout != LAYOUT_CONTIGUOUS)
        return running;

    double by_driver = 0;
    running = running && start_clock(bench, error);
    for (unsigned i = 0; running && i < repeats; i++)
        running = CUDA(error, cuMemcpyDtoDAsync, bench->out, bench->in,
                       workload.elements * bench->op->format->size, bench->stream);
    running = running && stop_clock(bench, &by_driver, error);
    *seconds = MIN(*seconds, by_driver);
    return running;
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
    bench->compute_bytes = (size_t)multiprocessors * COMPUTE_BLOCKS_PER_MULTIPROCESSOR *
                           DEFAULT_BLOCK * GPU_PACK_BYTES;
    size_t wanted = MAX(MAX(8 * (size_t)l2, total / 128), bench->compute_bytes) + tile - 1;
    bench->stream_bytes = MIN(wanted, available / 4) / tile * tile;
    return bench->stream_bytes >= MAX(2 * (size_t)l2, bench->compute_bytes) ||
           fail(error, "only %zu MiB of the GPU's memory is free, too little to time streaming",
                available >> 20);
}

static bool find_functions(Bench *bench, const GpuKernel *gpu, GError **error) {
    static const char *const names[LAYOUTS] = {[LAYOUT_CONTIGUOUS] = "stream",
                                               [LAYOUT_STRIDED] = "strided",
                                               [LAYOUT_UNALIGNED] = "strided",
                                               [LAYOUT_COMPUTE] = "compute"};
    bench->functions[LAYOUT_CONTIGUOUS][0] = gpu->evaluate;
    for (int i = 0; !bench->foreign && i < 2 * LAYOUTS; i++) {
        g_autofree char *name = g_strconcat("ulpscope_", names[i / 2], i % 2 ? "_copy" : "", NULL);
        if (!CUDA(error, cuModuleGetFunction, &bench->functions[i / 2][i % 2], gpu->module, name))
            return false;
    }
    return true;
}

/* Uploads one tile, and doubles it until the buffer is full. */
static bool fill(const Bench *bench, CUdeviceptr buffer, const void *values, size_t tile,
                 GError **error) {
    memcpy(bench->pinned, values, tile);
    bool filling = CUDA(error, cuMemcpyHtoDAsync, buffer, bench->pinned, tile, bench->stream);
    for (size_t filled = tile; filling && filled < bench->stream_bytes; filled *= 2)
        filling = CUDA(error, cuMemcpyDtoDAsync, buffer + filled, buffer,
                       MIN(filled, bench->stream_bytes - filled), bench->stream);
    return filling && CUDA(error, cuStreamSynchronize, bench->stream);
}

static bool set_up(Bench *bench, const GpuKernel *gpu, Operands typical, GError **error) {
    size_t tile = TYPICAL_COUNT * bench->op->format->size;
    size_t arity = kernel_inputs(bench->kernel);
    return CUDA(error, cuCtxSetCurrent, gpu->context) &&
           choose_sizes(bench, gpu->device, tile, error) && find_functions(bench, gpu, error) &&
           CUDA(error, cuStreamCreate, &bench->stream, CU_STREAM_NON_BLOCKING) &&
           CUDA(error, cuEventCreate, &bench->started, CU_EVENT_DEFAULT) &&
           CUDA(error, cuEventCreate, &bench->stopped, CU_EVENT_DEFAULT) &&
           CUDA(error, cuMemAllocHost, &bench->pinned, tile) &&
           CUDA(error, cuMemAlloc, &bench->in, arity * bench->stream_bytes) &&
           CUDA(error, cuMemAlloc, &bench->out, bench->stream_bytes) &&
           fill(bench, bench->in, typical.x, tile, error) &&
           fill(bench, bench->out, typical.x, tile, error) &&
           (arity == 1 || fill(bench, bench->in + bench->stream_bytes, typical.y, tile, error));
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

bool gpu_measure(const Kernel *kernel, Operands typical, bool in_full, json_t *row,
                 GError **error) {
    Bench bench = {.kernel = kernel, .op = kernel->op, .foreign = kernel->signature.count > 0};
    g_autoptr(json_t) timing = NULL;
    if (set_up(&bench, kernel->state, typical, error)) {
        /* At 5 ms a sample, a launch's few microseconds are lost in the tolerance. */
        size_t size = kernel->op->format->size;
        Timer timer = {.run = run,
                       .context = &bench,
                       .progress = kernel->progress,
                       .element_size = size,
                       .arity = (int)kernel_inputs(kernel),
                       .stream_elements =
                           bench.stream_bytes / size / kernel->per_block * kernel->per_block,
                       .compute_elements = bench.foreign ? 0 : bench.compute_bytes / size,
                       .slice = SIZE_MAX,
                       .sample_seconds = 0.005,
                       .warm_up_seconds = 0.2,
                       .limit_seconds = 1.5};
        timing = timing_measure(&timer, in_full, error);
    }
    return tear_down(&bench, error) && timing && json_object_set(row, "timing", timing) == 0;
}
