#include "harness/sweep/thread.h"

#include "harness/judge/flush.h"

static bool submit(SweepThread *thread, int set, size_t kernel, size_t copies, GError **error) {
    const Batch *batch = &thread->batches[set];
    Queue *queue = &thread->kernels[kernel].queues[set];
    queue->copies = copies;
    return queue_submit(queue, (Operands){{batch->raw[0], batch->raw[1]}}, batch->count, error);
}

static const void *evaluate(SweepThread *thread, int set, size_t kernel, size_t copies,
                            GError **error) {
    if (!submit(thread, set, kernel, copies, error))
        return NULL;
    return queue_collect(&thread->kernels[kernel].queues[set], error);
}

/* Gives an evaluation its results for the stand-ins. They may be more than a queue has room for. */
static bool evaluate_stand_ins(SweepThread *thread, size_t kernel, GError **error) {
    const Batch *all = &thread->batches[STAND_IN_SET];
    Queue *queue = &thread->kernels[kernel].queues[STAND_IN_SET];
    for (size_t first = 0; first < all->count; first += queue->capacity) {
        size_t count = MIN(all->count - first, queue->capacity);
        size_t offset = first * thread->sweep->plan->format->size;
        Operands operands = {{(char *)all->raw[0] + offset, (char *)all->raw[1] + offset}};
        if (!queue_submit(queue, operands, count, error) || !queue_collect(queue, error))
            return false;
        flush_distribute(&thread->judge, count, thread->places + first / STAND_INS, queue->outputs,
                         &thread->kernels[kernel].evaluation);
    }
    return true;
}

static uint32_t bit_of(size_t kernel) {
    return UINT32_C(1) << kernel;
}

/* Collects the outputs of some kernels for a set's batch, and judges them from `place` on. */
static bool judge(SweepThread *thread, int set, uint32_t kernels, size_t place, InputUse use,
                  GError **error) {
    const Sweep *sweep = thread->sweep;
    bool with_stand_ins = sweep_is_of_floats(sweep) && sweep->plan->arity == 2;
    if (with_stand_ins)
        flush_substitute(sweep->plan, &thread->batches[set], &thread->batches[STAND_IN_SET],
                         thread->places);
    Evaluation *evaluations[MAX_SWEPT];
    size_t count = 0;
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        if (!(kernels & bit_of(i)))
            continue;
        const char *outputs = queue_collect(&thread->kernels[i].queues[set], error);
        if (!outputs || (with_stand_ins && !evaluate_stand_ins(thread, i, error)))
            return false;
        evaluations[count] = &thread->kernels[i].evaluation;
        evaluations[count++]->outputs = outputs + place * thread->judge.output->size;
    }
    judge_batch(&thread->judge, &thread->batches[set], evaluations, count, use);
    return true;
}

/* Runs and judges the set's batch for some kernels, whose evaluations have been given their
 * tallies. If the policy needs precise, that runs too. */
static bool run_and_judge(SweepThread *thread, int set, uint32_t kernels, TailPlace place,
                          InputUse use, GError **error) {
    if (policy_needs_precise(thread->sweep->policy) && !(kernels & bit_of(0))) {
        kernels |= bit_of(0);
        thread->kernels[0].evaluation.tally = NULL;
    }
    for (size_t i = 0; i < thread->sweep->kernel_count; i++)
        if ((kernels & bit_of(i)) && !submit(thread, set, i, place.copies, error))
            return false;
    return judge(thread, set, kernels, place.index, use, error);
}

static bool judge_one(SweepThread *thread, int set, InputProbe probe, TailPlace place,
                      GError **error) {
    thread->kernels[probe.kernel].evaluation.tally = probe.tally;
    return run_and_judge(thread, set, bit_of(probe.kernel), place, probe.use, error);
}

const Evaluation *thread_probe(SweepThread *thread, InputProbe probe, GError **error) {
    batch_set(&thread->batches[0], thread->sweep->plan, probe.inputs, probe.count);
    thread->batches[0].section = probe.section;
    if (!judge_one(thread, 0, probe, IN_BODY, error))
        return NULL;
    return &thread->kernels[probe.kernel].evaluation;
}

