/* The stand-in's streams and events, and the work that waits in them. */
#include "tests/stand_in/stand_in.h"

struct CUevent_st {
    CUstream stream; /* null until it is recorded */
    bool complete;
    double seconds;
};

/* One of: an event, a launch, a copy, or a fill. */
typedef struct {
    CUevent event;
    CUfunction function;
    Launch launch; /* it owns its parameters, which end with NULL */
    const Buffer *target, *source;
    void *to;
    const void *from;
    size_t size;
    unsigned char byte;
} Work;

struct CUstream_st {
    GArray *pending;
    double seconds;
    GThread *thread;
};

static CUresult enqueue(CUstream stream, Work work) {
    REQUIRE(is_live(STREAM, stream));
    g_array_append_val(stream->pending, work);
    stream->thread = g_thread_self();
    return CUDA_SUCCESS;
}

bool is_in_use(const Buffer *memory) {
    for (guint i = 0; i < objects(STREAM)->len; i++) {
        const GArray *pending = ((CUstream)objects(STREAM)->pdata[i])->pending;
        for (guint j = 0; j < pending->len; j++)
            if (g_array_index(pending, Work, j).target == memory ||
                g_array_index(pending, Work, j).source == memory)
                return true;
    }
    return false;
}

/* Where the kernel is one of kernels/loops.cu. */
static uint64_t *count_of(const Work *work) {
    return work->launch.parameters[2];
}

/* Changes the result for one input of 32 bits. */
static void spoil(const Work *work, uint32_t input) {
    for (size_t i = 0; i < *count_of(work); i++)
        if (((const uint32_t *)work->source->data)[i] == input)
            ((uint32_t *)work->target->data)[i] ^= 4;
}

static double launch(Work *work) {
    g_autoptr(GArray) buffers = g_array_new(FALSE, FALSE, sizeof(Buffer));
    for (guint i = 0; i < objects(DEVICE_MEMORY)->len; i++)
        g_array_append_vals(buffers, objects(DEVICE_MEMORY)->pdata[i], 1);
    if (setting("STAND_IN_SHORT", 0))
        *count_of(work) -= (uint64_t)setting("STAND_IN_SHORT", 0);
    size_t count = image_instruction_count(work->function->image);
    g_autofree Executions *executions = g_new0(Executions, count);
    Launch launch = work->launch;
    launch.buffers = (Buffer *)buffers->data;
    launch.buffer_count = buffers->len;
    launch.executions = executions;
    g_autoptr(GError) error = NULL;
    if (!machine_launch(work->function->machine, &launch, NULL, &error))
        misuse("a kernel", error->message);
    if (setting("STAND_IN_FLAW", 0))
        spoil(work, (uint32_t)setting("STAND_IN_FLAW", 0));
    double instructions = 0;
    for (size_t i = 0; i < count; i++)
        if (program_cost(work->function->program, i) != COST_FREE)
            instructions += (double)executions[i].threads;
    return instructions * 100e-9;
}

/* Without a least time, a sample of copies of one element would take 65,536 repeats. */
static double copy_seconds(size_t size) {
    return MAX(2 * (double)size / 0.1e9, 0.001);
}

static void drain(CUstream stream, bool run) {
    for (guint i = 0; i < stream->pending->len; i++) {
        Work *work = &g_array_index(stream->pending, Work, i);
        if (work->event) {
            *work->event = (struct CUevent_st){stream, true, stream->seconds};
        } else if (run && work->function) {
            stream->seconds += launch(work);
        } else if (run) {
            if (work->from)
                memcpy(work->to, work->from, work->size);
            else
                memset(work->to, work->byte, work->size);
            stream->seconds += copy_seconds(work->size);
        }
        g_strfreev((char **)work->launch.parameters);
    }
    g_array_set_size(stream->pending, 0);
}

static void note_overlap(CUstream waited_for) {
    for (guint i = 0; g_getenv("STAND_IN_LOG") && i < objects(STREAM)->len; i++) {
        CUstream other = objects(STREAM)->pdata[i];
        if (other != waited_for && other->pending->len > 0 && other->thread == g_thread_self())
            REQUIRE(g_file_set_contents(g_getenv("STAND_IN_LOG"), "overlap", -1, NULL));
    }
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
    ENTER(cuStreamCreate, true);
    REQUIRE(Flags == CU_STREAM_NON_BLOCKING);
    *phStream = g_new0(struct CUstream_st, 1);
    (*phStream)->pending = g_array_new(FALSE, FALSE, sizeof(Work));
    g_ptr_array_add(objects(STREAM), *phStream);
    return CUDA_SUCCESS;
}

