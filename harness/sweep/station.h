/* One thread's equipment for a sweep: a judge, and for each kernel its queues and a tally.
 *
 * There are two sets of queues, so that one chunk is evaluated while the other is judged. */
#pragma once

#include "harness/backends/backend.h"
#include "harness/sweep/judge.h"

/* The most inputs in a probe. */
enum { PROBE_SIZE = 2048 };

typedef struct {
    const Op *op;
    const Plan *plan;
    const Policy *policy;
    const Kernel *kernels[VARIANT_COUNT];
    size_t kernel_count;
    int threads;
    /* Called often, from any thread, with the share of the chunks that is done. May be null. */
    void (*progress)(double share);
} Sweep;

typedef struct {
    const Sweep *sweep;
    Judge judge;
    /* The third set is for the inputs with zeros in place of subnormals. */
    Batch batches[3];
    Queue queues[3][VARIANT_COUNT];
    Tally tallies[VARIANT_COUNT];
    Entry entries[VARIANT_COUNT];
} Station;

/* Whether a sample is too thin for neighbours to matter, so that a search takes their place. */
static inline bool sweep_searches(const Sweep *sweep) {
    return plan_is_sample(sweep->plan) && (sweep->op->arity == 2 || sweep->op->format->size == 8);
}

/* Whether or not this succeeds, station_close must follow. */
bool station_open(Station *station, const Sweep *sweep, GError **error);
bool station_close(Station *station, GError **error);

/* Starts all kernels on a chunk, using set 0 or 1. */
bool station_submit(Station *station, int set, uint64_t chunk, GError **error);

/* Judges that chunk into the tallies. Where the sample is dense, it then looks around each kernel's
 * worst input.
 */
bool station_judge(Station *station, int set, GError **error);

/* Judges one kernel at PROBE_SIZE seeded inputs across the whole range, for their errors alone. */
bool station_survey(Station *station, size_t kernel, uint64_t seed, Tally *tally, GError **error);

/* Judges one kernel at up to PROBE_SIZE ascending inputs, and gives its entry, or NULL. They
 * sharpen `tally` unless that is null, and do not count in it. No chunk may be under way. */
const Entry *station_probe(Station *station, size_t kernel, const Input *inputs, size_t count,
                           Tally *tally, GError **error);

typedef struct {
    double got, want;
    double error; /* in ULP; NaN where there is none */
    Fault fault;
    bool undecided;
} Point;

/* All about one input. No chunk may be under way. */
bool station_examine(Station *station, size_t kernel, Input input, Point *point, GError **error);