bool thread_survey(SweepThread *thread, size_t kernel, uint64_t seed, Tally *tally,
                   GError **error) {
    const Plan *plan = thread->sweep->plan;
    Input inputs[PROBE_SIZE];
    plan_spread(plan, plan->first, plan->last, seed, inputs, PROBE_SIZE);
    InputProbe probe = {kernel, inputs, PROBE_SIZE, tally, INPUTS_SEARCHED, SECTION_SEARCH};
    thread->batches[0].sparse = true;
    bool judged = thread_probe(thread, probe, error) != NULL;
    thread->batches[0].sparse = false;
    return judged;
}

/* For floats of one argument. */
static bool prepare_singles(SweepThread *thread, GError **error) {
    const Plan *plan = thread->sweep->plan;
    /* All subnormals of one sign have the same stand-ins. */
    const Input subnormals[] = {{{format_ordinal(plan->format, -0.0) - 1}},
                                {{format_ordinal(plan->format, 0.0) + 1}}};
    batch_set(&thread->batches[0], plan, subnormals, 2);
    flush_substitute(plan, &thread->batches[0], &thread->batches[STAND_IN_SET], thread->places);
    for (size_t i = 0; i < thread->sweep->kernel_count; i++) {
        if (!evaluate_stand_ins(thread, i, error))
            return false;
        /* With a large error known from the start, the stretches where errors are small and all but
         * equal have no rivals for MPFR to tell apart. */
        if (plan->cells >= CHUNK_CELLS &&
            !thread_survey(thread, i, 0, thread->kernels[i].tally, error))
            return false;
    }
    return true;
}

bool thread_open(SweepThread *thread, const Sweep *sweep, const Critical *critical,
                 GError **error) {
    const Plan *plan = sweep->plan;
    /* A chunk of a small sample is less than thread_check_all brings. */
    bool checks_all = sweep->policy->tolerance_count > 0 && plan_is_sample(plan);
    size_t capacity = MAX(plan_capacity(plan), checks_all ? CHUNK_CELLS : PROBE_SIZE);
    size_t flushable = plan->arity == 2 ? capacity : 2;
    const size_t batch_sizes[QUEUE_SETS] = {capacity, capacity, STAND_INS * flushable};
    const size_t queue_sizes[QUEUE_SETS] = {capacity, capacity,
                                            STAND_INS * MIN(flushable, PROBE_SIZE)};
    *thread =
        (SweepThread){.sweep = sweep, .critical = critical, .places = g_new(uint32_t, flushable)};
    judge_init(&thread->judge, sweep->problem, plan, sweep->policy);
    for (int set = 0; set < QUEUE_SETS; set++)
        batch_init(&thread->batches[set], plan, batch_sizes[set]);
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        thread->kernels[i].tally = tally_new();
        evaluation_init(&thread->kernels[i].evaluation, &thread->judge,
                        sweep->kernels[i]->candidate, capacity);
    }
    for (size_t i = 0; i < sweep->kernel_count; i++)
        for (int set = 0; set < QUEUE_SETS; set++)
            if (!queue_open(&thread->kernels[i].queues[set], sweep->kernels[i], queue_sizes[set],
                            error))
                return false;
    return !sweep_is_of_floats(sweep) || plan->arity != 1 || prepare_singles(thread, error);
}

bool thread_close(SweepThread *thread, GError **error) {
    bool clean = true;
    for (size_t i = 0; i < thread->sweep->kernel_count; i++) {
        for (int set = 0; set < QUEUE_SETS; set++)
            clean &= queue_close(&thread->kernels[i].queues[set], error);
        tally_free(thread->kernels[i].tally);
        evaluation_clear(&thread->kernels[i].evaluation);
    }
    g_free(thread->places);
    for (int set = 0; set < QUEUE_SETS; set++)
        batch_clear(&thread->batches[set]);
    judge_clear(&thread->judge);
    return clean;
}

