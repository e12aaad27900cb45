#include "harness/backends/launcher.h"

#include <math.h>

uint64_t raw_marker(const Format *format) {
    return format_is_float(format) ? format_bits(format, INFINITY) + 1 : 0x5a;
}

bool launcher_open(Launcher *launcher, const Kernel *inner, size_t capacity, GError **error) {
    const Format *format = inner->op->format;
    char *arrays = g_aligned_alloc(4 * capacity, format->size, 64);
    size_t bytes = capacity * format->size;
    *launcher = (Launcher){.x = arrays,
                           .y = arrays + bytes,
                           .initial = arrays + 2 * bytes,
                           .results = arrays + 3 * bytes};
    raw_fill(format, launcher->y, 0, capacity, format_bits(format, 1));
    return queue_open(&launcher->inner, inner, capacity, error);
}

bool launcher_close(Launcher *launcher, GError **error) {
    bool clean = queue_close(&launcher->inner, error);
    g_aligned_free(launcher->x);
    return clean;
}

const void *launcher_run(Launcher *launcher, size_t elements, size_t claimed, size_t blocks,
                         uint64_t initial, GError **error) {
    Queue *queue = &launcher->inner;
    const Kernel *kernel = queue->kernel;
    if (!kernel->signature.in_place)
        raw_fill(kernel->op->format, launcher->initial, 0, elements, initial);
    queue->inputs = (Operands){launcher->x, launcher->y};
    queue->count = elements;
    queue->shape = (Shape){claimed, (uint32_t)blocks,
                           kernel->signature.in_place ? launcher->x : launcher->initial};
    return (!kernel->backend->start || kernel->backend->start(queue, error)) &&
                   kernel->backend->finish(queue, error)
               ? queue->outputs
               : NULL;
}
