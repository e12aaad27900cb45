/* Runs a kernel from the user's own source, on the GPU or the emulator.
 *
 * Trial launches show how many elements a block covers, whether the kernel adds to its output, and
 * whether it keeps within the count. After them every launch has whole blocks, so that each input
 * takes the kernel's main path. */
#include "harness/backends/backend.h"

#include <math.h>

enum { MAX_PER_THREAD = 64 };

typedef struct {
    Kernel inner;
    bool accumulates;
} Foreign;

typedef struct {
    Queue inner;
    void *x, *y, *initial, *results;
} Launcher;

static void fill(const Format *format, void *raw, size_t first, size_t end, uint64_t bits) {
    for (size_t i = first; i < end; i++)
        memcpy((char *)raw + i * format->size, &bits, format->size);
}

static uint64_t bits_of(const Format *format, double value) {
    return format_ordinal_to_bits(format, format_ordinal(format, value));
}

/* No arithmetic gives a signalling NaN, or leaves one as it is. */
static uint64_t marker(const Format *format) {
    return format_is_float(format) ? bits_of(format, INFINITY) + 1 : 0x5a;
}

static bool launcher_open(Launcher *launcher, const Kernel *inner, size_t capacity,
                          GError **error) {
    const Format *format = inner->op->format;
    char *arrays = g_aligned_alloc(4 * capacity, format->size, 64);
    size_t bytes = capacity * format->size;
    *launcher = (Launcher){.x = arrays,
                           .y = arrays + bytes,
                           .initial = arrays + 2 * bytes,
                           .results = arrays + 3 * bytes};
    fill(format, launcher->y, 0, capacity, bits_of(format, 1));
    return queue_open(&launcher->inner, inner, capacity, error);
}

static bool launcher_close(Launcher *launcher, GError **error) {
    bool clean = queue_close(&launcher->inner, error);
    g_aligned_free(launcher->x);
    return clean;
}

/* Gives the outputs, or NULL. Each starts as `initial`, unless the kernel works in place. */
static const void *launch(Launcher *launcher, size_t elements, size_t claimed, size_t blocks,
                          uint64_t initial, GError **error) {
    Queue *queue = &launcher->inner;
    const Kernel *kernel = queue->kernel;
    if (!kernel->signature.in_place)
        fill(kernel->op->format, launcher->initial, 0, elements, initial);
    queue->inputs = (Operands){launcher->x, launcher->y};
    queue->count = elements;
    queue->shape = (Shape){claimed, (uint32_t)blocks,
                           kernel->signature.in_place ? launcher->x : launcher->initial};
    return (!kernel->backend->start || kernel->backend->start(queue, error)) &&
                   kernel->backend->finish(queue, error)
               ? queue->outputs
               : NULL;
}

/* Trials have the same input in every element. */
typedef struct {
    Launcher launcher;
    size_t elements;
    uint64_t before, after; /* an element that the kernel leaves, and one that it writes */
} Trial;

static size_t count_equal(const Trial *trial, size_t first, size_t end, uint64_t bits) {
    const Queue *queue = &trial->launcher.inner;
    const Format *format = queue->kernel->op->format;
    return format_count_equal(format, bits, (char *)queue->outputs + first * format->size,
                              end - first);
}

/* Runs one block on inputs of several kinds until it writes something, and gives how much. A
 * kernel can leave some inputs as they are, or have nothing to add for them. */
static bool find_writes(Trial *trial, size_t *written, GError **error) {
    static const double inputs[] = {0.75, -0.75, 3, -3, 1000, -1000, 0, NAN};
    Launcher *launcher = &trial->launcher;
    const Kernel *kernel = launcher->inner.kernel;
    const Format *format = kernel->op->format;
    *written = 0;
    for (size_t i = 0; *written == 0 && i < G_N_ELEMENTS(inputs); i++) {
        uint64_t input = isnan(inputs[i]) ? marker(format) : bits_of(format, inputs[i]);
        fill(format, launcher->x, 0, trial->elements, input);
        trial->before = kernel->signature.in_place ? input : marker(format);
        if (!launch(launcher, trial->elements, trial->elements, 1, trial->before, error))
            return false;
        *written = trial->elements - count_equal(trial, 0, trial->elements, trial->before);
    }
    size_t first = 0;
    while (*written > 0 && format_bits_at(format, launcher->inner.outputs, first) == trial->before)
        first++;
    trial->after = format_bits_at(format, launcher->inner.outputs, first);
    return true;
}

/* Checks a launch whose last block is only partly within the count. */
static bool try_count(Trial *trial, size_t per_block, size_t count, GError **error) {
    size_t blocks = (count + per_block - 1) / per_block;
    if (!launch(&trial->launcher, trial->elements, count, blocks, trial->before, error)) {
        g_prefix_error(error, "with n = %zu: ", count);
        return false;
    }
    size_t unwritten = count_equal(trial, 0, count, trial->before);
    size_t right = count_equal(trial, 0, count, trial->after);
    if (count_equal(trial, count, trial->elements, trial->before) != trial->elements - count)
        return fail(error, "with n = %zu: out-of-bounds store past the end of the output", count);
    if (unwritten > 0)
        return fail(error, "with n = %zu it wrote no output for %zu element%s", count, unwritten,
                    unwritten == 1 ? "" : "s");
    return right == count ||
           fail(error, "with n = %zu, equal inputs gave different results in %zu places", count,
                count - right);
}

