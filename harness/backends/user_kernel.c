#include "harness/backends/user_kernel.h"

#include "base/multiples.h"
#include "base/strings.h"
#include "harness/backends/emulated.h"
#include "harness/backends/gpu.h"
#include "harness/backends/launcher.h"
#include "harness/backends/trials.h"

typedef struct {
    Kernel inner;
    bool accumulates;
} UserState;

/* A GPU lets a load past the end go unnoticed, and the emulator does not. Whatever else that finds,
 * such as a race, may do no harm on this GPU, and is a warning. A kernel that the emulator cannot
 * load, as without nvdisasm or for an old GPU, is left to the GPU's trials. */
static bool try_on_emulator(Kernel *kernel, const Target *gpu, GError **error) {
    const Target target = {.arch = gpu->arch, .progress = gpu->progress, .profile = gpu->profile};
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GError) failure = NULL;
    Habits habits = {0};
    Kernel emulated;
    if (kernel_load_on(&emulator_backend, &emulated, kernel->problem, kernel->candidate, &target,
                       &refusal))
        trials_run(&emulated, &habits, &failure);
    kernel_unload(&emulated, NULL);
    if (!failure)
        return true;
    if (habits.per_block > 0 && strstr(failure->message, "out-of-bounds"))
        return fail(error, "%s", failure->message);
    strings_take(&kernel->warnings,
                 g_strdup_printf("on the emulator this kernel fails: %s", failure->message));
    return true;
}

/* One less than a power of two leaves the longest tail for each width of vector up to that. The
 * others leave shorter tails, a tail beside other blocks, and a last block that is all but full. */
static void choose_tail_counts(Kernel *kernel, const Kernel *inner) {
    size_t multiple = inner->signature.multiple;
    size_t full = round_up_to_both(1, inner->per_block, multiple);
    const size_t counts[TAIL_COUNTS] = {31 * multiple, multiple, full + 29 * multiple,
                                        full + 2 * multiple, 2 * full - multiple};
    if (inner->signature.takes_count)
        memcpy(kernel->tail_counts, counts, sizeof counts);
}

static bool load(Kernel *kernel, const Target *target, GError **error) {
    UserState *user = kernel->state = g_new0(UserState, 1);
    Kernel *inner = &user->inner;
    Habits habits;
    if (!kernel_load_on(target->gpu ? &gpu_backend : &emulator_backend, inner, kernel->problem,
                        kernel->candidate, target, error) ||
        (target->gpu && !try_on_emulator(kernel, target, error)) ||
        !trials_run(inner, &habits, error))
        return false;
    inner->per_block = habits.per_block;
    choose_tail_counts(kernel, inner);
    user->accumulates = habits.accumulates;
    kernel_adopt(kernel, inner);
    memcpy((void *)kernel->signature.declared, (void *)inner->signature.declared,
           sizeof inner->signature.declared);
    return true;
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree UserState *user = kernel->state;
    return kernel_unload(&user->inner, error);
}

/* A multiple of 16 as well, so that any vector divides it. */
static size_t padded(const Kernel *inner, size_t count) {
    size_t block = inner->per_block * (inner->per_block % 16 ? 16 : 1);
    return round_up_to_both(count, block, inner->signature.multiple);
}

static bool open_queue(Queue *queue, GError **error) {
    const UserState *user = queue->kernel->state;
    Launcher *launcher = queue->state = g_new0(Launcher, 1);
    size_t capacity = queue->capacity;
    for (size_t i = 0; i < TAIL_COUNTS; i++)
        capacity = MAX(capacity, queue->kernel->tail_counts[i]);
    return launcher_open(launcher, &user->inner, padded(&user->inner, capacity), error);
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
    const UserState *user = queue->kernel->state;
    const Format *format = kernel_output_format(queue->kernel);
    Launcher *launcher = queue->state;
    size_t elements = queue->copies ? queue->copies : padded(&user->inner, queue->count);
    size_t count = MAX(queue->count, queue->copies);
    size_t blocks = kernel_blocks(&user->inner, elements);
    for (int i = 0; i < queue->kernel->problem->arity; i++)
        pad(kernel_input_format(queue->kernel, i), launcher->inputs[i], queue->operands.inputs[i],
            queue->count, elements);
    uint64_t initial =
        user->accumulates ? format_bits(format, -0.0) : queue->poison * (UINT64_MAX / 0xff);
    queue->outputs = (void *)launcher_run(launcher, elements, elements, blocks, initial, error);
    if (!queue->outputs || !user->accumulates ||
        format_count_equal(format, initial, queue->outputs, count) == 0)
        return queue->outputs != NULL;

    queue->outputs = memcpy(launcher->results, queue->outputs, count * format->size);
    const void *marked =
        launcher_run(launcher, elements, elements, blocks, raw_marker(format), error);
    if (!marked)
        return false;
    uint64_t unwritten = raw_marker(format);
    for (size_t i = 0; i < count; i++)
        if (format_bits_at(format, marked, i) == unwritten &&
            format_bits_at(format, queue->outputs, i) == initial)
            format_set_bits_at(format, queue->outputs, i, 0);
    return true;
}

const Kernel *user_kernel_inner(const Kernel *kernel) {
    return &((const UserState *)kernel->state)->inner;
}

static bool measure(const Kernel *kernel, Operands typical, G_GNUC_UNUSED bool in_full, Cost *cost,
                    GError **error) {
    const Kernel *inner = user_kernel_inner(kernel);
    return inner->backend->measure(inner, typical, false, cost, error);
}

static void review(Kernel *kernel) {
    UserState *user = kernel->state;
    kernel_adopt_evidence(kernel, &user->inner);
}

const Backend user_kernel_backend = {load, unload, open_queue, close_queue,
                                     NULL, finish, measure,    review};
