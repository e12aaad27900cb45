#include "harness/inputs/plan.h"

#include "base/strings.h"

#include <math.h>

/* An exhaustive run of more inputs than this would take days. */
#define MAX_CELLS (UINT64_C(1) << 40)

static Input *landmark(const Plan *plan, size_t index) {
    return &g_array_index(plan->landmarks, Input, index);
}

int input_compare(const void *a, const void *b) {
    const uint64_t *first = ((const Input *)a)->at;
    const uint64_t *second = ((const Input *)b)->at;
    int i = first[0] == second[0];
    return (first[i] > second[i]) - (first[i] < second[i]);
}

static bool in_range(const Plan *plan, Input input) {
    bool inside = true;
    for (int i = 0; i < plan->arity; i++)
        inside &= input.at[i] >= plan->first && input.at[i] <= plan->last;
    return inside;
}

static void tidy(GArray *inputs, const Plan *plan, bool (*keeps)(const Plan *, Input)) {
    Input *all = (Input *)inputs->data;
    g_array_sort(inputs, input_compare);
    guint kept = 0;
    for (guint i = 0; i < inputs->len; i++)
        if (keeps(plan, all[i]) && (kept == 0 || input_compare(&all[i], &all[kept - 1]) != 0))
            all[kept++] = all[i];
    g_array_set_size(inputs, kept);
}

void inputs_tidy(GArray *inputs, const Plan *plan) {
    tidy(inputs, plan, plan_contains);
}

void plan_add_landmarks(Plan *plan, const GArray *inputs) {
    GArray *all = plan->landmarks;
    bool had_any = all->len > 0;
    tidy(g_array_append_vals(all, inputs->data, inputs->len), plan, in_range);
    plan->chunks += plan->arity == 2 && !had_any && all->len > 0;
}

static bool list_points(Plan *plan, char *const *points, GError **error) {
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    g_array_set_size(inputs, (guint)strings_count(points));
    for (guint i = 0; i < inputs->len; i++)
        if (!input_parse(plan->format, plan->arity, points[i], &g_array_index(inputs, Input, i),
                         error))
            return false;
    plan_add_landmarks(plan, inputs);
    plan->chunks = plan->landmarks->len;
    plan->first = landmark(plan, 0)->at[0];
    plan->last = landmark(plan, plan->chunks - 1)->at[0];
    return true;
}

static bool divide_range(Plan *plan, const Selection *selection, GError **error) {
    const Format *format = plan->format;
    const char *range = selection->range;
    if (range && !range_parse(format, range, &plan->first, &plan->last, error))
        return false;
    unsigned __int128 values = (unsigned __int128)(plan->last - plan->first) + 1;
    unsigned __int128 inputs =
        plan->arity == 1 ? values : MIN(values, MAX_CELLS) * MIN(values, MAX_CELLS);
    uint64_t samples = selection->samples.value;
    if (samples == 0)
        samples = UINT64_C(1) << (format->size == 8 ? 20 : 24);
    bool all = selection->exhaustive || inputs < 2 * (unsigned __int128)samples ||
               (plan->arity == 1 && format->size <= 2);
    if ((all ? inputs : samples) > MAX_CELLS)
        return fail(
            error,
            "that is more than 2^40 inputs in %s; use a narrower --range, or fewer --samples",
            format->name);
    plan->coverage = all ? COVER_ALL : COVER_SAMPLE;
    plan->stride = all || plan->arity == 2 ? 1 : (uint64_t)MIN(values / samples, UINT64_MAX / 4);
    plan->cells = all || plan->arity == 1 ? (uint64_t)((inputs - 1) / plan->stride + 1) : samples;
    plan->chunks = (plan->cells - 1) / CHUNK_CELLS + 1;
    return true;
}

bool plan_init(Plan *plan, const Format *format, int arity, const Selection *selection,
               GError **error) {
    *plan = (Plan){
        .format = format,
        .arity = arity,
        .shards = 1,
        .last = format_last_ordinal(format),
        .seed = selection->seed,
        .landmarks = g_array_new(FALSE, FALSE, sizeof(Input)),
        .hints = g_array_new(FALSE, FALSE, sizeof(Input)),
        .infinity = format_ordinal(format, INFINITY),
    };
    bool listed = strings_count(selection->at) > 0;
    if (!(listed ? list_points(plan, selection->at, error) : divide_range(plan, selection, error)))
        return false;
    plan->lowest = plan->first;
    plan->highest = plan->last;
    if (arity == 2)
        for (guint i = 0; i < plan->landmarks->len; i++) {
            plan->lowest = MIN(plan->lowest, landmark(plan, i)->at[1]);
            plan->highest = MAX(plan->highest, landmark(plan, i)->at[1]);
        }
    /* Enough sections for some shards, but long enough to keep the fault ranges few. */
    plan->section_chunks = MIN((plan->chunks + 15) / 16, 256);
    plan->region_shift = shift_to_fit(plan->first, plan->last, MAX_REGIONS);
    return true;
}

void plan_clear(Plan *plan) {
    g_clear_pointer(&plan->landmarks, g_array_unref);
    g_clear_pointer(&plan->hints, g_array_unref);
}

bool plan_contains(const Plan *plan, Input input) {
    return plan->coverage == COVER_LISTED
               ? g_array_binary_search(plan->landmarks, &input, input_compare, NULL)
               : in_range(plan, input);
}

bool plan_is_nan(const Plan *plan, uint64_t ordinal) {
    return ordinal > plan->infinity || ordinal < plan_minus_infinity(plan);
}

size_t plan_capacity(const Plan *plan) {
    return plan->coverage == COVER_LISTED ? 1
                                          : MIN(plan->cells, CHUNK_CELLS) + plan->landmarks->len;
}

Pattern plan_pattern(const Plan *plan, Input input) {
    return (Pattern)format_ordinal_to_bits(plan->format, input.at[0]) << 64 |
           (plan->arity == 2 ? format_ordinal_to_bits(plan->format, input.at[1]) : 0);
}

size_t plan_region_count(const Plan *plan) {
    return (plan->last >> plan->region_shift) - (plan->first >> plan->region_shift) + 2;
}

size_t plan_region(const Plan *plan, uint64_t ordinal) {
    return plan_is_nan(plan, ordinal)
               ? plan_region_count(plan) - 1
               : (ordinal >> plan->region_shift) - (plan->first >> plan->region_shift);
}

static uint64_t end_of_group(const Plan *plan, uint64_t ordinal, int shift) {
    return MIN(ordinal | ((UINT64_C(1) << shift) - 1), plan->infinity);
}

void plan_region_bounds(const Plan *plan, size_t region, uint64_t *low, uint64_t *high) {
    if (region == plan_region_count(plan) - 1) {
        *low = *high = plan->infinity + 1;
        return;
    }
    uint64_t start = ((plan->first >> plan->region_shift) + region) << plan->region_shift;
    *low = MAX(MAX(start, plan->first), plan_minus_infinity(plan));
    *high = MIN(end_of_group(plan, *low, plan->region_shift), plan->last);
}

uint64_t plan_stretch_end(const Plan *plan, uint64_t ordinal) {
    if (ordinal < plan_minus_infinity(plan))
        return plan_minus_infinity(plan) - 1;
    if (ordinal > plan->infinity)
        return UINT64_MAX;
    return end_of_group(plan, ordinal, MIN(plan->region_shift, plan->format->precision - 1));
}
