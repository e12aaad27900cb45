/* The GPU backend. Each queue has a stream and pinned buffers of its own, so that copies and
 * kernels run while the host judges. A context is current per thread, so every entry sets it. */
#include "harness/backends/gpu.h"

#include "harness/compile/nvrtc.h"

typedef struct {
    CUstream stream;
    void *pinned_inputs; /* x, and after it y */
    CUdeviceptr in, out;
} GpuQueue;

static bool enter(const Kernel *kernel, GError **error) {
    const GpuKernel *gpu = kernel->state;
    return CUDA(error, cuCtxSetCurrent, gpu->context);
}

/* A driver refuses PTX from a newer toolkit, but takes its cubins within a major version. */
static bool load(Kernel *kernel, const Target *target, GError **error) {
    int count = 0;
    const char *absence = NULL;
    g_auto(CudaCode) code = {0};
    if (!driver_count_devices(&count, &absence, error))
        return false;
    if (count == 0)
        return fail(error, "%s", absence);
    if (!cuda_compile(kernel->op, kernel->variant, target->arch, true, &code, error))
        return false;
    kernel->identity = g_strdup(g_bytes_get_data(code.ptx, NULL));
    kernel->evidence = "gpu";
    kernel->measures_time = true;
    GpuKernel *gpu = kernel->state = g_new0(GpuKernel, 1);
    return CUDA(error, cuDeviceGet, &gpu->device, target->device) &&
           CUDA(error, cuDevicePrimaryCtxRetain, &gpu->context, gpu->device) &&
           enter(kernel, error) &&
           CUDA(error, cuModuleLoadData, &gpu->module, g_bytes_get_data(code.cubin, NULL)) &&
           CUDA(error, cuModuleGetFunction, &gpu->evaluate, gpu->module, "ulpscope_evaluate");
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree GpuKernel *gpu = kernel->state;
    bool clean = !gpu->module || (enter(kernel, error) && CUDA(error, cuModuleUnload, gpu->module));
    return (!gpu->context || CUDA(error, cuDevicePrimaryCtxRelease, gpu->device)) && clean;
}

static bool open_queue(Queue *queue, GError **error) {
    size_t bytes = queue->capacity * queue->kernel->op->format->size;
    size_t input_bytes = bytes * (size_t)queue->kernel->op->arity;
    GpuQueue *gpu = queue->state = g_new0(GpuQueue, 1);
    return enter(queue->kernel, error) &&
           CUDA(error, cuStreamCreate, &gpu->stream, CU_STREAM_NON_BLOCKING) &&
           CUDA(error, cuMemAllocHost, &gpu->pinned_inputs, input_bytes) &&
           CUDA(error, cuMemAllocHost, &queue->outputs, bytes) &&
           CUDA(error, cuMemAlloc, &gpu->in, input_bytes) &&
           CUDA(error, cuMemAlloc, &gpu->out, bytes);
}

static bool close_queue(Queue *queue, GError **error) {
    g_autofree GpuQueue *gpu = queue->state;
    bool clean = enter(queue->kernel, error);
    clean &= !gpu->stream || CUDA(error, cuStreamSynchronize, gpu->stream);
    clean &= !gpu->stream || CUDA(error, cuStreamDestroy, gpu->stream);
    clean &= !gpu->pinned_inputs || CUDA(error, cuMemFreeHost, gpu->pinned_inputs);
    clean &= !queue->outputs || CUDA(error, cuMemFreeHost, queue->outputs);
    clean &= !gpu->in || CUDA(error, cuMemFree, gpu->in);
    clean &= !gpu->out || CUDA(error, cuMemFree, gpu->out);
    return clean;
}

bool gpu_launch(CUfunction function, uint64_t threads, CUstream stream, KernelCall call,
                GError **error) {
    void *parameters[] = KERNEL_PARAMETERS(call);
    unsigned blocks = (unsigned)((threads + GPU_BLOCK - 1) / GPU_BLOCK);
    return CUDA(error, cuLaunchKernel, function, blocks, 1, 1, GPU_BLOCK, 1, 1, 0, stream,
                parameters, NULL);
}

static bool start(Queue *queue, GError **error) {
    const Op *op = queue->kernel->op;
    const GpuKernel *kernel = queue->kernel->state;
    const GpuQueue *gpu = queue->state;
    size_t bytes = queue->count * op->format->size;
    size_t y_offset = op->arity == 2 ? bytes : 0;
    KernelCall call = {gpu->in, gpu->in + y_offset, gpu->out, queue->count, 1, 0, op->arguments};
    memcpy(gpu->pinned_inputs, queue->inputs.x, bytes);
    memcpy((char *)gpu->pinned_inputs + y_offset, queue->inputs.y, y_offset);
    return enter(queue->kernel, error) &&
           CUDA(error, cuMemcpyHtoDAsync, gpu->in, gpu->pinned_inputs, bytes + y_offset,
                gpu->stream) &&
           CUDA(error, cuMemsetD8Async, gpu->out, queue->poison, bytes, gpu->stream) &&
           gpu_launch(kernel->evaluate, queue->count, gpu->stream, call, error) &&
           CUDA(error, cuMemcpyDtoHAsync, queue->outputs, gpu->out, bytes, gpu->stream);
}

static bool finish(Queue *queue, GError **error) {
    const GpuQueue *gpu = queue->state;
    return enter(queue->kernel, error) && CUDA(error, cuStreamSynchronize, gpu->stream);
}

const Backend gpu_backend = {load, unload, open_queue, close_queue, start, finish, gpu_measure};
