#include "harness/backends/cpu.h"

#include "base/strings.h"
#include "harness/backends/constants.h"
#include "harness/compile/host.h"

#include <dlfcn.h>
#include <fenv.h>
#include <time.h>
#include <unistd.h>

/* As in kernels/loops.c. */
typedef void (*HostLoop)(const void *x, const void *y, void *out, size_t count, size_t stride,
                         const ParameterBits *parameters);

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
    const Candidate *candidate = kernel->candidate;
    g_autofree char *path = host_compile(kernel->problem, candidate, error);
    if (!path) {
        if (g_error_matches(*error, ERROR_DOMAIN, ERROR_REFUSED) &&
            g_str_has_prefix(candidate->source_key, "cuda"))
            skip_as_not_host_code(error);
        return false;
    }
    g_autofree char *code = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &code, &size, error))
        return false;
    kernel_identify(kernel, code, size);
    kernel_identify(kernel, candidate->name, strlen(candidate->name));
    kernel->compiler = "cc";
    const Format *format = problem_input_format(kernel->problem);
    constants_of_text(kernel->constants, format, candidate->source);
    constants_of_library(kernel->constants, format, code, size);
    if (candidate->with_sleef && candidate->path == PATH_BODY && !memmem(code, size, "_ZGV", 4))
        strings_take(&kernel->warnings,
                     g_strdup("no function of SLEEF is called: the code needs none, or "
                              "the compiler did not vectorize it"));
    /* A library that was linked with -ffast-math sets flush-to-zero as it loads. */
    void *library = dlopen(path, RTLD_NOW);
    fesetenv(FE_DFL_ENV);
    if (!library)
        return fail(error, "%s", dlerror());
    HostKernel *host = kernel->state = g_new(HostKernel, 1);
    *host = (HostKernel){library, (HostLoop)dlsym(library, "ulpscope_evaluate"),
                         (HostLoop)dlsym(library, "ulpscope_evaluate_copy")};
    kernel->evidence = EVIDENCE_CPU;
    kernel->measures_time = true;
    return (host->loop && host->twin) || fail(error, "%s", dlerror());
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree HostKernel *host = kernel->state;
    return dlclose(host->library) == 0 || fail(error, "%s", dlerror());
}

/* A count that every vector loop divides, however it is unrolled. */
enum { FULL_VECTORS = 256 };

static bool open_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    queue->outputs = g_aligned_alloc(queue->capacity + FULL_VECTORS,
                                     kernel_output_format(queue->kernel)->size, 64);
    return true;
}

static bool close_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    g_aligned_free(queue->outputs);
    return true;
}

/* The arrays of a loop. */
typedef struct {
    Operands operands;
    void *outputs;
} HostArrays;

static HostArrays arrays_from(const Kernel *kernel, HostArrays arrays, size_t element) {
    for (int i = 0; i < MAX_ARITY; i++)
        arrays.operands.inputs[i] = (const char *)arrays.operands.inputs[i] +
                                    element * kernel_input_format(kernel, i)->size;
    arrays.outputs = (char *)arrays.outputs + element * kernel_output_format(kernel)->size;
    return arrays;
}

static void run_loop(const Kernel *kernel, HostLoop loop, HostArrays arrays, size_t count,
                     size_t stride) {
    loop(arrays.operands.inputs[0], arrays.operands.inputs[1], arrays.outputs, count, stride,
         &kernel->problem->parameter_bits);
}

/* Fewer than FULL_VECTORS elements go through the vector body, with the last one repeated. */
static void run_padded(const Kernel *kernel, HostLoop loop, HostArrays arrays, size_t count) {
    char padded[MAX_ARITY][FULL_VECTORS * sizeof(double)] __attribute__((aligned(64)));
    for (int input = 0; input < MAX_ARITY; input++) {
        size_t size = kernel_input_format(kernel, input)->size;
        const char *values = arrays.operands.inputs[input];
        for (size_t i = 0; i < FULL_VECTORS; i++)
            memcpy(padded[input] + i * size, values + MIN(i, count - 1) * size, size);
        arrays.operands.inputs[input] = padded[input];
    }
    run_loop(kernel, loop, arrays, FULL_VECTORS, 1);
}

