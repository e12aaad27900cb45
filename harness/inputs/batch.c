/* Fills batches with a plan's inputs. */
#include "harness/inputs/plan.h"

#include "base/bits.h"

void batch_init(Batch *batch, const Plan *plan, size_t capacity) {
    char *raw = g_aligned_alloc(capacity * (size_t)plan->arity, plan->format->size, 64);
    *batch = (Batch){.raw = {raw, raw + (plan->arity == 2 ? capacity * plan->format->size : 0)}};
}

void batch_clear(Batch *batch) {
    g_aligned_free(batch->raw[0]);
}

Input batch_input(const Plan *plan, const Batch *batch, size_t index) {
    return (Input){{batch_ordinal(plan, batch, 0, index),
                    plan->arity == 2 ? batch_ordinal(plan, batch, 1, index) : 0}};
}

size_t batch_count_until(const Plan *plan, const Batch *batch, size_t start, uint64_t limit) {
    size_t low = start;
    for (size_t high = batch->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (batch_ordinal(plan, batch, 0, middle) <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low - start;
}

enum { STAGED = 1024 };

/* Ordinals on their way into a batch. */
typedef struct {
    const Plan *plan;
    Batch *batch;
    size_t count;
    uint64_t ordinals[MAX_ARITY][STAGED];
} Staging;

static void flush(Staging *staging) {
    const Format *format = staging->plan->format;
    Batch *batch = staging->batch;
    for (int i = 0; i < staging->plan->arity; i++)
        format_pack(format, staging->ordinals[i],
                    (char *)batch->raw[i] + batch->count * format->size, staging->count);
    batch->count += staging->count;
    staging->count = 0;
}

static inline void stage(Staging *staging, uint64_t x, uint64_t y) {
    staging->ordinals[0][staging->count] = x;
    staging->ordinals[1][staging->count] = y;
    if (++staging->count == STAGED)
        flush(staging);
}

void batch_set(Batch *batch, const Plan *plan, const Input *inputs, size_t count) {
    Staging staging = {.plan = plan, .batch = batch};
    batch->count = 0;
    batch->low = inputs[0].at[0];
    batch->high = inputs[count - 1].at[0];
    for (size_t i = 0; i < count; i++)
        stage(&staging, inputs[i].at[0], inputs[i].at[1]);
    flush(&staging);
}

/* The input that a sample takes from the cell that begins at `start`. */
static inline uint64_t pick_in_cell(const Plan *plan, uint64_t start, uint64_t key) {
    uint64_t width = MIN(plan->stride - 1, plan->last - start) + 1;
    return start + random_below(bits_scramble(start + key), width);
}

bool plan_samples(const Plan *plan, Input input) {
    uint64_t x = input.at[0];
    return g_array_binary_search(plan->landmarks, &input, input_compare, NULL) ||
           (plan->arity == 1 && x == pick_in_cell(plan, x - (x - plan->first) % plan->stride,
                                                  bits_scramble(~plan->seed)));
}

static void stage_sample(const Plan *plan, const Batch *batch, uint64_t cells, Staging *staging) {
    const Input *landmarks = (const Input *)plan->landmarks->data;
    size_t next = 0;
    size_t end = plan->landmarks->len;
    while (next < end && landmarks[next].at[0] < batch->low)
        next++;
    uint64_t key = bits_scramble(~plan->seed);
    for (uint64_t cell = 0, start = batch->low; cell < cells; cell++, start += plan->stride) {
        uint64_t pick = pick_in_cell(plan, start, key);
        for (; next < end && landmarks[next].at[0] <= pick; next++)
            if (landmarks[next].at[0] != pick)
                stage(staging, landmarks[next].at[0], 0);
        stage(staging, pick, 0);
    }
    for (; next < end && landmarks[next].at[0] <= batch->high; next++)
        stage(staging, landmarks[next].at[0], 0);
}

uint64_t plan_partner(const Plan *plan, uint64_t x, uint64_t random) {
    const Format *format = plan->format;
    const int bits = 8 * (int)format->size;
    uint64_t more = bits_scramble(random);
    uint64_t y = x;
    if (random % 3 == 1) {
        /* Distances of every size, from none to 32 binades. */
        int widest = format_is_float(format) ? format->precision + 4 : bits - 1;
        y += random_below(more, UINT64_C(2) << random_below(random, (uint64_t)widest)) *
             (random & 4 ? 1 : UINT64_MAX);
    } else if (random % 3 == 2 && format_is_float(format)) {
        /* From 2^-8 to 2^8. */
        uint64_t lowest = (uint64_t)(-8 - format->emin + 1) << (format->precision - 1);
        y = format_sign_bit(format) + lowest + random_below(more, UINT64_C(8) << format->precision);
        /* Some with few bits, so that integers come up. */
        y &= random & 48 ? UINT64_MAX : UINT64_MAX << (format->precision - 4);
    }
    y = (random & 8) && format_is_float(format) ? format_last_ordinal(format) - y : y;
    bool usable = random % 3 != 0 && y >= plan->first && y <= plan->last;
    return usable ? y : plan->first + random_below(more, plan->last - plan->first + 1);
}

void plan_spread(const Plan *plan, uint64_t low, uint64_t high, uint64_t seed, Input *inputs,
                 size_t count) {
    unsigned __int128 values = (unsigned __int128)(high - low) + 1;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t random = bits_scramble(seed * count + i + 1);
        uint64_t x = low + (uint64_t)(values * i / count) +
                     random_below(random, (uint64_t)MAX(values / count, 1));
        inputs[i] =
            (Input){{x, plan->arity == 2 ? plan_partner(plan, x, bits_scramble(random)) : 0}};
    }
}

static void stage_pairs(const Plan *plan, uint64_t first, uint64_t cells, Staging *staging) {
    uint64_t values = plan->last - plan->first + 1;
    unsigned __int128 step =
        (((unsigned __int128)(plan->last - plan->first) + 1) << 32) / plan->cells;
    uint64_t key = bits_scramble(~plan->seed);
    for (uint64_t cell = first; cell < first + cells; cell++) {
        if (plan->coverage == COVER_ALL) {
            stage(staging, plan->first + cell / values, plan->first + cell % values);
            continue;
        }
        uint64_t random = bits_scramble(cell + key);
        uint64_t start = (uint64_t)(cell * step >> 32);
        uint64_t width = (uint64_t)MIN(step >> 32, UINT64_MAX);
        uint64_t x = plan->first + start + random_below(random, MAX(width, 1));
        stage(staging, x, plan_partner(plan, x, bits_scramble(random)));
    }
}

void plan_fill(const Plan *plan, uint64_t chunk, Batch *batch) {
    const Input *landmarks = (const Input *)plan->landmarks->data;
    uint64_t first = chunk * CHUNK_CELLS;
    batch->section = (uint32_t)(chunk / plan->section_chunks);
    if (plan->coverage == COVER_LISTED) {
        batch_set(batch, plan, &landmarks[chunk], 1);
        return;
    }
    if (first >= plan->cells) {
        batch_set(batch, plan, landmarks, plan->landmarks->len);
        return;
    }
    uint64_t cells = MIN(plan->cells - first, CHUNK_CELLS);
    Staging staging = {.plan = plan, .batch = batch};
    batch->count = 0;
    batch->low = plan->first + first * plan->stride;
    batch->high =
        first + cells == plan->cells ? plan->last : batch->low + (cells * plan->stride - 1);
    if (plan->arity == 2)
        stage_pairs(plan, first, cells, &staging);
    else if (plan_is_sample(plan))
        stage_sample(plan, batch, cells, &staging);
    else
        format_count_up(plan->format, batch->low, batch->raw[0], batch->count = cells);
    flush(&staging);
}
