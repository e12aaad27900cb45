/* One thread's equipment for a sweep: a judge, and for each kernel its queues and a tally.
 *
 * There are two sets of queues, so that one chunk is evaluated while the other is judged. */
#pragma once

#include "harness/backends/backend.h"
#include "harness/sweep/critical.h"
#include "harness/sweep/judge.h"

/* The most inputs in a probe. */
enum { PROBE_SIZE = 2048 };

typedef struct {
    const Op *op;
    const Plan *plan;
    const Policy *policy;
    const Critical *critical;
    const Kernel *kernels[VARIANT_COUNT];
    size_t kernel_count;
    const Kernel *advised; /* that of fast math, whose ranges advice shows; may be null */
    int threads;
    /* Called often, from any thread, with the share of the chunks that is done. May be null. */
    void (*progress)(double share);
} Sweep;

typedef struct {
    const Sweep *sweep;
    Judge judge;
    /* The third set is for the stand-ins of flush.h. */
    Batch batches[3];
    uint32_t *places;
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

/* For the rest, no chunk may be under way. */

/* Judges one kernel at PROBE_SIZE seeded inputs across the whole range, for their errors alone. */
bool station_survey(Station *station, size_t kernel, uint64_t seed, Tally *tally, GError **error);

/* Some inputs for one kernel, outside the sample. */
typedef struct {
    size_t kernel;
    const Input *inputs; /* up to PROBE_SIZE, ascending */
    size_t count;
    Tally *tally; /* null to find the faults only */
    InputUse use;
    uint32_t section;
} Probe;

/* Judges them, and gives the kernel's entry, or NULL. */
const Entry *station_probe(Station *station, Probe probe, GError **error);

/* Holds all inputs from `low` to `high`, which is at most CHUNK_CELLS of one argument, to the
 * policy. `kernels` has a bit for each kernel to run. */
bool station_hold_all(Station *station, uint64_t low, uint64_t high, uint32_t kernels,
                      GError **error);

/* The raw results for some inputs, unjudged, or NULL. They last until the next call. */
const void *station_evaluate(Station *station, size_t kernel, const Input *inputs, size_t count,
                             GError **error);

/* The same for one input, launched as many times over as one of the kernel's tail_counts says. */
const void *station_evaluate_tail(Station *station, size_t kernel, Input input, size_t copies,
                                  GError **error);

typedef struct {
    double got, want;
    double error; /* in ULP; NaN where there is none */
    Fault fault;
    bool undecided;
} Point;

/* One of the outputs of such a launch. */
typedef struct {
    size_t copies, index;
} Place;

#define IN_BODY ((Place){0, 0})

/* All about one input. It sharpens `tally` unless that is null. */
bool station_examine(Station *station, size_t kernel, Input input, Place place, Tally *tally,
                     Point *point, GError **error);
