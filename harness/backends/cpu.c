/* The cpu backend: the op as host C, in a shared library. Timing uses one thread. */
#include "harness/backends/backend.h"

#include "harness/backends/constants.h"
#include "harness/compile/host.h"
#include "harness/timing/timing.h"

#include <dlfcn.h>
#include <fenv.h>
#include <time.h>
#include <unistd.h>

typedef void (*HostLoop)(const void *x, const void *y, void *out, size_t count, size_t stride,
                         const Arguments *arguments);

typedef struct {
    void *library;
    HostLoop loop, twin;
} HostKernel;

/* The compiler's first complaint, without the place. */
static void skip_as_not_host_code(GError **error) {
    g_auto(GStrv) parts = g_regex_split_simple("(?:error: |(?=undefined reference))(.*)",
                                               (*error)->message, G_REGEX_RAW, 0);
    g_autofree char *reason = g_strdup(parts[0] && parts[1] ? parts[1] : (*error)->message);
    g_clear_error(error);
    g_set_error(error, ERROR_DOMAIN, ERROR_INAPPLICABLE, "the code is not host C (%s)", reason);
}

static bool load(Kernel *kernel, G_GNUC_UNUSED const Target *target, GError **error) {
    const Variant *variant = kernel->variant;
    g_autofree char *path = host_compile(kernel->op, variant, error);
    if (!path) {
        if (g_error_matches(*error, ERROR_DOMAIN, ERROR_REFUSED) &&
            g_str_has_prefix(op_source_key(kernel->op, variant), "cuda"))
            skip_as_not_host_code(error);
        return false;
    }
    g_autofree char *code = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &code, &size, error))
        return false;
    kernel_identify(kernel, code, size);
    kernel_identify(kernel, variant->name, strlen(variant->name));
    kernel->compiler = "cc";
    const Op *op = kernel->op;
    constants_of_text(kernel->constants, op->format,
                      json_text(op->stanza, op_source_key(op, variant)));
    constants_of_library(kernel->constants, op->format, code, size);
    if (variant->with_sleef && variant->path == PATH_BODY && !memmem(code, size, "_ZGV", 4))
        json_array_append_new(kernel->warnings,
                              json_string("no function of SLEEF is called: the code needs none, or "
                                          "the compiler did not vectorize it"));
    /* A library that was linked with -ffast-math sets flush-to-zero as it loads. */
    void *library = dlopen(path, RTLD_NOW);
    fesetenv(FE_DFL_ENV);
    if (!library)
        return fail(error, "%s", dlerror());
    HostKernel *host = kernel->state = g_new(HostKernel, 1);
    *host = (HostKernel){library, (HostLoop)dlsym(library, "ulpscope_evaluate"),
                         (HostLoop)dlsym(library, "ulpscope_evaluate_copy")};
    kernel->evidence = "cpu";
    kernel->measures_time = true;
    return (host->loop && host->twin) || fail(error, "%s", dlerror());
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree HostKernel *host = kernel->state;
    return dlclose(host->library) == 0 || fail(error, "%s", dlerror());
}

/* A count that every vector loop divides, however it is unrolled. */
enum { WHOLE_VECTORS = 256 };

static bool open_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    queue->outputs =
        g_aligned_alloc(queue->capacity + WHOLE_VECTORS, queue->kernel->op->format->size, 64);
    return true;
}

static bool close_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    g_aligned_free(queue->outputs);
    return true;
}