static bool run_trials(Kernel *kernel, Trial *trial, GError **error) {
    Foreign *foreign = kernel->state;
    const Signature *signature = &foreign->inner.signature;
    const Format *format = kernel->op->format;
    size_t written = 0;
    if (!find_writes(trial, &written, error))
        return false;
    /* A grid-stride loop covers everything, with any grid. */
    size_t per_thread =
        written > trial->elements / 2 ? 4 : (written + signature->threads - 1) / signature->threads;
    size_t per_block = foreign->inner.per_block = MAX(per_thread, 1) * signature->threads;
    if (written == 0)
        return true;
    if (!signature->in_place) {
        trial->before = bits_of(format, -0.0);
        if (!launch(&trial->launcher, trial->elements, trial->elements, 1, trial->before, error))
            return false;
        foreign->accumulates = count_equal(trial, 0, trial->elements, trial->after) == 0;
        trial->before = marker(format);
    }
    if (signature->count_divisor == 0)
        return true;
    size_t ragged = (per_block / 16 + 1) * 16;
    if (!try_count(trial, per_block, ragged, error))
        return false;
    /* Wide accesses may rightly need a multiple of their width, and may assert it. */
    g_autoptr(GError) problem = NULL;
    if (signature->count_divisor == 1 && !signature->may_trap &&
        !try_count(trial, per_block, ragged + 3, &problem))
        json_array_append_new(kernel->warnings,
                              json_sprintf("it is only right for counts that are a multiple of its "
                                           "vectors' width: %s",
                                           problem->message));
    return true;
}

static bool load(Kernel *kernel, const Target *target, GError **error) {
    Foreign *foreign = kernel->state = g_new0(Foreign, 1);
    Kernel *inner = &foreign->inner;
    if (!kernel_load_on(target->gpu ? &gpu_backend : &emulator_backend, inner, kernel->op,
                        kernel->variant, target, error))
        return false;
    kernel_adopt(kernel, inner);
    Trial trial = {.elements = 2 * (size_t)MAX_PER_THREAD * inner->signature.threads + 64};
    trial.elements -= trial.elements % 64;
    bool tried = launcher_open(&trial.launcher, inner, trial.elements, error) &&
                 run_trials(kernel, &trial, error);
    return launcher_close(&trial.launcher, error) && tried;
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree Foreign *foreign = kernel->state;
    return kernel_unload(&foreign->inner, error);
}

/* A multiple of 16 as well, so that any vector divides it. */
static size_t padded(const Kernel *inner, size_t count) {
    size_t unit = inner->per_block * (inner->per_block % 16 ? 16 : 1);
    return (count + unit - 1) / unit * unit;
}

static bool open_queue(Queue *queue, GError **error) {
    const Foreign *foreign = queue->kernel->state;
    Launcher *launcher = queue->state = g_new0(Launcher, 1);
    return launcher_open(launcher, &foreign->inner, padded(&foreign->inner, queue->capacity),
                         error);
}

static bool close_queue(Queue *queue, GError **error) {
    g_autofree Launcher *launcher = queue->state;
    return launcher_close(launcher, error);
}

static void pad(const Format *format, void *array, const void *values, size_t count, size_t end) {
    memcpy(array, values, count * format->size);
    fill(format, array, count, end, format_bits_at(format, values, count - 1));
}

/* An accumulator starts at -0, which alone keeps the sign of every sum. Where the kernel adds
 * nothing, the result is the +0 that a caller would have put there. */
static bool finish(Queue *queue, GError **error) {
    const Foreign *foreign = queue->kernel->state;
    const Format *format = queue->kernel->op->format;
    Launcher *launcher = queue->state;
    size_t elements = padded(&foreign->inner, queue->count);
    size_t blocks = elements / foreign->inner.per_block;
    pad(format, launcher->x, queue->inputs.x, queue->count, elements);
    if (queue->kernel->op->arity == 2)
        pad(format, launcher->y, queue->inputs.y, queue->count, elements);
    uint64_t initial =
        foreign->accumulates ? bits_of(format, -0.0) : queue->poison * (UINT64_MAX / 0xff);
    queue->outputs = (void *)launch(launcher, elements, elements, blocks, initial, error);
    if (!queue->outputs || !foreign->accumulates ||
        format_count_equal(format, initial, queue->outputs, queue->count) == 0)
        return queue->outputs != NULL;

    queue->outputs = memcpy(launcher->results, queue->outputs, queue->count * format->size);
    const void *marked = launch(launcher, elements, elements, blocks, marker(format), error);
    for (size_t i = 0, unwritten = marker(format); marked && i < queue->count; i++)
        if (format_bits_at(format, marked, i) == unwritten &&
            format_bits_at(format, queue->outputs, i) == initial)
            fill(format, queue->outputs, i, i + 1, 0);
    return marked != NULL;
}

static bool measure(const Kernel *kernel, Operands typical, G_GNUC_UNUSED bool in_full, json_t *row,
                    GError **error) {
    const Kernel *inner = &((const Foreign *)kernel->state)->inner;
    return inner->backend->measure(inner, typical, false, row, error);
}

const Backend foreign_backend = {load, unload, open_queue, close_queue, NULL, finish, measure};
