#include "harness/backends/kernel.h"

#include "base/bits.h"
#include "base/multiples.h"
#include "base/strings.h"

bool kernel_load_on(const Backend *backend, Kernel *kernel, const Problem *problem,
                    const Candidate *candidate, const Target *target, GError **error) {
    *kernel = (Kernel){.backend = backend,
                       .problem = problem,
                       .candidate = candidate,
                       .per_block = DEFAULT_BLOCK,
                       .constants = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                       .progress = target->progress};
    if (candidate->lack)
        return fail_as(ERROR_INAPPLICABLE, error, "%s", candidate->lack);
    return backend->load(kernel, target, error);
}

void kernel_identify(Kernel *kernel, const void *code, size_t size) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *before = kernel->identity;
    g_checksum_update(hash, (const guchar *)(before ? before : ""), -1);
    g_checksum_update(hash, code, (gssize)size);
    kernel->identity = g_strndup(g_checksum_get_string(hash), 32);
}

void kernel_review(Kernel *kernel) {
    if (kernel->backend->review)
        kernel->backend->review(kernel);
}

void kernel_adopt_evidence(Kernel *kernel, Kernel *inner) {
    kernel_review(inner);
    if (!kernel->doubt) {
        kernel->evidence = inner->evidence;
        kernel->doubt = inner->doubt;
    }
}

void kernel_adopt(Kernel *kernel, Kernel *inner) {
    kernel_identify(kernel, inner->identity, strlen(inner->identity));
    kernel->compiler = inner->compiler;
    kernel->arch = inner->arch;
    kernel->measures_time = inner->measures_time;
    kernel_adopt_evidence(kernel, inner);
    strings_add_all(&kernel->warnings, inner->warnings);
    g_array_append_vals(kernel->constants, inner->constants->data, inner->constants->len);
}

static GError **unless_set(GError **error) {
    return error && *error ? NULL : error;
}

bool kernel_unload(Kernel *kernel, GError **error) {
    g_free(kernel->identity);
    g_free(kernel->signature.entry);
    g_strfreev(kernel->warnings);
    g_clear_pointer(&kernel->constants, g_array_unref);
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

static bool start(Queue *queue, GError **error) {
    const Backend *backend = queue->kernel->backend;
    return !backend->start || backend->start(queue, error);
}

bool queue_run(Queue *queue, GError **error) {
    return start(queue, error) && queue->kernel->backend->finish(queue, error);
}

bool queue_submit(Queue *queue, Operands operands, size_t count, GError **error) {
    g_assert(count > 0 && count <= queue->capacity);
    queue->operands = operands;
    queue->count = count;
    queue->shape = (LaunchShape){count, kernel_blocks(queue->kernel, count), NULL};
    queue->poison = poisons[0];
    return start(queue, error);
}

static void blame_unwritten(const Queue *queue, size_t element, GError **error) {
    const Argument *first = &queue->kernel->problem->arguments[0];
    uint64_t bits = format_bits_at(first->format, queue->operands.inputs[0], element);
    error_set(error, "it wrote no output for %s = %s", first->name,
              format_spell(first->format, format_bits_to_ordinal(first->format, bits)).text);
}

const void *queue_collect(Queue *queue, GError **error) {
    const Backend *backend = queue->kernel->backend;
    const Format *format = kernel_output_format(queue->kernel);
    if (!backend->finish(queue, error))
        return NULL;
    if (format_count_equal(format, poisoned(format, 0), queue->outputs, queue->count) == 0)
        return queue->outputs;

    /* A result may happen to be the poison, so an output is unwritten only if it follows it. */
    g_autofree void *before = g_memdup2(queue->outputs, queue->count * format->size);
    queue->poison = poisons[1];
    if (!queue_run(queue, error))
        return NULL;
    for (size_t i = 0; i < queue->count; i++) {
        if (format_bits_at(format, before, i) != poisoned(format, 0) ||
            format_bits_at(format, queue->outputs, i) != poisoned(format, 1))
            continue;
        blame_unwritten(queue, i, error);
        return NULL;
    }
    return queue->outputs;
}

static void *typical_values(const Kernel *kernel, int input) {
    const Format *format = kernel_input_format(kernel, input);
    g_autofree uint64_t *ordinals = g_new(uint64_t, TYPICAL_COUNT);
    uint64_t seed = (uint64_t)input * TYPICAL_COUNT + 1;
    for (uint64_t i = 0; i < TYPICAL_COUNT; i++)
        ordinals[i] = problem_typical(kernel->problem, bits_scramble(seed + i));
    void *values = g_malloc_n(TYPICAL_COUNT, format->size);
    format_pack(format, ordinals, values, TYPICAL_COUNT);
    return values;
}

TypicalOperands kernel_typical(const Kernel *kernel) {
    TypicalOperands typical;
    for (int i = 0; i < MAX_ARITY; i++)
        typical.operands.inputs[i] = typical_values(kernel, i);
    return typical;
}

void typical_operands_clear(TypicalOperands *typical) {
    for (int i = 0; i < MAX_ARITY; i++)
        g_free((void *)typical->operands.inputs[i]);
}

bool kernel_measure(const Kernel *kernel, bool in_full, Cost *cost, GError **error) {
    g_auto(TypicalOperands) typical = kernel_typical(kernel);
    return kernel->backend->measure(kernel, typical.operands, in_full, cost, error);
}

size_t kernel_whole_count(const Kernel *kernel, size_t most) {
    size_t multiple = kernel->signature.multiple;
    size_t full = round_up_to_both(1, kernel->per_block, multiple);
    size_t step = full <= most ? full : multiple;
    return most / step * step;
}

Timer kernel_timer(const Kernel *kernel) {
    size_t output = kernel_output_format(kernel)->size;
    Timer timer = {.op_bytes = output,
                   .twin_bytes = kernel_input_format(kernel, 0)->size + output,
                   .progress = kernel->progress};
    for (int i = 0; i < kernel_inputs(kernel); i++)
        timer.op_bytes += kernel_input_format(kernel, i)->size;
    return timer;
}

size_t kernel_widest_element(const Kernel *kernel) {
    size_t widest = 0;
    for (size_t i = 0; i < kernel->problem->argument_count; i++)
        widest = MAX(widest, kernel->problem->arguments[i].format->size);
    return widest;
}
