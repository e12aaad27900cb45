#include "harness/sweep/station.h"

/* Runs one kernel on ordinals, and leaves them in the set's batch. */
static const void *evaluate(Station *station, int set, size_t kernel, const uint64_t *ordinals,
                            size_t count, GError **error) {
    Batch *batch = &station->batches[set];
    Queue *queue = &station->queues[set][kernel];
    *batch = (Batch){batch->raw, count, ordinals[0], ordinals[count - 1]};
    station->sweep->op->format->loops()->pack(ordinals, batch->raw, count);
    return queue_submit(queue, batch->raw, count, error) ? queue_collect(queue, error) : NULL;
}

bool station_open(Station *station, const Sweep *sweep, GError **error) {
    const Format *format = sweep->op->format;
    size_t capacity = MAX(plan_capacity(sweep->plan), PROBE_SIZE);
    *station = (Station){.sweep = sweep};
    judge_init(&station->judge, sweep->op, sweep->plan);
    for (int set = 0; set < 2; set++)
        station->batches[set].raw = g_aligned_alloc(capacity, format->size, 64);
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        tally_init(&station->tallies[i], sweep->plan);
        station->entries[i] = (Entry){.at_zero = station->at_zero[i], .kinds = g_malloc(capacity)};
    }
    const uint64_t zeros[] = {format_ordinal(format, 0.0), format_ordinal(format, -0.0)};
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        if (!queue_open(&station->queues[0][i], sweep->kernels[i], capacity, error) ||
            !queue_open(&station->queues[1][i], sweep->kernels[i], capacity, error))
            return false;
        const void *outputs = evaluate(station, 0, i, zeros, 2, error);
        if (!outputs)
            return false;
        format->loops()->widen(outputs, station->at_zero[i], 2);
    }
    return true;
}

bool station_close(Station *station, GError **error) {
    bool clean = true;
    for (size_t i = 0; i < station->sweep->kernel_count; i++) {
        clean &= queue_close(&station->queues[0][i], error);
        clean &= queue_close(&station->queues[1][i], error);
        tally_clear(&station->tallies[i]);
        g_free(station->entries[i].kinds);
    }
    g_aligned_free(station->batches[0].raw);
    g_aligned_free(station->batches[1].raw);
    judge_clear(&station->judge);
    return clean;
}

bool station_submit(Station *station, int set, uint64_t chunk, GError **error) {
    Batch *batch = &station->batches[set];
    plan_fill(station->sweep->plan, chunk, batch);
    for (size_t i = 0; i < station->sweep->kernel_count; i++)
        if (!queue_submit(&station->queues[set][i], batch->raw, batch->count, error))
            return false;
    return true;
}

static bool judge_one(Station *station, int set, size_t kernel, const uint64_t *ordinals,
                      size_t count, Tally *tally, GError **error) {
    Entry *entry = &station->entries[kernel];
    entry->tally = tally;
    entry->outputs = evaluate(station, set, kernel, ordinals, count, error);
    if (!entry->outputs)
        return false;
    judge_batch(&station->judge, &station->batches[set], entry, 1, false);
    return true;
}

/* Tries every input in a window around `centre`. */
static bool refine(Station *station, int set, size_t kernel, uint64_t centre, GError **error) {
    const Plan *plan = station->sweep->plan;
    uint64_t first = centre - MIN(centre - plan->first, PROBE_SIZE / 2);
    size_t count = MIN(plan->last - first, PROBE_SIZE - 1) + 1;
    uint64_t ordinals[PROBE_SIZE];
    for (size_t i = 0; i < PROBE_SIZE; i++)
        ordinals[i] = first + i;
    return judge_one(station, set, kernel, ordinals, count, &station->tallies[kernel], error);
}

bool station_judge(Station *station, int set, GError **error) {
    const Sweep *sweep = station->sweep;
    Entry *entries = station->entries;
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        entries[i].tally = &station->tallies[i];
        entries[i].outputs = queue_collect(&station->queues[set][i], error);
        if (!entries[i].outputs)
            return false;
    }
    judge_batch(&station->judge, &station->batches[set], entries, sweep->kernel_count, true);

    /* A window reuses the batch, so all the centres are read first. */
    uint64_t centres[VARIANT_COUNT] = {0};
    for (size_t i = 0; i < sweep->kernel_count; i++)
        if (entries[i].peak_error > 0)
            centres[i] = batch_ordinal(sweep->plan, &station->batches[set], entries[i].peak);
    for (size_t i = 0; i < sweep->kernel_count; i++)
        if (entries[i].peak_error > 0 && !refine(station, set, i, centres[i], error))
            return false;
    return true;
}

const uint8_t *station_probe(Station *station, size_t kernel, const uint64_t *ordinals,
                             size_t count, GError **error) {
    return judge_one(station, 0, kernel, ordinals, count, NULL, error)
               ? station->entries[kernel].kinds
               : NULL;
}

bool station_examine(Station *station, size_t kernel, uint64_t ordinal, Point *point,
                     GError **error) {
    const uint8_t *kinds = station_probe(station, kernel, &ordinal, 1, error);
    if (!kinds)
        return false;
    const Comparison *comparison = station->judge.comparison;
    *point = (Point){.x = comparison->x[0],
                     .want = comparison->truth.want[0],
                     .error = NAN,
                     .fault = kinds[0],
                     .undecided = !truth_is_settled(&comparison->truth, 0)};
    comparison->format->loops()->widen(station->entries[kernel].outputs, &point->got, 1);
    if (is_finite(point->got) && is_finite(point->want))
        point->error = reference_error(station->judge.reference, point->x, point->got,
                                       comparison->truth.scale[0]);
    return true;
}
