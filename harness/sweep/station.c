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
static bool judge(Station *station, int set, Entry *const *entries, size_t count, bool counted,
                  GError **error) {
    bool pairs = station->sweep->plan->arity == 2;
    if (pairs)
        flush_batch(station, &station->batches[set]);
    for (size_t i = 0; i < count; i++) {
        Entry *entry = entries[i];
        size_t kernel = (size_t)(entry - station->entries);
        entry->outputs = queue_collect(&station->queues[set][kernel], error);
        if (!entry->outputs ||
            (pairs && !(entry->flushed = evaluate(station, FLUSHED, kernel, error))))
            return false;
    }
    judge_batch(&station->judge, &station->batches[set], entries, count, counted);
    return true;
}

static bool probe(Station *station, int set, size_t kernel, const Input *inputs, size_t count,
                  Tally *tally, GError **error) {
    bool beside_precise = kernel > 0 && policy_needs_precise(station->sweep->policy);
    Entry *entries[] = {&station->entries[0], &station->entries[kernel]};
    if (beside_precise)
        entries[0]->tally = NULL;
    entries[1]->tally = tally;
    batch_set(&station->batches[set], station->sweep->plan, inputs, count);
    return (!beside_precise || submit(station, set, 0, error)) &&
           submit(station, set, kernel, error) &&
           judge(station, set, entries + !beside_precise, 1 + (size_t)beside_precise, false, error);
}

bool station_survey(Station *station, size_t kernel, uint64_t seed, Tally *tally, GError **error) {
    const Plan *plan = station->sweep->plan;
    Input inputs[PROBE_SIZE];
    unsigned __int128 values = (unsigned __int128)(plan->last - plan->first) + 1;
    for (uint64_t i = 0; i < PROBE_SIZE; i++) {
        uint64_t random = bits_scramble(seed * PROBE_SIZE + i + 1);
        uint64_t x = plan->first + (uint64_t)(values * i / PROBE_SIZE) +
                     random_below(random, (uint64_t)MAX(values / PROBE_SIZE, 1));
        inputs[i] =
            (Input){{x, plan->arity == 2 ? plan_partner(plan, x, bits_scramble(random)) : 0}};
    }
    bool probed = probe(station, 0, kernel, inputs, PROBE_SIZE, tally, error);
    /* Points so far apart would join fault ranges that are not one. */
    tally_forget_ranges(tally);
    return probed;
}

bool station_open(Station *station, const Sweep *sweep, GError **error) {
    const Plan *plan = sweep->plan;
    size_t capacity = MAX(plan_capacity(plan), PROBE_SIZE);
    const size_t capacities[] = {capacity, capacity, plan->arity == 2 ? capacity : 2};
    *station = (Station){.sweep = sweep};
    judge_init(&station->judge, sweep->op, plan, sweep->policy);
    for (int set = 0; set <= FLUSHED; set++)
        batch_init(&station->batches[set], plan, capacities[set]);
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        tally_init(&station->tallies[i], plan);
        const Variant *variant = sweep->kernels[i]->variant;
        uint8_t *bytes = g_malloc_n(capacity, 1 + MAX_TOLERANCES);
        station->entries[i] = (Entry){.variant = variant,
                                      .bound = &sweep->op->bounds[variant - variants],
                                      .kinds = bytes,
                                      .marks = {bytes + capacity, bytes + 2 * capacity}};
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
    Entry *all[VARIANT_COUNT];
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        entries[i].tally = &station->tallies[i];
        all[i] = &entries[i];
    }
    if (!judge(station, set, all, sweep->kernel_count, true, error))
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

const Entry *station_probe(Station *station, size_t kernel, const Input *inputs, size_t count,
                           Tally *tally, GError **error) {
    station->batches[0].section = SECTION_SEARCH;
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
