#include "harness/sweep/plan.h"

#include "base/bits.h"
#include "harness/catalog/op.h"

#include <math.h>

static uint64_t landmark(const Plan *plan, size_t index) {
    return g_array_index(plan->landmarks, uint64_t, index);
}

static int compare_ordinals(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void plan_add_landmarks(Plan *plan, const GArray *ordinals) {
    GArray *all = plan->landmarks;
    g_array_append_vals(all, ordinals->data, ordinals->len);
    g_array_sort(all, compare_ordinals);
    guint kept = 0;
    for (guint i = 0; i < all->len; i++) {
        uint64_t ordinal = landmark(plan, i);
        if (ordinal >= plan->first && ordinal <= plan->last &&
            (kept == 0 || ordinal != landmark(plan, kept - 1)))
            g_array_index(all, uint64_t, kept++) = ordinal;
    }
    g_array_set_size(all, kept);
}

static bool list_points(Plan *plan, const json_t *points, GError **error) {
    g_autoptr(GArray) ordinals = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i < json_array_size(points); i++) {
        double value = 0;
        if (!format_parse(plan->format, json_string_value(json_array_get(points, i)), &value,
                          error))
            return false;
        uint64_t ordinal = format_ordinal(plan->format, value);
        g_array_append_val(ordinals, ordinal);
    }
    plan_add_landmarks(plan, ordinals);
    plan->chunks = plan->landmarks->len;
    plan->first = landmark(plan, 0);
    plan->last = landmark(plan, plan->chunks - 1);
    return true;
}

static bool divide_range(Plan *plan, const json_t *selection, GError **error) {
    const char *range = json_text(selection, "range");
    double low = 0;
    double high = 0;
    if (range && !range_parse(plan->format, range, &low, &high, error))
        return false;
    if (range) {
        plan->first = format_ordinal(plan->format, low);
        plan->last = format_ordinal(plan->format, high);
    }
    /* The count of inputs is span + 1, which need not fit in 64 bits. */
    uint64_t span = plan->last - plan->first;
    uint64_t samples = (uint64_t)json_integer_value(json_object_get(selection, "samples"));
    samples = samples ? samples : DEFAULT_SAMPLES;
    plan->stride = json_flag(selection, "exhaustive")
                       ? 1
                       : MAX(span / samples + (span % samples == samples - 1), 1);
    plan->chunks = span / plan->stride / CHUNK_CELLS + 1;
    return true;
}

bool plan_init(Plan *plan, const Format *format, const json_t *selection, GError **error) {
    *plan = (Plan){
        .format = format,
        .last = format_last_ordinal(format),
        .seed = (uint64_t)json_integer_value(json_object_get(selection, "seed")),
        .landmarks = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .infinity = format_ordinal(format, INFINITY),
    };
    const json_t *points = json_object_get(selection, "at");
    if (!(json_array_size(points) > 0 ? list_points(plan, points, error)
                                      : divide_range(plan, selection, error)))
        return false;
    while (plan->region_shift < format->precision - 1 && plan_region_count(plan) > PLAN_REGIONS + 1)
        plan->region_shift++;
    return true;
}

void plan_clear(Plan *plan) {
    g_clear_pointer(&plan->landmarks, g_array_unref);
}

bool plan_contains(const Plan *plan, uint64_t ordinal) {
    if (plan->stride == 0)
        return g_array_binary_search(plan->landmarks, &ordinal, compare_ordinals, NULL);
    return ordinal >= plan->first && ordinal <= plan->last;
}

static uint64_t minus_infinity(const Plan *plan) {
    return format_last_ordinal(plan->format) - plan->infinity;
}

bool plan_is_nan(const Plan *plan, uint64_t ordinal) {
    return ordinal > plan->infinity || ordinal < minus_infinity(plan);
}

size_t plan_capacity(const Plan *plan) {
    return plan->stride ? CHUNK_CELLS + plan->landmarks->len : 1;
}

/* Ordinals on their way into a batch. */
typedef struct {
    const Format *format;
    Batch *batch;
    size_t count;
    uint64_t ordinals[1024];
} Staging;

