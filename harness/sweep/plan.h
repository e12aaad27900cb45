/* Which inputs a run covers, and how they are cut into chunks and regions.
 *
 * The selected ordinals are cut into cells of `stride`. A sample takes one seeded input from each,
 * so it covers every binade evenly, and adds the landmarks. A stride of 1 is an exhaustive sweep.
 * Chunks are fixed by the plan alone, which is why results do not depend on the threads. */
#pragma once

#include "base/json.h"
#include "reference/format.h"

enum { CHUNK_CELLS = 1 << 16, PLAN_REGIONS = 512, DEFAULT_SAMPLES = 1 << 24 };

typedef struct {
    const Format *format;
    uint64_t first, last; /* ordinals */
    uint64_t stride;      /* 0 if the landmarks are all there is, each a chunk of its own */
    uint64_t seed;
    GArray *landmarks; /* ordinals, ascending */
    uint64_t chunks;
    uint64_t infinity; /* the ordinal of +inf */
    int region_shift;
} Plan;

/* Raw inputs in the order of their ordinals, which are a part of those from `low` to `high`. */
typedef struct {
    void *raw;
    size_t count;
    uint64_t low, high;
} Batch;

/* `selection` has "exhaustive", "samples", "seed", "range" and "at", as on the command line. */
bool plan_init(Plan *plan, const Format *format, const json_t *selection, GError **error);
void plan_clear(Plan *plan);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

/* Adds those of the ordinals that the plan's range contains. */
void plan_add_landmarks(Plan *plan, const GArray *ordinals);

static inline bool plan_is_sample(const Plan *plan) {
    return plan->stride > 1;
}

bool plan_contains(const Plan *plan, uint64_t ordinal);
bool plan_is_nan(const Plan *plan, uint64_t ordinal);

/* The most inputs that a chunk can have. */
size_t plan_capacity(const Plan *plan);
void plan_fill(const Plan *plan, uint64_t chunk, Batch *batch);

uint64_t batch_ordinal(const Plan *plan, const Batch *batch, size_t index);

/* The number of the batch's inputs, from `start` on, whose ordinals are at most `limit`. */
size_t batch_count_until(const Plan *plan, const Batch *batch, size_t start, uint64_t limit);

/* Regions divide the range evenly by ordinal, into PLAN_REGIONS parts or fewer, none of which spans
 * two binades. So over all f32 inputs they are the binades. All NaNs are the last region. */
size_t plan_region_count(const Plan *plan);
size_t plan_region(const Plan *plan, uint64_t ordinal);
void plan_region_bounds(const Plan *plan, size_t region, uint64_t *low, uint64_t *high);

/* The last ordinal of the unbroken stretch that shares a region with this one. */
uint64_t plan_stretch_end(const Plan *plan, uint64_t ordinal);
