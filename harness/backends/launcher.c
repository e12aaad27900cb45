#include "harness/backends/launcher.h"

#include <math.h>

uint64_t raw_marker(const Format *format) {
    return format_is_float(format) ? format_bits(format, INFINITY) + 1 : 0x5a;
}

bool launcher_open(Launcher *launcher, const Kernel *inner, size_t capacity, GError **error) {
    size_t output_size = kernel_output_format(inner)->size;
    *launcher = (Launcher){.initial = g_aligned_alloc(capacity, output_size, 64),
                           .results = g_aligned_alloc(capacity, output_size, 64)};
    for (int i = 0; i < MAX_ARITY; i++) {
        const Format *format = kernel_input_format(inner, i);
        launcher->inputs[i] = g_aligned_alloc(capacity, format->size, 64);
        raw_fill(format, launcher->inputs[i], 0, capacity, format_bits(format, 1));
    }
    return queue_open(&launcher->inner, inner, capacity, error);
}

bool launcher_close(Launcher *launcher, GError **error) {
    bool clean = queue_close(&launcher->inner, error);
    for (int i = 0; i < MAX_ARITY; i++)
        g_aligned_free(launcher->inputs[i]);
    g_aligned_free(launcher->initial);
    g_aligned_free(launcher->results);
    return clean;
}

const void *launcher_run(Launcher *launcher, size_t elements, size_t claimed, size_t blocks,
                         uint64_t initial, GError **error) {
    Queue *queue = &launcher->inner;
    bool in_place = queue->kernel->signature.in_place;
    if (!in_place)
        raw_fill(kernel_output_format(queue->kernel), launcher->initial, 0, elements, initial);
    for (int i = 0; i < MAX_ARITY; i++)
        queue->operands.inputs[i] = launcher->inputs[i];
    queue->count = elements;
    queue->shape = (LaunchShape){claimed, (uint32_t)blocks,
                                 in_place ? launcher->inputs[0] : launcher->initial};
    return queue_run(queue, error) ? queue->outputs : NULL;
}