static bool finish(Queue *queue, G_GNUC_UNUSED GError **error) {
    const Op *op = queue->kernel->op;
    const HostKernel *host = queue->kernel->state;
    LoopPath path = queue->kernel->variant->path;
    size_t size = op->format->size;
    const char *x = queue->inputs.x;
    const char *y = queue->inputs.y;
    char *out = memset(queue->outputs, queue->poison, queue->count * size);
    size_t done = path == PATH_TAIL
                      ? 0
                      : queue->count - (path == PATH_BODY ? queue->count % WHOLE_VECTORS : 0);
    host->loop(x, y, out, done, 1, &op->arguments);
    for (; path == PATH_TAIL && done < queue->count; done++)
        host->loop(x + done * size, y + done * size, out + done * size, 1, 1, &op->arguments);
    if (done < queue->count) {
        char padded[MAX_ARITY][WHOLE_VECTORS * sizeof(double)] __attribute__((aligned(64)));
        for (size_t i = 0; i < WHOLE_VECTORS; i++) {
            size_t from = MIN(done + i, queue->count - 1) * size;
            memcpy(padded[0] + i * size, x + from, size);
            memcpy(padded[1] + i * size, y + from, size);
        }
        host->loop(padded[0], padded[1], out + done * size, WHOLE_VECTORS, 1, &op->arguments);
    }
    /* The judge runs on this thread, and must not inherit a rounding or flushing mode. */
    fesetenv(FE_DFL_ENV);
    return true;
}

/* A repeat is the next slice of at most TYPICAL_COUNT values, wrapping around the workload. For the
 * compute-bound time a shorter slice would fit the first cache, but a branch predictor would learn
 * it. */
typedef struct {
    const Kernel *kernel;
    char *x, *y, *out;
    size_t next; /* element */
} Walk;

static double now(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool walk(void *context, Workload workload, bool twin, unsigned repeats, double *seconds,
                 G_GNUC_UNUSED GError **error) {
    Walk *walk = context;
    const Op *op = walk->kernel->op;
    const HostKernel *host = walk->kernel->state;
    HostLoop loop = twin ? host->twin : host->loop;
    size_t size = op->format->size;
    size_t slice = MIN(workload.elements, TYPICAL_COUNT);
    size_t stride = workload_stride(workload);
    double start = now();
    for (unsigned i = 0; i < repeats; i++, walk->next += slice) {
        walk->next = walk->next + slice > workload.elements ? 0 : walk->next;
        size_t at = (walk->next * stride + workload_offset(workload)) * size;
        if (twin && workload.layout == LAYOUT_CONTIGUOUS)
            memcpy(walk->out + at, walk->x + at, slice * size);
        else
            loop(walk->x + at, walk->y + at, walk->out + at, slice, stride, &op->arguments);
    }
    fesetenv(FE_DFL_ENV);
    *seconds = now() - start;
    return true;
}

static bool measure(const Kernel *kernel, Operands typical, bool in_full, json_t *row,
                    GError **error) {
    /* With the buffers out of step by a part of a page, loads are not mistaken for reads of stores.
     */
    enum { MEBIBYTE = 1 << 20, SKEW = 1280 };
    if (kernel->variant->path == PATH_TAIL)
        return true;
    const Op *op = kernel->op;
    size_t slice = TYPICAL_COUNT * op->format->size;
    long cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    size_t bytes = (size_t)CLAMP(2 * cache, 32L * MEBIBYTE, 96L * MEBIBYTE) / slice * slice;
    char *out = g_aligned_alloc(bytes + SKEW, (size_t)op->arity + 1, 64);
    Walk state = {kernel, out + bytes + SKEW, out + (size_t)op->arity * (bytes + SKEW), out, 0};
    for (size_t offset = 0; offset < bytes; offset += slice) {
        memcpy(state.y + offset, typical.y, slice);
        memcpy(state.x + offset, typical.x, slice);
        memcpy(state.out + offset, typical.x, slice);
    }
    Timer timer = {.run = walk,
                   .context = &state,
                   .progress = kernel->progress,
                   .element_size = op->format->size,
                   .arity = op->arity,
                   .stream_elements = bytes / op->format->size,
                   .compute_elements = TYPICAL_COUNT,
                   .slice = TYPICAL_COUNT,
                   .sample_seconds = 0.0005,
                   .warm_up_seconds = 0.01,
                   .limit_seconds = 0.1};
    json_t *timing = timing_measure(&timer, in_full, error);
    g_aligned_free(out);
    return timing && json_object_set_new(row, "timing", timing) == 0;
}

const Backend cpu_backend = {load, unload, open_queue, close_queue, NULL, finish, measure, NULL};
