#include "harness/backends/gpu.h"

#include "base/multiples.h"
#include "harness/backends/cuda_kernel.h"
#include "harness/backends/gpu_timing.h"

typedef struct {
    CUstream stream;
    void *pinned_inputs; /* one after the other */
    CUdeviceptr in, out;
} GpuQueue;

static bool enter(const Kernel *kernel, GError **error) {
    const GpuKernel *gpu = kernel->state;
    return CUDA(error, cuCtxSetCurrent, gpu->context);
}

/* A file that is already compiled may be for another GPU. */
static bool check_arch(const GpuKernel *gpu, const Kernel *kernel, GError **error) {
    int major = 0;
    int minor = 0;
    if (kernel->compiler)
        return true;
    if (!CUDA(error, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
              gpu->device) ||
        !CUDA(error, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
              gpu->device))
        return false;
    return arch_runs_on(kernel->arch, 10 * major + minor) ||
           fail(error, "%s is for %s, which this GPU of sm_%d does not run; try --backend emulator",
                kernel->candidate->source, kernel->arch.name, 10 * major + minor);
}

/* A kernel must ask before it is launched with more than 48 KiB of shared memory in all. */
static bool allow_shared(const GpuKernel *gpu, uint32_t bytes, GError **error) {
    if (bytes == 0 || CUDA(error, cuFuncSetAttribute, gpu->evaluate,
                           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)bytes))
        return true;
    g_prefix_error(error, "the GPU refuses the kernel %u bytes of dynamic shared memory: ", bytes);
    return false;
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
    if (!kernel_compile(kernel, target, &code, error))
        return false;
    kernel->evidence = EVIDENCE_GPU;
    kernel->measures_time = true;
    GpuKernel *gpu = kernel->state = g_new0(GpuKernel, 1);
    return CUDA(error, cuDeviceGet, &gpu->device, target->device) &&
           check_arch(gpu, kernel, error) &&
           CUDA(error, cuDevicePrimaryCtxRetain, &gpu->context, gpu->device) &&
           enter(kernel, error) &&
           CUDA(error, cuModuleLoadData, &gpu->module, g_bytes_get_data(code.cubin, NULL)) &&
           CUDA(error, cuModuleGetFunction, &gpu->evaluate, gpu->module, kernel->signature.entry) &&
           allow_shared(gpu, kernel->signature.shared_bytes, error);
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree GpuKernel *gpu = kernel->state;
    bool clean = !gpu->module || (enter(kernel, error) && CUDA(error, cuModuleUnload, gpu->module));
    return (!gpu->context || CUDA(error, cuDevicePrimaryCtxRelease, gpu->device)) && clean;
}

/* Where an input starts, if each has `count` elements. For the one after the last, their size. */
static size_t input_offset(const Kernel *kernel, int input, size_t count) {
    size_t offset = 0;
    for (int i = 0; i < input; i++)
        offset +=
            round_up(count * kernel_input_format(kernel, i)->size, kernel_widest_element(kernel));
    return offset;
}

static bool open_queue(Queue *queue, GError **error) {
    size_t bytes = queue->capacity * kernel_output_format(queue->kernel)->size;
    size_t input_bytes = input_offset(queue->kernel, kernel_inputs(queue->kernel), queue->capacity);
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

static bool prepare_outputs(Queue *queue, size_t bytes, GError **error) {
    const GpuQueue *gpu = queue->state;
    if (!queue->shape.initial)
        return CUDA(error, cuMemsetD8Async, gpu->out, queue->poison, bytes, gpu->stream);
    memcpy(queue->outputs, queue->shape.initial, bytes);
    return CUDA(error, cuMemcpyHtoDAsync, gpu->out, queue->outputs, bytes, gpu->stream);
}

static bool start(Queue *queue, GError **error) {
    const Kernel *kernel = queue->kernel;
    const GpuQueue *gpu = queue->state;
    size_t bytes = queue->count * kernel_output_format(kernel)->size;
    KernelCall call = {.output = gpu->out,
                       .count = queue->shape.claimed,
                       .setting = 1,
                       .parameter_bits = kernel->problem->parameter_bits};
    for (int i = 0; i < MAX_ARITY; i++)
        call.inputs[i] = gpu->in;
    for (int i = 0; i < kernel_inputs(kernel); i++) {
        size_t offset = input_offset(kernel, i, queue->count);
        call.inputs[i] += offset;
        memcpy((char *)gpu->pinned_inputs + offset, queue->operands.inputs[i],
               queue->count * kernel_input_format(kernel, i)->size);
    }
    return enter(kernel, error) &&
           CUDA(error, cuMemcpyHtoDAsync, gpu->in, gpu->pinned_inputs,
                input_offset(kernel, kernel_inputs(kernel), queue->count), gpu->stream) &&
           prepare_outputs(queue, bytes, error) &&
           gpu_launch(&kernel->signature, ((const GpuKernel *)kernel->state)->evaluate,
                      queue->shape.blocks, gpu->stream, call, error) &&
           CUDA(error, cuMemcpyDtoHAsync, queue->outputs, gpu->out, bytes, gpu->stream);
}

static bool finish(Queue *queue, GError **error) {
    const GpuQueue *gpu = queue->state;
    return enter(queue->kernel, error) && CUDA(error, cuStreamSynchronize, gpu->stream);
}

const Backend gpu_backend = {load,  unload, open_queue,  close_queue,
                             start, finish, gpu_measure, NULL};