static bool finish(Queue *queue, G_GNUC_UNUSED GError **error) {
    const Kernel *kernel = queue->kernel;
    HostLoop loop = ((const HostKernel *)kernel->state)->loop;
    HostArrays arrays = {queue->operands, queue->outputs};
    memset(queue->outputs, queue->poison, queue->count * kernel_output_format(kernel)->size);
    if (kernel->candidate->path == PATH_TAIL) {
        for (size_t i = 0; i < queue->count; i++)
            run_loop(kernel, loop, arrays_from(kernel, arrays, i), 1, 1);
    } else {
        size_t rest = kernel->candidate->path == PATH_BODY ? queue->count % FULL_VECTORS : 0;
        run_loop(kernel, loop, arrays, queue->count - rest, 1);
        if (rest > 0)
            run_padded(kernel, loop, arrays_from(kernel, arrays, queue->count - rest), rest);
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
    HostArrays arrays;
    size_t next; /* element */
} HostBench;

static double now(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool run_timed(void *context, Workload workload, bool twin, unsigned repeats,
                      double *seconds, G_GNUC_UNUSED GError **error) {
    HostBench *bench = context;
    const Kernel *kernel = bench->kernel;
    const HostKernel *host = kernel->state;
    HostLoop loop = twin ? host->twin : host->loop;
    size_t slice = MIN(workload.elements, TYPICAL_COUNT);
    size_t stride = workload_stride(workload);
    double start = now();
    for (unsigned i = 0; i < repeats; i++, bench->next += slice) {
        if (bench->next + slice > workload.elements)
            bench->next = 0;
        HostArrays arrays =
            arrays_from(kernel, bench->arrays, bench->next * stride + workload_offset(workload));
        if (twin && workload_twin_is_copy(workload))
            memcpy(arrays.outputs, arrays.operands.inputs[0],
                   slice * kernel_output_format(kernel)->size);
        else
            run_loop(kernel, loop, arrays, slice, stride);
    }
    fesetenv(FE_DFL_ENV);
    *seconds = now() - start;
    return true;
}

static void tile(char *buffer, size_t bytes, const void *typical, const Format *format) {
    size_t slice = TYPICAL_COUNT * format->size;
    for (size_t offset = 0; offset + slice <= bytes; offset += slice)
        memcpy(buffer + offset, typical, slice);
}

static bool measure(const Kernel *kernel, Operands typical, bool in_full, Cost *cost,
                    GError **error) {
    /* With the buffers out of step by a part of a page, loads are not mistaken for reads of stores.
     */
    enum { MEBIBYTE = 1 << 20, SKEW = 1280 };
    if (kernel->candidate->path == PATH_TAIL)
        return true;
    size_t widest = kernel_widest_element(kernel);
    size_t slice = TYPICAL_COUNT * widest;
    long cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    size_t bytes = (size_t)CLAMP(2 * cache, 32L * MEBIBYTE, 96L * MEBIBYTE) / slice * slice;
    char *buffers = g_aligned_alloc(bytes + SKEW, kernel->problem->argument_count, 64);
    HostBench bench = {.kernel = kernel, .arrays.outputs = buffers};
    tile(buffers, bytes, typical.inputs[0], kernel_input_format(kernel, 0));
    for (int i = 0; i < kernel_inputs(kernel); i++) {
        char *buffer = buffers + (size_t)(i + 1) * (bytes + SKEW);
        tile(buffer, bytes, typical.inputs[i], kernel_input_format(kernel, i));
        bench.arrays.operands.inputs[i] = buffer;
    }
    for (int i = kernel_inputs(kernel); i < MAX_ARITY; i++)
        bench.arrays.operands.inputs[i] = bench.arrays.operands.inputs[0];
    Timer timer = kernel_timer(kernel);
    timer.run = run_timed;
    timer.context = &bench;
    timer.stream_elements = bytes / widest;
    timer.compute_elements = TYPICAL_COUNT;
    timer.slice = TYPICAL_COUNT;
    timer.sample_seconds = 0.0005;
    timer.warm_up_seconds = 0.01;
    timer.limit_seconds = 0.1;
    bool measured = timing_measure(&timer, in_full, cost, error);
    g_aligned_free(buffers);
    return measured;
}

const Backend cpu_backend = {load, unload, open_queue, close_queue, NULL, finish, measure, NULL};
