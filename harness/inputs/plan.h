/* Which inputs a run covers, and how they are cut into chunks and regions.
 *
 * For one argument, the selected ordinals are cut into cells of `stride`. A sample takes one seeded
 * input from each, so it covers every binade evenly, and adds the landmarks. For two arguments it
 * spreads x evenly and draws a y for each, and the landmarks are a last chunk. Chunks are fixed by
 * the plan alone, which is why results do not depend on the threads. Runs of chunks are sections,
 * which shards take in turn. */
#pragma once

#include "model/selection.h"
#include "model/tally.h"

enum { CHUNK_CELLS = 1 << 16 };

typedef enum {
    COVER_LISTED, /* the landmarks are all there is, each a chunk of its own */
    COVER_ALL,
    COVER_SAMPLE
} Coverage;

typedef struct {
    const Format *format; /* of every input */
    int arity;
    Coverage coverage;
    uint64_t first, last;     /* the ordinals that each argument may have; if listed, that x has */
    uint64_t lowest, highest; /* those that any argument has */
    uint64_t stride;          /* for one argument */
    uint64_t cells;
    uint64_t seed;
    GArray *landmarks; /* Input, ascending */
    GArray *hints;     /* those of them that the sample has only because the stanza names them */
    uint64_t chunks;
    uint64_t section_chunks;
    uint64_t shard, shards; /* this run has the sections that leave the remainder `shard` */
    bool is_shard;
    uint64_t infinity; /* the ordinal of +inf */
    int region_shift;
} Plan;

/* Raw inputs in the order of x's ordinals, which are some of those from `low` to `high`. */
typedef struct {
    void *raw[MAX_ARITY]; /* for one argument, the same twice */
    size_t count;
    uint64_t low, high;
    uint32_t section; /* whose work it is */
    bool sparse;      /* the inputs are far apart, so they say nothing of those between */
} Batch;

bool plan_init(Plan *plan, const Format *format, int arity, const Selection *selection,
               GError **error);
void plan_clear(Plan *plan);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

/* Adds those of the inputs that the plan's range contains. */
void plan_add_landmarks(Plan *plan, const GArray *inputs);

static inline bool plan_is_sample(const Plan *plan) {
    return plan->coverage == COVER_SAMPLE;
}

/* The searches are a section of their own. */
#define SECTION_SEARCH UINT32_MAX

static inline bool plan_owns(const Plan *plan, uint64_t section) {
    return section % plan->shards == plan->shard;
}

static inline uint64_t plan_minus_infinity(const Plan *plan) {
    return format_last_ordinal(plan->format) - plan->infinity;
}

/* The section whose chunks reach over this x. The plan must be of one argument, and not listed. */
static inline uint32_t plan_section(const Plan *plan, uint64_t x) {
    return (uint32_t)((x - plan->first) / plan->stride / CHUNK_CELLS / plan->section_chunks);
}

/* Whether a sample has the input, as a landmark or as the one that a cell gives. */
bool plan_samples(const Plan *plan, Input input);

bool plan_contains(const Plan *plan, Input input);
bool plan_is_nan(const Plan *plan, uint64_t ordinal);

/* The most inputs that a chunk can have. */
size_t plan_capacity(const Plan *plan);
void plan_fill(const Plan *plan, uint64_t chunk, Batch *batch);

/* A second argument for x, from random bits: any value, one near x or -x, or one of moderate size.
 */
uint64_t plan_partner(const Plan *plan, uint64_t x, uint64_t random);

/* Seeded inputs whose x rises evenly from `low` to `high`. */
void plan_spread(const Plan *plan, uint64_t low, uint64_t high, uint64_t seed, Input *inputs,
                 size_t count);

/* Orders inputs by x, and then by y. */
int input_compare(const void *a, const void *b);

/* Sorts inputs, and drops those that are repeated or that the plan does not contain. */
void inputs_tidy(GArray *inputs, const Plan *plan);

/* One of `count` values, from random bits. A count of 0 stands for 2^64. */
static inline uint64_t random_below(uint64_t random, uint64_t count) {
    return count ? (uint64_t)((unsigned __int128)random * count >> 64) : random;
}

void batch_init(Batch *batch, const Plan *plan, size_t capacity);
void batch_clear(Batch *batch);
void batch_set(Batch *batch, const Plan *plan, const Input *inputs, size_t count);

static inline uint64_t batch_ordinal(const Plan *plan, const Batch *batch, int argument,
                                     size_t index) {
    return format_bits_to_ordinal(plan->format,
                                  format_bits_at(plan->format, batch->raw[argument], index));
}

Input batch_input(const Plan *plan, const Batch *batch, size_t index);

Pattern plan_pattern(const Plan *plan, Input input);

/* The number of the batch's inputs, from `start` on, whose x is at most `limit`. */
size_t batch_count_until(const Plan *plan, const Batch *batch, size_t start, uint64_t limit);

/* The least shift that leaves the ordinals from `low` to `high` no more than `parts` values. */
static inline int shift_to_fit(uint64_t low, uint64_t high, uint64_t parts) {
    int shift = 0;
    while ((high >> shift) - (low >> shift) >= parts)
        shift++;
    return shift;
}

/* Regions divide the range of x evenly by ordinal, into MAX_REGIONS parts or fewer. Over all of
 * f32 they are the binades. All NaNs are the last region. */
size_t plan_region_count(const Plan *plan);
size_t plan_region(const Plan *plan, uint64_t ordinal);
void plan_region_bounds(const Plan *plan, size_t region, uint64_t *low, uint64_t *high);

/* The last ordinal of the unbroken stretch that shares a region and a binade with this one. */
uint64_t plan_stretch_end(const Plan *plan, uint64_t ordinal);
