#include "harness/sweep/station.h"

#include "harness/sweep/flush.h"

enum { STAND_IN_SET = 2 };

static bool submit(Station *station, int set, size_t kernel, size_t copies, GError **error) {
    const Batch *batch = &station->batches[set];
    Queue *queue = &station->queues[set][kernel];
    queue->copies = copies;
    return queue_submit(queue, (Operands){batch->raw[0], batch->raw[1]}, batch->count, error);
}

static const void *evaluate(Station *station, int set, size_t kernel, size_t copies,
                            GError **error) {
    return submit(station, set, kernel, copies, error)
               ? queue_collect(&station->queues[set][kernel], error)
               : NULL;
}

/* Gives an entry its results for the stand-ins. They may be more than a queue holds. */
static bool evaluate_stand_ins(Station *station, size_t kernel, GError **error) {
    const Plan *plan = station->sweep->plan;
    const Batch *all = &station->batches[STAND_IN_SET];
    Queue *queue = &station->queues[STAND_IN_SET][kernel];
    for (size_t first = 0; first < all->count; first += queue->capacity) {
        Batch some = {.count = MIN(all->count - first, queue->capacity)};
        size_t offset = first * plan->format->size;
        Operands operands = {(char *)all->raw[0] + offset, (char *)all->raw[1] + offset};
        if (!queue_submit(queue, operands, some.count, error) || !queue_collect(queue, error))
            return false;
        flush_distribute(plan, &some, station->places + first / STAND_INS, queue->outputs,
                         &station->entries[kernel]);
    }
    return true;
}

/* Collects the outputs of some kernels for a set's batch, and judges them from `place` on. */
static bool judge(Station *station, int set, Entry *const *entries, size_t count, size_t place,
                  InputUse use, GError **error) {
    const Plan *plan = station->sweep->plan;
    if (plan->arity == 2)
        flush_substitute(plan, &station->batches[set], &station->batches[STAND_IN_SET],
                         station->places);
    for (size_t i = 0; i < count; i++) {
        size_t kernel = (size_t)(entries[i] - station->entries);
        const char *outputs = queue_collect(&station->queues[set][kernel], error);
        if (!outputs || (plan->arity == 2 && !evaluate_stand_ins(station, kernel, error)))
            return false;
        entries[i]->outputs = outputs + place * plan->format->size;
    }
    judge_batch(&station->judge, &station->batches[set], entries, count, use);
    return true;
}

/* Runs and judges the set's batch for one kernel, with precise before it if the policy needs that.
 */
static bool judge_one(Station *station, int set, Probe probe, Place place, GError **error) {
    bool beside_precise = probe.kernel > 0 && policy_needs_precise(station->sweep->policy);
    Entry *entries[] = {&station->entries[0], &station->entries[probe.kernel]};
    if (beside_precise)
        entries[0]->tally = NULL;
    entries[1]->tally = probe.tally;
    return (!beside_precise || submit(station, set, 0, place.copies, error)) &&
           submit(station, set, probe.kernel, place.copies, error) &&
           judge(station, set, entries + !beside_precise, 1 + (size_t)beside_precise, place.index,
                 probe.use, error);
}

const Entry *station_probe(Station *station, Probe probe, GError **error) {
    batch_set(&station->batches[0], station->sweep->plan, probe.inputs, probe.count);
    station->batches[0].section = probe.section;
    return judge_one(station, 0, probe, IN_BODY, error) ? &station->entries[probe.kernel] : NULL;
}

bool station_survey(Station *station, size_t kernel, uint64_t seed, Tally *tally, GError **error) {
    const Plan *plan = station->sweep->plan;
    Input inputs[PROBE_SIZE];
    plan_spread(plan, plan->first, plan->last, seed, inputs, PROBE_SIZE);
    station->batches[0].sparse = true;
    const Entry *entry = station_probe(
        station, (Probe){kernel, inputs, PROBE_SIZE, tally, INPUTS_SEARCHED, SECTION_SEARCH},
        error);
    station->batches[0].sparse = false;
    return entry != NULL;
}

