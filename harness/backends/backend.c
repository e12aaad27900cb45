#include "harness/backends/backend.h"

#include "base/bits.h"

bool kernel_load(Kernel *kernel, const Op *op, const Variant *variant, const Target *target,
                 GError **error) {
    const Backend *cuda = target->gpu ? &gpu_backend : &emulator_backend;
    const Backend *single = variant->on_host ? &cpu_backend : cuda;
    *kernel = (Kernel){.backend = op_text(op, "chain") ? &chain_backend : single,
                       .op = op,
                       .variant = variant,
                       .progress = target->progress};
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

static const uint8_t poisons[] = {0xa5, 0x5a};

/* A value whose every byte is the poison. */
static uint64_t poisoned(const Format *format, int which) {
    return poisons[which] * (UINT64_MAX / 0xff) >> (64 - 8 * format->size);
}

static bool start(Queue *queue, int which, GError **error) {
    const Backend *backend = queue->kernel->backend;
    queue->poison = poisons[which];
    return !backend->start || backend->start(queue, error);
}

bool queue_submit(Queue *queue, Operands inputs, size_t count, GError **error) {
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
    if (format_count_equal(format, poisoned(format, 0), queue->outputs, queue->count) == 0)
        return queue->outputs;

    /* A result may happen to be the poison, so an output is unwritten only if it follows it. */
    g_autofree void *before = g_memdup2(queue->outputs, queue->count * format->size);
    if (!start(queue, 1, error) || !backend->finish(queue, error))
        return NULL;
    for (size_t i = 0; i < queue->count; i++) {
        if (format_bits_at(format, before, i) != poisoned(format, 0) ||
            format_bits_at(format, queue->outputs, i) != poisoned(format, 1))
            continue;
        uint64_t x = format_bits_to_ordinal(format, format_bits_at(format, queue->inputs.x, i));
        error_set(error, "it wrote no output for x = %s", format_spell(format, x).text);
        return NULL;
    }
    return queue->outputs;
}

bool kernel_measure(const Kernel *kernel, bool in_full, json_t *row, GError **error) {
    enum { BOTH = MAX_ARITY * TYPICAL_COUNT };
    const Op *op = kernel->op;
    const Format *format = op->format;
    g_autofree uint64_t *ordinals = g_new(uint64_t, BOTH);
    for (uint64_t i = 0; i < BOTH; i++)
        ordinals[i] = op_typical(op, bits_scramble(i + 1));
    g_autofree char *typical = g_malloc_n(BOTH, format->size);
    format_pack(format, ordinals, typical, BOTH);
    return kernel->backend->measure(
        kernel, (Operands){typical, typical + TYPICAL_COUNT * format->size}, in_full, row, error);
}
