#include "harness/backends/chain.h"

#include "harness/backends/single.h"

/* The steps whose loading has begun. */
typedef struct {
    Kernel *steps;
    size_t count;
} Chain;

static bool load(Kernel *kernel, const Target *target, GError **error) {
    Chain *chain = kernel->state = g_new0(Chain, 1);
    chain->steps = g_new0(Kernel, kernel->candidate->steps.count);
    FOR_EACH (step, kernel->candidate->steps) {
        Kernel *loaded = &chain->steps[chain->count++];
        if (!kernel_load_on(single_backend(&step->candidate, target), loaded, step->problem,
                            &step->candidate, target, error))
            return false;
        kernel_adopt(kernel, loaded);
    }
    return true;
}

static bool unload(Kernel *kernel, GError **error) {
    g_autofree Chain *chain = kernel->state;
    bool clean = true;
    for (size_t i = 0; i < chain->count; i++)
        clean &= kernel_unload(&chain->steps[i], error);
    g_free(chain->steps);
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
    Operands operands = {
        {queue->operands.inputs[0], queue->operands.inputs[queue->kernel->problem->arity - 1]}};
    for (size_t i = 0; i < chain->count; i++) {
        if (!queue_submit(&steps[i], operands, queue->count, error))
            return false;
        operands.inputs[0] = queue_collect(&steps[i], error);
        if (!operands.inputs[0])
            return false;
    }
    queue->outputs = (void *)operands.inputs[0];
    return true;
}

/* A step's counts leave out the load and store that any kernel has, but a chain has them again. */
static void add_instructions(Instructions *sum, const Instructions *step) {
    enum { LOAD_AND_STORE = 2 };
    for (CostKind kind = 0; kind < COST_KINDS; kind++)
        sum->counts[kind] += step->counts[kind];
    sum->counts[COST_MEMORY] += LOAD_AND_STORE;
    sum->total += step->total;
    sum->total += LOAD_AND_STORE;
}

/* Each step is measured on what the steps before it make of the typical inputs. */
static bool measure_steps(const Queue *queue, bool in_full, Cost *cost, GError **error) {
    const Chain *chain = queue->kernel->state;
    const Queue *steps = queue->state;
    for (size_t i = 0; i < chain->count; i++) {
        const Kernel *kernel = &chain->steps[i];
        g_auto(Cost) later = {0};
        if (!kernel->backend->measure(kernel, steps[i].operands, in_full, i == 0 ? cost : &later,
                                      error))
            return false;
        if (cost->timing && later.timing)
            timing_add(cost->timing, later.timing);
        if (cost->instructions && later.instructions)
            add_instructions(cost->instructions, later.instructions);
    }
    return true;
}

static bool measure(const Kernel *kernel, Operands typical, bool in_full, Cost *cost,
                    GError **error) {
    Queue queue;
    bool measured = queue_open(&queue, kernel, TYPICAL_COUNT, error) &&
                    queue_submit(&queue, typical, TYPICAL_COUNT, error) &&
                    queue_collect(&queue, error) && measure_steps(&queue, in_full, cost, error);
    return queue_close(&queue, error) && measured;
}

static void review(Kernel *kernel) {
    Chain *chain = kernel->state;
    for (size_t i = 0; i < chain->count; i++)
        kernel_adopt_evidence(kernel, &chain->steps[i]);
}

const Backend chain_backend = {load, unload, open_queue, close_queue,
                               NULL, finish, measure,    review};
