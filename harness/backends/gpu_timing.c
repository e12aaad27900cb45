#include "harness/backends/gpu_timing.h"

#include "harness/backends/gpu_launch.h"

#include <math.h>

/* Full waves at every occupancy from 1 to 8 blocks per multiprocessor, 5 and 7 aside. */
enum { COMPUTE_BLOCKS_PER_MULTIPROCESSOR = 48 };

typedef struct {
    const Kernel *kernel;
    bool users_own; /* and so without a twin, or a compute-bound form */
    CUstream stream;
    CUevent started, stopped;
    CUdeviceptr in, out; /* `in` has stream_bytes for each input */
    void *pinned;
    size_t stream_bytes, compute_bytes;
    CUfunction stream_packs[2], strided[2], compute[2]; /* the op's, then the twin's */
} GpuBench;

static bool start_clock(const GpuBench *bench, GError **error) {
    return CUDA(error, cuEventRecord, bench->started, bench->stream);
}

static bool stop_clock(const GpuBench *bench, double *seconds, GError **error) {
    float milliseconds = 0;
    bool stopped = CUDA(error, cuEventRecord, bench->stopped, bench->stream) &&
                   CUDA(error, cuEventSynchronize, bench->stopped) &&
                   CUDA(error, cuEventElapsedTime, &milliseconds, bench->started, bench->stopped);
    *seconds = (double)milliseconds / 1000;
    return stopped;
}

static CUfunction function_for(const GpuBench *bench, Workload workload, bool twin) {
    if (workload.regime == REGIME_COMPUTE)
        return bench->compute[twin];
    return workload.layout == LAYOUT_CONTIGUOUS ? bench->stream_packs[twin] : bench->strided[twin];
}

static bool launch(const GpuBench *bench, Workload workload, bool twin, unsigned repeats,
                   GError **error) {
    const Kernel *kernel = bench->kernel;
    size_t offset = workload_offset(workload);
    KernelCall call = {.output = bench->out + offset * kernel_output_format(kernel)->size,
                       .count = workload.elements,
                       .setting = (uint32_t)workload_stride(workload),
                       .parameter_bits = kernel->problem->parameter_bits};
    for (int i = 0; i < MAX_ARITY; i++) {
        size_t buffer = i < kernel_inputs(kernel) ? (size_t)i : 0;
        call.inputs[i] = bench->in + buffer * bench->stream_bytes +
                         offset * kernel_input_format(kernel, i)->size;
    }
    uint64_t threads = workload.elements;
    if (!bench->users_own && workload.layout == LAYOUT_CONTIGUOUS)
        threads = (threads * kernel_widest_element(kernel) + GPU_PACK_BYTES - 1) / GPU_PACK_BYTES;
    if (workload.regime == REGIME_COMPUTE) {
        call.setting = repeats;
        repeats = 1;
    }
    for (unsigned i = 0; i < repeats; i++)
        if (!gpu_launch(&kernel->signature, function_for(bench, workload, twin),
                        kernel_blocks(kernel, threads), bench->stream, call, error))
            return false;
    return true;
}

static bool copy_by_driver(const GpuBench *bench, Workload workload, unsigned repeats,
                           GError **error) {
    size_t bytes = workload.elements * kernel_output_format(bench->kernel)->size;
    for (unsigned i = 0; i < repeats; i++)
        if (!CUDA(error, cuMemcpyDtoDAsync, bench->out, bench->in, bytes, bench->stream))
            return false;
    return true;
}

/* Copy bandwidth is the better of the twin kernel and the driver's own copy. */
static bool run(void *context, Workload workload, bool twin, unsigned repeats, double *seconds,
                GError **error) {
    const GpuBench *bench = context;
    *seconds = INFINITY;
    bool has_kernel = !twin || !bench->users_own;
    if (has_kernel &&
        !(start_clock(bench, error) && launch(bench, workload, twin, repeats, error) &&
          stop_clock(bench, seconds, error)))
        return false;
    if (!twin || !workload_twin_is_copy(workload))
        return true;
    double by_driver = 0;
    bool copied = start_clock(bench, error) && copy_by_driver(bench, workload, repeats, error) &&
                  stop_clock(bench, &by_driver, error);
    *seconds = MIN(*seconds, by_driver);
    return copied;
}

/* Each streaming buffer is 8 times the L2, or more on a large device, where a launch over so little
 * would be short. It shrinks to a quarter of the free memory, but not below twice the L2. */
