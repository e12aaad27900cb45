#include "harness/sweep/station.h"

enum { FLUSHED = 2 };

static bool submit(Station *station, int set, size_t kernel, GError **error) {
    const Batch *batch = &station->batches[set];
    return queue_submit(&station->queues[set][kernel], (Operands){batch->raw[0], batch->raw[1]},
                        batch->count, error);
}

static const void *evaluate(Station *station, int set, size_t kernel, GError **error) {
    return submit(station, set, kernel, error) ? queue_collect(&station->queues[set][kernel], error)
                                               : NULL;
}

/* Copies a batch of pairs, with the zero of its sign in place of each subnormal. */
static void flush_batch(Station *station, const Batch *batch) {
    const Format *format = station->sweep->plan->format;
    const uint64_t sign = format_sign_bit(format);
    const uint64_t smallest_normal = UINT64_C(1) << (format->precision - 1);
    Batch *flushed = &station->batches[FLUSHED];
    flushed->count = batch->count;
    for (int argument = 0; argument < MAX_ARITY; argument++) {
        memcpy(flushed->raw[argument], batch->raw[argument], batch->count * format->size);
        for (size_t i = 0; i < batch->count; i++) {
            uint64_t bits = format_bits_at(format, batch->raw[argument], i);
            uint64_t zero = bits & sign;
            if (bits - zero < smallest_normal)
                memcpy((char *)flushed->raw[argument] + i * format->size, &zero, format->size);
        }
    }
}

/* Collects the outputs of some kernels for a set's batch, and judges them. */
static bool judge(Station *station, int set, size_t first, size_t count, bool counted,
                  GError **error) {
    bool pairs = station->sweep->plan->arity == 2;
    if (pairs)
        flush_batch(station, &station->batches[set]);
    for (size_t i = first; i < first + count; i++) {
        Entry *entry = &station->entries[i];
        entry->outputs = queue_collect(&station->queues[set][i], error);
        if (!entry->outputs || (pairs && !(entry->flushed = evaluate(station, FLUSHED, i, error))))
            return false;
    }
    judge_batch(&station->judge, &station->batches[set], &station->entries[first], count, counted);
    return true;
}

static bool probe(Station *station, int set, size_t kernel, const Input *inputs, size_t count,
                  Tally *tally, GError **error) {
    station->entries[kernel].tally = tally;
    batch_set(&station->batches[set], station->sweep->plan, inputs, count);
    return submit(station, set, kernel, error) && judge(station, set, kernel, 1, false, error);
}

/* A first look across the whole range. With a large error known from the start, the stretches where
 * errors are small and all but equal have no candidates for MPFR to tell apart. */
static bool pilot(Station *station, size_t kernel, GError **error) {
    enum { POINTS = 1024 };
    const Plan *plan = station->sweep->plan;
    Input inputs[POINTS];
    uint64_t step = (plan->last - plan->first) / POINTS;
    for (uint64_t i = 0; i < POINTS; i++)
        inputs[i] = (Input){{plan->first + i * step + random_below(bits_scramble(i + 1), step)}};
    Tally *tally = &station->tallies[kernel];
    bool probed = probe(station, 0, kernel, inputs, POINTS, tally, error);
    /* Points so far apart would join fault ranges that are not one. */
    for (Fault kind = 0; kind < FAULT_KINDS; kind++) {
        faults_clear(&tally->faults[kind]);
        faults_init(&tally->faults[kind]);
    }
    return probed;
}

bool station_open(Station *station, const Sweep *sweep, GError **error) {
    const Plan *plan = sweep->plan;
    size_t capacity = MAX(plan_capacity(plan), PROBE_SIZE);
    const size_t capacities[] = {capacity, capacity, plan->arity == 2 ? capacity : 2};
    *station = (Station){.sweep = sweep};
    judge_init(&station->judge, sweep->op, plan);
    for (int set = 0; set <= FLUSHED; set++)
        batch_init(&station->batches[set], plan, capacities[set]);
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        tally_init(&station->tallies[i], plan);
        station->entries[i] =
            (Entry){.bound = &sweep->op->bounds[sweep->kernels[i]->variant - variants],
                    .kinds = g_malloc(capacity)};
    }
    const Input zeros[] = {{{format_ordinal(plan->format, 0.0)}},
                           {{format_ordinal(plan->format, -0.0)}}};
    batch_set(&station->batches[FLUSHED], plan, zeros, 2);
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        for (int set = 0; set <= FLUSHED; set++)
            if (!queue_open(&station->queues[set][i], sweep->kernels[i], capacities[set], error))
                return false;
        if (plan->arity == 1 &&
            !(station->entries[i].flushed = evaluate(station, FLUSHED, i, error)))
            return false;
        if (plan->arity == 1 && plan->cells >= CHUNK_CELLS && !pilot(station, i, error))
            return false;
    }
    return true;
}

bool station_close(Station *station, GError **error) {
    bool clean = true;
    for (size_t i = 0; i < station->sweep->kernel_count; i++) {
        for (int set = 0; set <= FLUSHED; set++)
            clean &= queue_close(&station->queues[set][i], error);
        tally_clear(&station->tallies[i]);
        g_free(station->entries[i].kinds);
    }
    for (int set = 0; set <= FLUSHED; set++)
        batch_clear(&station->batches[set]);
    judge_clear(&station->judge);
    return clean;
}

bool station_submit(Station *station, int set, uint64_t chunk, GError **error) {
    plan_fill(station->sweep->plan, chunk, &station->batches[set]);
    for (size_t i = 0; i < station->sweep->kernel_count; i++)
        if (!submit(station, set, i, error))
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
    return probe(station, set, kernel, inputs, MIN(plan->last - first, PROBE_SIZE - 1) + 1,
                 &station->tallies[kernel], error);
}

bool station_judge(Station *station, int set, GError **error) {
    const Sweep *sweep = station->sweep;
    Entry *entries = station->entries;
    for (size_t i = 0; i < sweep->kernel_count; i++)
        entries[i].tally = &station->tallies[i];
    if (!judge(station, set, 0, sweep->kernel_count, true, error))
        return false;
    if (sweep_searches(sweep))
        return true;

    /* A window reuses the batch, so all the centres are read first. */
    uint64_t centres[VARIANT_COUNT] = {0};
    for (size_t i = 0; i < sweep->kernel_count; i++)
        if (entries[i].peak_error > 0)
            centres[i] = batch_ordinal(sweep->plan, &station->batches[set], 0, entries[i].peak);
    for (size_t i = 0; i < sweep->kernel_count; i++)
        if (entries[i].peak_error > 0 && !refine(station, set, i, centres[i], error))
            return false;
    return true;
}

const Entry *station_probe(Station *station, size_t kernel, const Input *inputs, size_t count,
                           Tally *tally, GError **error) {
    return probe(station, 0, kernel, inputs, count, tally, error) ? &station->entries[kernel]
                                                                  : NULL;
}

bool station_examine(Station *station, size_t kernel, Input input, Point *point, GError **error) {
    const Entry *entry = station_probe(station, kernel, &input, 1, NULL, error);
    if (!entry)
        return false;
    const Comparison *comparison = station->judge.comparison;
    *point = (Point){.want = comparison->truth.want[0],
                     .error = NAN,
                     .fault = entry->kinds[0],
                     .undecided = !truth_is_settled(&comparison->truth, 0)};
    format_widen(comparison->format, entry->outputs, &point->got, 1);
    if (is_finite(point->got) && is_finite(point->want))
        point->error = reference_error(station->judge.reference, comparison->x[0], comparison->y[0],
                                       point->got)
                           .ulps;
    return true;
}