static void open_entry(Entry *entry, const Sweep *sweep, size_t kernel, size_t capacity) {
    const Variant *variant = sweep->kernels[kernel]->variant;
    *entry = (Entry){.variant = variant,
                     .bound = &sweep->op->bounds[variant - variants],
                     .flushes = op_flushes(sweep->op, variant),
                     .kinds = g_malloc_n(capacity, 1 + MAX_TOLERANCES)};
    for (size_t i = 0; i < MAX_TOLERANCES; i++)
        entry->marks[i] = entry->kinds + (i + 1) * capacity;
    for (size_t i = 0; i < STAND_INS; i++)
        entry->flushed[i] =
            g_malloc0_n(sweep->plan->arity == 2 ? capacity : 2, sweep->plan->format->size);
}

bool station_open(Station *station, const Sweep *sweep, GError **error) {
    const Plan *plan = sweep->plan;
    /* A chunk of a small sample is less than station_hold_all brings. */
    bool holds_all = sweep->policy->tolerance_count > 0 && plan_is_sample(plan);
    size_t capacity = MAX(plan_capacity(plan), holds_all ? CHUNK_CELLS : PROBE_SIZE);
    size_t flushable = plan->arity == 2 ? capacity : 2;
    const size_t capacities[] = {capacity, capacity, STAND_INS * MIN(flushable, PROBE_SIZE)};
    *station = (Station){.sweep = sweep, .places = g_new(uint32_t, flushable)};
    judge_init(&station->judge, sweep->op, plan, sweep->policy);
    for (int set = 0; set <= STAND_IN_SET; set++)
        batch_init(&station->batches[set], plan,
                   set == STAND_IN_SET ? STAND_INS * flushable : capacity);
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        tally_init(&station->tallies[i], plan);
        open_entry(&station->entries[i], sweep, i, capacity);
    }
    /* With one argument, all subnormals of one sign have the same stand-ins. */
    const Input subnormals[] = {{{format_ordinal(plan->format, -0.0) - 1}},
                                {{format_ordinal(plan->format, 0.0) + 1}}};
    batch_set(&station->batches[0], plan, subnormals, 2);
    flush_substitute(plan, &station->batches[0], &station->batches[STAND_IN_SET], station->places);
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        for (int set = 0; set <= STAND_IN_SET; set++)
            if (!queue_open(&station->queues[set][i], sweep->kernels[i], capacities[set], error))
                return false;
        if (plan->arity == 1 && !evaluate_stand_ins(station, i, error))
            return false;
        /* With a large error known from the start, the stretches where errors are small and all but
         * equal have no candidates for MPFR to tell apart. */
        if (plan->arity == 1 && plan->cells >= CHUNK_CELLS &&
            !station_survey(station, i, 0, &station->tallies[i], error))
            return false;
    }
    return true;
}

bool station_close(Station *station, GError **error) {
    bool clean = true;
    for (size_t i = 0; i < station->sweep->kernel_count; i++) {
        for (int set = 0; set <= STAND_IN_SET; set++)
            clean &= queue_close(&station->queues[set][i], error);
        tally_clear(&station->tallies[i]);
        g_free(station->entries[i].kinds);
        for (size_t kind = 0; kind < STAND_INS; kind++)
            g_free(station->entries[i].flushed[kind]);
    }
    g_free(station->places);
    for (int set = 0; set <= STAND_IN_SET; set++)
        batch_clear(&station->batches[set]);
    judge_clear(&station->judge);
    return clean;
}

bool station_submit(Station *station, int set, uint64_t chunk, GError **error) {
    plan_fill(station->sweep->plan, chunk, &station->batches[set]);
    for (size_t i = 0; i < station->sweep->kernel_count; i++)
        if (!submit(station, set, i, 0, error))
            return false;
    return true;
}

