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
    const Kernel *kernels[VARIANT_COUNT];
    size_t kernel_count;
    int threads;
    /* Called often, from any thread, with the share of the chunks that is done. May be null. */
    void (*progress)(double share);
} Sweep;

typedef struct {
    const Sweep *sweep;
    Judge judge;
    Batch batches[2];
    Queue queues[2][VARIANT_COUNT];
    Tally tallies[VARIANT_COUNT];
    Entry entries[VARIANT_COUNT];
    double at_zero[VARIANT_COUNT][2];
} Station;

/* Whether or not this succeeds, station_close must follow. */
bool station_open(Station *station, const Sweep *sweep, GError **error);
bool station_close(Station *station, GError **error);

/* Starts all kernels on a chunk, using set 0 or 1. */
bool station_submit(Station *station, int set, uint64_t chunk, GError **error);

/* Judges that chunk into the tallies. In a sample it then looks around each kernel's worst input.
 */
bool station_judge(Station *station, int set, GError **error);

/* Gives the Fault of one kernel at each of up to PROBE_SIZE ascending ordinals, or NULL. The
 * tallies do not change. No chunk may be under way. */
const uint8_t *station_probe(Station *station, size_t kernel, const uint64_t *ordinals,
                             size_t count, GError **error);

typedef struct {
    double x, got, want;
    double error; /* in ULP; NaN where there is none */
    Fault fault;
    bool undecided;
} Point;

/* All about one input. No chunk may be under way. */
bool station_examine(Station *station, size_t kernel, uint64_t ordinal, Point *point,
                     GError **error);