static bool choose_sizes(GpuBench *bench, CUdevice device, size_t tile, GError **error) {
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

static bool find_twins(CUfunction twins[2], CUmodule module, const char *name, GError **error) {
    g_autofree char *copy = g_strconcat(name, "_copy", NULL);
    return CUDA(error, cuModuleGetFunction, &twins[0], module, name) &&
           CUDA(error, cuModuleGetFunction, &twins[1], module, copy);
}

static bool find_functions(GpuBench *bench, const GpuKernel *gpu, GError **error) {
    if (bench->users_own) {
        bench->stream_packs[0] = gpu->evaluate;
        return true;
    }
    return find_twins(bench->stream_packs, gpu->module, "ulpscope_stream", error) &&
           find_twins(bench->strided, gpu->module, "ulpscope_strided", error) &&
           find_twins(bench->compute, gpu->module, "ulpscope_compute", error);
}

/* Uploads one tile of an input's typical values, and doubles it until the buffer is full. */
static bool fill(const GpuBench *bench, CUdeviceptr buffer, Operands typical, int input,
                 GError **error) {
    size_t tile = TYPICAL_COUNT * kernel_input_format(bench->kernel, input)->size;
    memcpy(bench->pinned, typical.inputs[input], tile);
    if (!CUDA(error, cuMemcpyHtoDAsync, buffer, bench->pinned, tile, bench->stream))
        return false;
    for (size_t filled = tile; filled < bench->stream_bytes; filled *= 2)
        if (!CUDA(error, cuMemcpyDtoDAsync, buffer + filled, buffer,
                  MIN(filled, bench->stream_bytes - filled), bench->stream))
            return false;
    return CUDA(error, cuStreamSynchronize, bench->stream);
}

/* A kernel that works in place finds its input among the outputs. */
static bool fill_buffers(const GpuBench *bench, Operands typical, GError **error) {
    for (int i = 0; i < kernel_inputs(bench->kernel); i++)
        if (!fill(bench, bench->in + (size_t)i * bench->stream_bytes, typical, i, error))
            return false;
    return fill(bench, bench->out, typical, 0, error);
}

static bool set_up(GpuBench *bench, const GpuKernel *gpu, Operands typical, GError **error) {
    size_t tile = TYPICAL_COUNT * kernel_widest_element(bench->kernel);
    size_t inputs = (size_t)kernel_inputs(bench->kernel);
    return CUDA(error, cuCtxSetCurrent, gpu->context) &&
           choose_sizes(bench, gpu->device, tile, error) && find_functions(bench, gpu, error) &&
           CUDA(error, cuStreamCreate, &bench->stream, CU_STREAM_NON_BLOCKING) &&
           CUDA(error, cuEventCreate, &bench->started, CU_EVENT_DEFAULT) &&
           CUDA(error, cuEventCreate, &bench->stopped, CU_EVENT_DEFAULT) &&
           CUDA(error, cuMemAllocHost, &bench->pinned, tile) &&
           CUDA(error, cuMemAlloc, &bench->in, inputs * bench->stream_bytes) &&
           CUDA(error, cuMemAlloc, &bench->out, bench->stream_bytes) &&
           fill_buffers(bench, typical, error);
}

static bool tear_down(const GpuBench *bench, GError **error) {
    bool clean = !bench->stream || CUDA(error, cuStreamSynchronize, bench->stream);
    clean &= !bench->started || CUDA(error, cuEventDestroy, bench->started);
    clean &= !bench->stopped || CUDA(error, cuEventDestroy, bench->stopped);
    clean &= !bench->stream || CUDA(error, cuStreamDestroy, bench->stream);
    clean &= !bench->pinned || CUDA(error, cuMemFreeHost, bench->pinned);
    clean &= !bench->in || CUDA(error, cuMemFree, bench->in);
    clean &= !bench->out || CUDA(error, cuMemFree, bench->out);
    return clean;
}

/* At 5 ms a sample, a launch's few microseconds are lost in the tolerance. */
static bool time_on(GpuBench *bench, bool in_full, Cost *cost, GError **error) {
    const Kernel *kernel = bench->kernel;
    size_t size = kernel_widest_element(kernel);
    Timer timer = kernel_timer(kernel);
    timer.run = run;
    timer.context = bench;
    timer.stream_elements = kernel_whole_count(kernel, bench->stream_bytes / size);
    timer.compute_elements = bench->users_own ? 0 : bench->compute_bytes / size;
    timer.slice = SIZE_MAX;
    timer.sample_seconds = 0.005;
    timer.warm_up_seconds = 0.2;
    timer.limit_seconds = 1.5;
    return timing_measure(&timer, in_full, cost, error);
}

bool gpu_measure(const Kernel *kernel, Operands typical, bool in_full, Cost *cost, GError **error) {
    GpuBench bench = {.kernel = kernel, .users_own = kernel->candidate->kind == SOURCE_FILE};
    bool timed =
        set_up(&bench, kernel->state, typical, error) && time_on(&bench, in_full, cost, error);
    return tear_down(&bench, error) && timed;
}
