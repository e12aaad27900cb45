#include "harness/backends/backend.h"

#include "base/bits.h"

#include <math.h>

bool kernel_load(Kernel *kernel, const Op *op, const Variant *variant, const Target *target,
                 GError **error) {
    const Backend *cuda = target->gpu ? &gpu_backend : &emulator_backend;
    *kernel =
        (Kernel){.backend = variant->on_host ? &cpu_backend : cuda, .op = op, .variant = variant};
    return kernel->backend->load(kernel, target, error);
}

static GError **unless_set(GError **error) {
    return error && *error ? NULL : error;
}

bool kernel_unload(Kernel *kernel, GError **error) {
    g_free(kernel->identity);
    return !kernel->state || kernel->backend->unload(kernel, unless_set(error));
}

bool queue_open(Queue *queue, const Kernel *kernel, size_t capacity, GError **error) {
    *queue = (Queue){.kernel = kernel, .capacity = capacity};
    return kernel->backend->open(queue, error);
}

bool queue_close(Queue *queue, GError **error) {
    return !queue->kernel || queue->kernel->backend->close(queue, unless_set(error));
}

/* The two poisons are signalling NaNs, which no arithmetic gives. */
static uint64_t poison(const Format *format, unsigned which) {
    return format_ordinal_to_bits(format, format_ordinal(format, INFINITY)) + 0x15 + which;
}

static bool start(Queue *queue, unsigned which, GError **error) {
    const Backend *backend = queue->kernel->backend;
    queue->poison = poison(queue->kernel->op->format, which);
    return !backend->start || backend->start(queue, error);
}

bool queue_submit(Queue *queue, const void *inputs, size_t count, GError **error) {
    g_assert(count > 0 && count <= queue->capacity);
    queue->inputs = inputs;
    queue->count = count;
    return start(queue, 0, error);
}

const void *queue_collect(Queue *queue, GError **error) {
    const Backend *backend = queue->kernel->backend;
    const Format *format = queue->kernel->op->format;
    if (!backend->finish(queue, error))
        return NULL;
    if (format->loops()->count_equal(queue->poison, queue->outputs, queue->count) == 0)
        return queue->outputs;

    /* A kernel can pass a NaN through, so an output is unwritten only if it follows the poison. */
    g_autofree void *before = g_memdup2(queue->outputs, queue->count * format->size);
    if (!start(queue, 1, error) || !backend->finish(queue, error))
        return NULL;
    for (size_t i = 0; i < queue->count; i++) {
        if (format_bits_at(format, before, i) != poison(format, 0) ||
            format_bits_at(format, queue->outputs, i) != poison(format, 1))
            continue;
        uint64_t input = format_bits_to_ordinal(format, format_bits_at(format, queue->inputs, i));
        error_set(error, "it wrote no output for the input %s",
                  format_hex(format_value(format, input)).text);
        return NULL;
    }
    return queue->outputs;
}

bool kernel_measure(const Kernel *kernel, json_t *row, GError **error) {
    const Op *op = kernel->op;
    g_autofree uint64_t *ordinals = g_new(uint64_t, TYPICAL_COUNT);
    for (uint64_t i = 0; i < TYPICAL_COUNT; i++) {
        double share = (double)(bits_scramble(i + 1) >> 11) * 0x1p-53;
        ordinals[i] =
            format_ordinal(op->format, op->typical_low * (1 - share) + op->typical_high * share);
    }
    g_autofree void *typical = g_malloc_n(TYPICAL_COUNT, op->format->size);
    op->format->loops()->pack(ordinals, typical, TYPICAL_COUNT);
    return kernel->backend->measure(kernel, typical, row, error);
}
