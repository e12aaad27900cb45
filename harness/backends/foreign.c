/* Runs a kernel from the user's own source, on the GPU or the emulator.
 *
 * A launch has whole blocks, so that each input takes the kernel's main path, unless the queue asks
 * for copies of one input. */
#include "base/multiples.h"
#include "harness/backends/launcher.h"
#include "harness/backends/trials.h"

typedef struct {
    Kernel inner;
    bool accumulates;
} Foreign;

/* A GPU lets a load past the end go unnoticed, and the emulator does not. A kernel that the
 * emulator cannot run at all is left to the GPU's trials. */
static bool try_on_emulator(const Kernel *kernel, const Target *gpu, GError **error) {
    const Target target = {.arch = gpu->arch, .progress = gpu->progress};
    g_autoptr(GError) problem = NULL;
    Habits habits = {0};
    Kernel emulated;
    if (kernel_load_on(&emulator_backend, &emulated, kernel->op, kernel->variant, &target,
                       &problem))
        trials_run(&emulated, &habits, &problem);
    kernel_unload(&emulated, NULL);
    return !problem || habits.per_block == 0 || fail(error, "%s", problem->message);
}

/* One less than a power of two leaves the longest tail for each width of vector up to that. The
 * others leave shorter tails, a tail beside other blocks, and a last block that is all but full. */
static void choose_tail_counts(Kernel *kernel, const Kernel *inner) {
    size_t multiple = inner->signature.multiple;
    size_t whole = round_up_to_both(1, inner->per_block, multiple);
    const size_t counts[TAIL_COUNTS] = {31 * multiple, multiple, whole + 29 * multiple,
                                        whole + 2 * multiple, 2 * whole - multiple};
    if (inner->signature.takes_count)
        memcpy(kernel->tail_counts, counts, sizeof counts);
}

static bool load(Kernel *kernel, const Target *target, GError **error) {
    Foreign *foreign = kernel->state = g_new0(Foreign, 1);
    Kernel *inner = &foreign->inner;
    Habits habits;
    if (!kernel_load_on(target->gpu ? &gpu_backend : &emulator_backend, inner, kernel->op,
                        kernel->variant, target, error) ||
        (target->gpu && inner->signature.takes_count && !try_on_emulator(kernel, target, error)) ||
        !trials_run(inner, &habits, error))
        return false;
    inner->per_block = habits.per_block;
    choose_tail_counts(kernel, inner);
    foreign->accumulates = habits.accumulates;
    kernel_adopt(kernel, inner);
    memcpy((void *)kernel->signature.declared, (void *)inner->signature.declared,
           sizeof inner->signature.declared);
    return true;
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree Foreign *foreign = kernel->state;
    return kernel_unload(&foreign->inner, error);
}

/* A multiple of 16 as well, so that any vector divides it. */
static size_t padded(const Kernel *inner, size_t count) {
    size_t block = inner->per_block * (inner->per_block % 16 ? 16 : 1);
    return round_up_to_both(count, block, inner->signature.multiple);
}

static bool open_queue(Queue *queue, GError **error) {
    const Foreign *foreign = queue->kernel->state;
    Launcher *launcher = queue->state = g_new0(Launcher, 1);
    size_t capacity = queue->capacity;
    for (size_t i = 0; i < TAIL_COUNTS; i++)
        capacity = MAX(capacity, queue->kernel->tail_counts[i]);
    return launcher_open(launcher, &foreign->inner, padded(&foreign->inner, capacity), error);
}

static bool close_queue(Queue *queue, GError **error) {
    g_autofree Launcher *launcher = queue->state;
    return launcher_close(launcher, error);
}

static void pad(const Format *format, void *array, const void *values, size_t count, size_t end) {
    memcpy(array, values, count * format->size);
    raw_fill(format, array, count, end, format_bits_at(format, values, count - 1));
}

/* An accumulator starts at -0, which alone keeps the sign of every sum. Where the kernel adds
 * nothing, the result is the +0 that a caller would have put there. */
static bool finish(Queue *queue, GError **error) {
    const Foreign *foreign = queue->kernel->state;
    const Format *format = queue->kernel->op->format;
    Launcher *launcher = queue->state;
    size_t elements = queue->copies ? queue->copies : padded(&foreign->inner, queue->count);
    size_t count = MAX(queue->count, queue->copies);
    size_t blocks = kernel_blocks(&foreign->inner, elements);
    pad(format, launcher->x, queue->inputs.x, queue->count, elements);
    if (queue->kernel->op->arity == 2)
        pad(format, launcher->y, queue->inputs.y, queue->count, elements);
    uint64_t initial =
        foreign->accumulates ? format_bits(format, -0.0) : queue->poison * (UINT64_MAX / 0xff);
    queue->outputs = (void *)launcher_run(launcher, elements, elements, blocks, initial, error);
    if (!queue->outputs || !foreign->accumulates ||
        format_count_equal(format, initial, queue->outputs, count) == 0)
        return queue->outputs != NULL;

    queue->outputs = memcpy(launcher->results, queue->outputs, count * format->size);
    const void *marked =
        launcher_run(launcher, elements, elements, blocks, raw_marker(format), error);
    for (size_t i = 0, unwritten = raw_marker(format); marked && i < count; i++)
        if (format_bits_at(format, marked, i) == unwritten &&
            format_bits_at(format, queue->outputs, i) == initial)
            format_set_bits_at(format, queue->outputs, i, 0);
    return marked != NULL;
}

static bool measure(const Kernel *kernel, Operands typical, G_GNUC_UNUSED bool in_full, json_t *row,
                    GError **error) {
    const Kernel *inner = &((const Foreign *)kernel->state)->inner;
    return inner->backend->measure(inner, typical, false, row, error);
}

static void review(Kernel *kernel) {
    Foreign *foreign = kernel->state;
    kernel_adopt_evidence(kernel, &foreign->inner);
}

const Backend foreign_backend = {load, unload, open_queue, close_queue,
                                 NULL, finish, measure,    review};