static void flush(Staging *staging) {
    Batch *batch = staging->batch;
    staging->format->loops()->pack(staging->ordinals,
                                   (char *)batch->raw + batch->count * staging->format->size,
                                   staging->count);
    batch->count += staging->count;
    staging->count = 0;
}

static void stage(Staging *staging, uint64_t ordinal) {
    staging->ordinals[staging->count++] = ordinal;
    if (staging->count == G_N_ELEMENTS(staging->ordinals))
        flush(staging);
}

static void stage_sample(const Plan *plan, const Batch *batch, uint64_t cells, Staging *staging) {
    size_t next = 0;
    while (next < plan->landmarks->len && landmark(plan, next) < batch->low)
        next++;
    uint64_t key = bits_scramble(~plan->seed);
    for (uint64_t cell = 0, start = batch->low; cell < cells; cell++, start += plan->stride) {
        uint64_t width = MIN(plan->stride - 1, batch->high - start) + 1;
        uint64_t pick =
            start + (uint64_t)((unsigned __int128)bits_scramble(start + key) * width >> 64);
        for (; next < plan->landmarks->len && landmark(plan, next) <= pick; next++)
            if (landmark(plan, next) != pick)
                stage(staging, landmark(plan, next));
        stage(staging, pick);
    }
    for (; next < plan->landmarks->len && landmark(plan, next) <= batch->high; next++)
        stage(staging, landmark(plan, next));
}

void plan_fill(const Plan *plan, uint64_t chunk, Batch *batch) {
    uint64_t cells = 1;
    if (plan->stride == 0) {
        batch->low = batch->high = landmark(plan, chunk);
    } else {
        bool last = chunk == plan->chunks - 1;
        batch->low = plan->first + chunk * CHUNK_CELLS * plan->stride;
        batch->high = last ? plan->last : batch->low + (CHUNK_CELLS * plan->stride - 1);
        cells = (batch->high - batch->low) / plan->stride + 1;
    }
    batch->count = 0;
    Staging staging = {.format = plan->format, .batch = batch};
    if (plan_is_sample(plan)) {
        stage_sample(plan, batch, cells, &staging);
        flush(&staging);
        return;
    }
    while (batch->count < cells) {
        uint64_t start = batch->low + batch->count;
        for (size_t i = 0; i < G_N_ELEMENTS(staging.ordinals); i++)
            staging.ordinals[i] = start + i;
        staging.count = MIN(cells - batch->count, G_N_ELEMENTS(staging.ordinals));
        flush(&staging);
    }
}

uint64_t batch_ordinal(const Plan *plan, const Batch *batch, size_t index) {
    return format_bits_to_ordinal(plan->format, format_bits_at(plan->format, batch->raw, index));
}

size_t batch_count_until(const Plan *plan, const Batch *batch, size_t start, uint64_t limit) {
    size_t low = start;
    for (size_t high = batch->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (batch_ordinal(plan, batch, middle) <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low - start;
}

size_t plan_region_count(const Plan *plan) {
    return (plan->last >> plan->region_shift) - (plan->first >> plan->region_shift) + 2;
}

size_t plan_region(const Plan *plan, uint64_t ordinal) {
    return plan_is_nan(plan, ordinal)
               ? plan_region_count(plan) - 1
               : (ordinal >> plan->region_shift) - (plan->first >> plan->region_shift);
}

void plan_region_bounds(const Plan *plan, size_t region, uint64_t *low, uint64_t *high) {
    if (region == plan_region_count(plan) - 1) {
        *low = *high = plan->infinity + 1;
        return;
    }
    uint64_t start = ((plan->first >> plan->region_shift) + region) << plan->region_shift;
    *low = MAX(MAX(start, plan->first), minus_infinity(plan));
    *high = MIN(plan_stretch_end(plan, *low), plan->last);
}

uint64_t plan_stretch_end(const Plan *plan, uint64_t ordinal) {
    if (ordinal < minus_infinity(plan))
        return minus_infinity(plan) - 1;
    if (ordinal > plan->infinity)
        return UINT64_MAX;
    return MIN(ordinal | ((UINT64_C(1) << plan->region_shift) - 1), plan->infinity);
}
