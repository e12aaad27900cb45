/* The cpu backend: the op as host C, in a shared library. Timing uses one thread. */
#include "harness/backends/backend.h"

#include "harness/compile/host.h"
#include "harness/timing/timing.h"

#include <dlfcn.h>
#include <fenv.h>
#include <time.h>
#include <unistd.h>

typedef void (*HostLoop)(const void *in, void *out, size_t count, const Arguments *arguments);

typedef struct {
    void *library;
    HostLoop loop, twin;
} HostKernel;

static bool load(Kernel *kernel, G_GNUC_UNUSED const Target *target, GError **error) {
    kernel->identity = host_compile(kernel->op, kernel->variant, error);
    if (!kernel->identity)
        return false;
    void *library = dlopen(kernel->identity, RTLD_NOW);
    if (!library)
        return fail(error, "%s", dlerror());
    HostKernel *host = kernel->state = g_new(HostKernel, 1);
    *host = (HostKernel){library, (HostLoop)dlsym(library, "ulpscope_evaluate"),
                         (HostLoop)dlsym(library, "ulpscope_evaluate_copy")};
    kernel->evidence = "cpu";
    return (host->loop && host->twin) || fail(error, "%s", dlerror());
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree HostKernel *host = kernel->state;
    return dlclose(host->library) == 0 || fail(error, "%s", dlerror());
}

static bool open_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    queue->outputs = g_aligned_alloc(queue->capacity, queue->kernel->op->format->size, 64);
    return true;
}

static bool close_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    g_aligned_free(queue->outputs);
    return true;
}

static bool finish(Queue *queue, G_GNUC_UNUSED GError **error) {
    const Op *op = queue->kernel->op;
    const HostKernel *host = queue->kernel->state;
    op->format->loops()->fill(queue->poison, queue->outputs, queue->count);
    host->loop(queue->inputs, queue->outputs, queue->count, &op->arguments);
    /* The judge runs on this thread, and must not inherit a rounding or flushing mode. */
    fesetenv(FE_DFL_ENV);
    return true;
}

/* A repeat is the next slice of TYPICAL_COUNT values, in buffers that wrap around. A shorter slice
 * would fit the first cache, but a branch predictor would learn it by heart. */
typedef struct {
    const Kernel *kernel;
    const char *in;
    char *out;
    size_t slices, next;
} Walk;

static double now(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool walk(void *context, bool twin, unsigned repeats, double *seconds,
                 G_GNUC_UNUSED GError **error) {
    Walk *walk = context;
    const Op *op = walk->kernel->op;
    const HostKernel *host = walk->kernel->state;
    HostLoop loop = twin ? host->twin : host->loop;
    size_t slice = TYPICAL_COUNT * op->format->size;
    double start = now();
    for (unsigned i = 0; i < repeats; i++) {
        size_t offset = walk->next * slice;
        if (twin && walk->slices > 1)
            memcpy(walk->out + offset, walk->in + offset, slice);
        else
            loop(walk->in + offset, walk->out + offset, TYPICAL_COUNT, &op->arguments);
        walk->next = walk->next + 1 == walk->slices ? 0 : walk->next + 1;
    }
    fesetenv(FE_DFL_ENV);
    *seconds = now() - start;
    return true;
}

static bool measure(const Kernel *kernel, const void *typical, json_t *row, GError **error) {
    enum { MEBIBYTE = 1 << 20, HALF_PAGE = 2048 };
    size_t size = kernel->op->format->size;
    size_t slice = TYPICAL_COUNT * size;
    /* Together the two buffers are four times the last cache, within limits. */
    long cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    size_t bytes = (size_t)CLAMP(2 * cache, 32L * MEBIBYTE, 96L * MEBIBYTE) / slice * slice;
    char *in = g_aligned_alloc(2 * bytes + HALF_PAGE, 1, 64);
    /* Half a page apart, loads are not mistaken for reads of recent stores. */
    char *out = in + bytes + HALF_PAGE;
    for (size_t offset = 0; offset < bytes; offset += slice) {
        memcpy(in + offset, typical, slice);
        memcpy(out + offset, typical, slice);
    }
    Walk through_memory = {kernel, in, out, bytes / slice, 0};
    Walk in_cache = {kernel, in, out, 1, 0};
    Trial streaming = {walk, &through_memory, TYPICAL_COUNT, 0.001, 0.01, 0.15};
    Trial compute = {walk, &in_cache, TYPICAL_COUNT, 0.0005, 0.005, 0.1};
    json_t *timing = timing_measure(&streaming, &compute, size, 2 * bytes, error);
    g_aligned_free(in);
    return timing && json_object_set_new(row, "timing", timing) == 0;
}

const Backend cpu_backend = {load, unload, open_queue, close_queue, NULL, finish, measure, true};