bool thread_submit(SweepThread *thread, int set, uint64_t chunk, GError **error) {
    plan_fill(thread->sweep->plan, chunk, &thread->batches[set]);
    for (size_t i = 0; i < thread->sweep->kernel_count; i++)
        if (!submit(thread, set, i, 0, error))
            return false;
    return true;
}

/* Tries every input in a window around `centre`. */
static bool refine(SweepThread *thread, int set, size_t kernel, uint64_t centre, GError **error) {
    const Plan *plan = thread->sweep->plan;
    uint64_t first = centre - MIN(centre - plan->first, PROBE_SIZE / 2);
    Input inputs[PROBE_SIZE];
    for (size_t i = 0; i < PROBE_SIZE; i++)
        inputs[i] = (Input){{first + i}};
    batch_set(&thread->batches[set], plan, inputs, MIN(plan->last - first, PROBE_SIZE - 1) + 1);
    InputProbe probe = {
        .kernel = kernel, .tally = thread->kernels[kernel].tally, .use = INPUTS_SEARCHED};
    return judge_one(thread, set, probe, IN_BODY, error);
}

static void use_own_tallies(SweepThread *thread) {
    for (size_t i = 0; i < thread->sweep->kernel_count; i++)
        thread->kernels[i].evaluation.tally = thread->kernels[i].tally;
}

bool thread_judge(SweepThread *thread, int set, GError **error) {
    const Sweep *sweep = thread->sweep;
    use_own_tallies(thread);
    if (!judge(thread, set, UINT32_MAX, 0, INPUTS_COUNTED, error))
        return false;
    if (sweep_searches(sweep))
        return true;

    /* A window reuses the batch and the evaluations, so all the centres are read first. */
    uint64_t centres[MAX_SWEPT] = {0};
    uint32_t erring = 0;
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        const Evaluation *evaluation = &thread->kernels[i].evaluation;
        if (evaluation->peak_error > 0) {
            erring |= bit_of(i);
            centres[i] = batch_ordinal(sweep->plan, &thread->batches[set], 0, evaluation->peak);
        }
    }
    for (size_t i = 0; i < sweep->kernel_count; i++)
        if ((erring & bit_of(i)) && !refine(thread, set, i, centres[i], error))
            return false;
    return true;
}

bool thread_check_all(SweepThread *thread, uint64_t low, uint64_t high, uint32_t kernels,
                      GError **error) {
    Batch *batch = &thread->batches[0];
    batch->low = low;
    batch->high = high;
    batch->count = high - low + 1;
    format_count_up(thread->sweep->plan->format, low, batch->raw[0], batch->count);
    use_own_tallies(thread);
    return run_and_judge(thread, 0, kernels, IN_BODY, INPUTS_CHECKED, error);
}

const void *thread_evaluate(SweepThread *thread, size_t kernel, const Input *inputs, size_t count,
                            GError **error) {
    batch_set(&thread->batches[1], thread->sweep->plan, inputs, count);
    return evaluate(thread, 1, kernel, 0, error);
}

const void *thread_evaluate_tail(SweepThread *thread, size_t kernel, Input input, size_t copies,
                                 GError **error) {
    batch_set(&thread->batches[1], thread->sweep->plan, &input, 1);
    return evaluate(thread, 1, kernel, copies, error);
}

bool thread_examine(SweepThread *thread, size_t kernel, Input input, TailPlace place, Tally *tally,
                    Examination *point, GError **error) {
    batch_set(&thread->batches[0], thread->sweep->plan, &input, 1);
    thread->batches[0].section = SECTION_SEARCH;
    InputProbe probe = {.kernel = kernel, .tally = tally, .use = INPUTS_SEARCHED};
    if (!judge_one(thread, 0, probe, place, error))
        return false;
    *point = judge_examine(&thread->judge, &thread->kernels[kernel].evaluation);
    return true;
}
