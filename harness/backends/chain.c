/* A chain of kernels, as a tensor library runs an unfused expression. Each step's result goes
 * through memory, rounded to the type. A step of two arguments takes the result so far, and the
 * chain's last argument. The time is the sum of the steps' own. */
#include "harness/backends/backend.h"

#include "harness/timing/timing.h"

typedef struct {
    Op *ops[CHAIN_MAX_STEPS];
    Kernel steps[CHAIN_MAX_STEPS];
    size_t count;
} Chain;

static bool load(Kernel *kernel, const Target *target, GError **error) {
    Chain *chain = kernel->state = g_new0(Chain, 1);
    while (chain->count < json_array_size(json_object_get(kernel->op->stanza, "steps"))) {
        Op *op = op_new_step(kernel->op, chain->count, error);
        if (!op)
            return false;
        chain->ops[chain->count] = op;
        Kernel *step = &chain->steps[chain->count++];
        if (!kernel_load(step, op, kernel->variant, target, error))
            return false;
        kernel_adopt(kernel, step);
    }
    return true;
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree Chain *chain = kernel->state;
    bool clean = true;
    for (size_t i = 0; i < chain->count; i++) {
        clean &= kernel_unload(&chain->steps[i], error);
        op_free(chain->ops[i]);
    }
    return clean;
}

static bool open_queue(Queue *queue, GError **error) {
    const Chain *chain = queue->kernel->state;
    Queue *steps = queue->state = g_new0(Queue, chain->count);
    for (size_t i = 0; i < chain->count; i++)
        if (!queue_open(&steps[i], &chain->steps[i], queue->capacity, error))
            return false;
    return true;
}

static bool close_queue(Queue *queue, GError **error) {
    const Chain *chain = queue->kernel->state;
    g_autofree Queue *steps = queue->state;
    bool clean = true;
    for (size_t i = 0; i < chain->count; i++)
        clean &= queue_close(&steps[i], error);
    return clean;
}

static bool finish(Queue *queue, GError **error) {
    const Chain *chain = queue->kernel->state;
    Queue *steps = queue->state;
    Operands operands = {queue->inputs.x,
                         queue->kernel->op->arity == 2 ? queue->inputs.y : queue->inputs.x};
    for (size_t i = 0; operands.x && i < chain->count; i++)
        operands.x = queue_submit(&steps[i], operands, queue->count, error)
                         ? queue_collect(&steps[i], error)
                         : NULL;
    queue->outputs = (void *)operands.x;
    return operands.x != NULL;
}

/* The steps' counts leave out the load and store that any kernel has, but a chain has them again.
 */
static void add_instructions(json_t *sum, const json_t *step) {
    const char *kind;
    json_t *count;
    json_object_foreach(sum, kind, count) {
        bool traffic = g_str_equal(kind, "memory") || g_str_equal(kind, "total");
        json_real_set(count, json_real_value(count) + json_number(step, kind) + (traffic ? 2 : 0));
    }
}

/* Each step is measured on what the steps before it make of the typical inputs. */
static bool measure_steps(const Queue *queue, bool in_full, json_t *row, GError **error) {
    const Chain *chain = queue->kernel->state;
    const Queue *steps = queue->state;
    for (size_t i = 0; i < chain->count; i++) {
        const Kernel *kernel = &chain->steps[i];
        g_autoptr(json_t) step = json_object();
        if (!kernel->backend->measure(kernel, steps[i].inputs, in_full, i == 0 ? row : step, error))
            return false;
        if (json_member(step, "timing"))
            json_object_set_new(
                row, "timing", timing_add(json_member(row, "timing"), json_member(step, "timing")));
        if (json_member(step, "instructions"))
            add_instructions(json_member(row, "instructions"), json_member(step, "instructions"));
    }
    return true;
}

static bool measure(const Kernel *kernel, Operands typical, bool in_full, json_t *row,
                    GError **error) {
    Queue queue;
    bool measured = queue_open(&queue, kernel, TYPICAL_COUNT, error) &&
                    queue_submit(&queue, typical, TYPICAL_COUNT, error) &&
                    queue_collect(&queue, error) && measure_steps(&queue, in_full, row, error);
    return queue_close(&queue, error) && measured;
}

static void review(Kernel *kernel) {
    Chain *chain = kernel->state;
    for (size_t i = 0; i < chain->count; i++)
        kernel_adopt_evidence(kernel, &chain->steps[i]);
}

const Backend chain_backend = {load, unload, open_queue, close_queue,
                               NULL, finish, measure,    review};