/* Tries every input in a window around `centre`. */
static bool refine(Station *station, int set, size_t kernel, uint64_t centre, GError **error) {
    const Plan *plan = station->sweep->plan;
    uint64_t first = centre - MIN(centre - plan->first, PROBE_SIZE / 2);
    Input inputs[PROBE_SIZE];
    for (size_t i = 0; i < PROBE_SIZE; i++)
        inputs[i] = (Input){{first + i}};
    batch_set(&station->batches[set], plan, inputs, MIN(plan->last - first, PROBE_SIZE - 1) + 1);
    Probe probe = {.kernel = kernel, .tally = &station->tallies[kernel], .use = INPUTS_SEARCHED};
    return judge_one(station, set, probe, IN_BODY, error);
}

bool station_judge(Station *station, int set, GError **error) {
    const Sweep *sweep = station->sweep;
    Entry *entries = station->entries;
    Entry *all[VARIANT_COUNT];
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        entries[i].tally = &station->tallies[i];
        all[i] = &entries[i];
    }
    if (!judge(station, set, all, sweep->kernel_count, 0, INPUTS_COUNTED, error))
        return false;
    if (sweep_searches(sweep))
        return true;

    /* A window reuses the batch and the entries, so all the centres are read first. */
    uint64_t centres[VARIANT_COUNT] = {0};
    bool erring[VARIANT_COUNT] = {false};
    for (size_t i = 0; i < sweep->kernel_count; i++)
        if ((erring[i] = entries[i].peak_error > 0))
            centres[i] = batch_ordinal(sweep->plan, &station->batches[set], 0, entries[i].peak);
    for (size_t i = 0; i < sweep->kernel_count; i++)
        if (erring[i] && !refine(station, set, i, centres[i], error))
            return false;
    return true;
}

bool station_hold_all(Station *station, uint64_t low, uint64_t high, uint32_t kernels,
                      GError **error) {
    const Sweep *sweep = station->sweep;
    Batch *batch = &station->batches[0];
    batch->low = low;
    batch->high = high;
    batch->count = high - low + 1;
    format_count_up(sweep->plan->format, low, batch->raw[0], batch->count);
    Entry *entries[VARIANT_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        bool wanted = kernels >> i & 1;
        if (!wanted && !(i == 0 && policy_needs_precise(sweep->policy)))
            continue;
        entries[count] = &station->entries[i];
        entries[count++]->tally = wanted ? &station->tallies[i] : NULL;
        if (!submit(station, 0, i, 0, error))
            return false;
    }
    return judge(station, 0, entries, count, 0, INPUTS_HELD, error);
}

const void *station_evaluate(Station *station, size_t kernel, const Input *inputs, size_t count,
                             GError **error) {
    batch_set(&station->batches[1], station->sweep->plan, inputs, count);
    return evaluate(station, 1, kernel, 0, error);
}

const void *station_evaluate_tail(Station *station, size_t kernel, Input input, size_t copies,
                                  GError **error) {
    batch_set(&station->batches[1], station->sweep->plan, &input, 1);
    return evaluate(station, 1, kernel, copies, error);
}

bool station_examine(Station *station, size_t kernel, Input input, Place place, Tally *tally,
                     Point *point, GError **error) {
    batch_set(&station->batches[0], station->sweep->plan, &input, 1);
    station->batches[0].section = SECTION_SEARCH;
    Probe probe = {.kernel = kernel, .tally = tally, .use = INPUTS_SEARCHED};
    if (!judge_one(station, 0, probe, place, error))
        return false;
    const Entry *entry = &station->entries[kernel];
    const Comparison *comparison = station->judge.comparison;
    *point = (Point){.want = comparison->truth.want[0],
                     .error = NAN,
                     .fault = entry->kinds[0],
                     .undecided = !truth_is_settled(&comparison->truth, 0)};
    point->got = format_value_at(comparison->format, entry->outputs, 0);
    if (is_finite(point->got) && is_finite(point->want))
        point->error = reference_error(station->judge.reference, comparison->x[0], comparison->y[0],
                                       point->got)
                           .ulps;
    return true;
}