/* As on a GPU, a wait that fails still ends the work. */
CUresult cuStreamSynchronize(CUstream hStream) {
    if (is_forked())
        return CUDA_ERROR_NOT_INITIALIZED;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    bool admitted = admit("cuStreamSynchronize", true);
    REQUIRE(is_live(STREAM, hStream));
    note_overlap(hStream);
    drain(hStream, admitted);
    return admitted ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

CUresult cuStreamDestroy(CUstream hStream) {
    ENTER(cuStreamDestroy, true);
    REQUIRE(g_ptr_array_remove(objects(STREAM), hStream) && hStream->pending->len == 0);
    g_array_unref(hStream->pending);
    g_free(hStream);
    return CUDA_SUCCESS;
}

static void *data_at(const Buffer *memory, uint64_t address) {
    return (char *)memory->data + (address - memory->address);
}

static CUresult copy(Kind to_kind, uint64_t to, Kind from_kind, uint64_t from, size_t size,
                     CUstream stream) {
    const Buffer *target = find_memory(to_kind, to, size);
    const Buffer *source = find_memory(from_kind, from, size);
    REQUIRE(to + size <= from || from + size <= to);
    return enqueue(stream, (Work){.target = target,
                                  .source = source,
                                  .to = data_at(target, to),
                                  .from = data_at(source, from),
                                  .size = size});
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream) {
    ENTER(cuMemcpyHtoDAsync, true);
    return copy(DEVICE_MEMORY, dstDevice, HOST_MEMORY, (uintptr_t)srcHost, ByteCount, hStream);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
    ENTER(cuMemcpyDtoHAsync, true);
    return copy(HOST_MEMORY, (uintptr_t)dstHost, DEVICE_MEMORY, srcDevice, ByteCount, hStream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
    ENTER(cuMemcpyDtoDAsync, true);
    return copy(DEVICE_MEMORY, dstDevice, DEVICE_MEMORY, srcDevice, ByteCount, hStream);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
    ENTER(cuMemsetD8Async, true);
    const Buffer *target = find_memory(DEVICE_MEMORY, dstDevice, N);
    return enqueue(
        hStream, (Work){.target = target, .to = data_at(target, dstDevice), .size = N, .byte = uc});
}

/* The device memory that holds the address, or NULL. */
static Buffer *memory_at(uint64_t address) {
    for (guint i = 0; i < objects(DEVICE_MEMORY)->len; i++) {
        Buffer *memory = objects(DEVICE_MEMORY)->pdata[i];
        if (address - memory->address < memory->size)
            return memory;
    }
    return NULL;
}

/* The driver copies the parameters during the call. The first two that are addresses of device
 * memory are taken for the source and the target. */
static void take_parameters(Work *work, void *const *parameters) {
    const Image *image = work->function->image;
    void **copies = g_new0(void *, image->parameters.count + 1);
    for (size_t i = 0; i < image->parameters.count; i++) {
        size_t size = image->parameters.at[i].size;
        copies[i] = g_memdup2(parameters[i], size);
        Buffer *memory = size == sizeof(uint64_t) ? memory_at(*(uint64_t *)copies[i]) : NULL;
        if (!work->source)
            work->source = memory;
        else if (!work->target)
            work->target = memory;
    }
    work->launch.parameters = copies;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
    ENTER(cuLaunchKernel, true);
    REQUIRE(gridDimX > 0 && gridDimY > 0 && gridDimZ > 0);
    REQUIRE(blockDimX > 0 && blockDimY > 0 && blockDimZ > 0);
    REQUIRE(sharedMemBytes <= f->most_dynamic_shared);
    REQUIRE((kernelParams || f->image->parameters.count == 0) && !extra);
    Work work = {.function = f,
                 .launch = {.grid = {gridDimX, gridDimY, gridDimZ},
                            .block = {blockDimX, blockDimY, blockDimZ},
                            .shared_bytes = sharedMemBytes,
                            .race_free = g_str_has_prefix(f->image->name, "ulpscope_")}};
    take_parameters(&work, kernelParams);
    return enqueue(hStream, work);
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
    ENTER(cuEventCreate, true);
    REQUIRE(!(Flags & CU_EVENT_DISABLE_TIMING));
    *phEvent = g_new0(struct CUevent_st, 1);
    g_ptr_array_add(objects(EVENT), *phEvent);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    ENTER(cuEventRecord, true);
    REQUIRE(is_live(EVENT, hEvent));
    *hEvent = (struct CUevent_st){.stream = hStream};
    return enqueue(hStream, (Work){.event = hEvent});
}

CUresult cuEventSynchronize(CUevent hEvent) {
    ENTER(cuEventSynchronize, true);
    REQUIRE(is_live(EVENT, hEvent) && hEvent->stream);
    drain(hEvent->stream, true);
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER(cuEventElapsedTime, true);
    REQUIRE(is_live(EVENT, start) && is_live(EVENT, end) && start->complete && end->complete);
    *milliseconds = (float)(1000 * (end->seconds - start->seconds));
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
    ENTER(cuEventDestroy, true);
    REQUIRE(g_ptr_array_remove(objects(EVENT), hEvent) && (hEvent->complete || !hEvent->stream));
    g_free(hEvent);
    return CUDA_SUCCESS;
}
