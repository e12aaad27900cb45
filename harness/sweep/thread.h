/* One thread of a sweep: a judge, and for each kernel its queues and a tally.
 *
 * There are two sets of queues, so that one chunk is evaluated while the other is judged. */
#pragma once

#include "harness/inputs/critical.h"
#include "harness/sweep/setup.h"

/* The most inputs in a probe. */
enum { PROBE_SIZE = 2048 };

/* The third set is for the stand-ins of harness/judge/flush.h. */
enum { STAND_IN_SET = 2, QUEUE_SETS };

typedef struct {
    Queue queues[QUEUE_SETS];
    Tally *tally;
    Evaluation evaluation;
} SweptKernel;

typedef struct {
    const Sweep *sweep;
    const Critical *critical;
    Judge judge;
    Batch batches[QUEUE_SETS];
    uint32_t *places; /* of the inputs that have stand-ins */
    SweptKernel kernels[MAX_SWEPT];
} SweepThread;

/* Whether or not this succeeds, thread_close must follow. */
bool thread_open(SweepThread *thread, const Sweep *sweep, const Critical *critical, GError **error);
bool thread_close(SweepThread *thread, GError **error);

/* Starts all kernels on a chunk, using set 0 or 1. */
bool thread_submit(SweepThread *thread, int set, uint64_t chunk, GError **error);

/* Judges that chunk into the tallies. Where the sample is dense, it then looks around each kernel's
 * worst input.
 */
bool thread_judge(SweepThread *thread, int set, GError **error);

/* For the rest, no chunk may be under way. */

/* Judges one kernel at PROBE_SIZE seeded inputs across the whole range, for their errors alone. */
bool thread_survey(SweepThread *thread, size_t kernel, uint64_t seed, Tally *tally, GError **error);

/* Some inputs for one kernel, outside the sample. */
typedef struct {
    size_t kernel;
    const Input *inputs; /* up to PROBE_SIZE, ascending */
    size_t count;
    Tally *tally; /* null to find the faults only */
    InputUse use;
    uint32_t section;
} InputProbe;

/* Judges them, and gives the kernel's evaluation, or NULL. */
const Evaluation *thread_probe(SweepThread *thread, InputProbe probe, GError **error);

/* Checks all inputs from `low` to `high`, which is at most CHUNK_CELLS of one argument, against the
 * policy. `kernels` has a bit for each kernel to run. */
bool thread_check_all(SweepThread *thread, uint64_t low, uint64_t high, uint32_t kernels,
                      GError **error);

/* The raw results for some inputs, unjudged, or NULL. They last until the next call. */
const void *thread_evaluate(SweepThread *thread, size_t kernel, const Input *inputs, size_t count,
                            GError **error);

/* The same for one input, launched as many times over as one of the kernel's tail_counts says. */
const void *thread_evaluate_tail(SweepThread *thread, size_t kernel, Input input, size_t copies,
                                 GError **error);

/* One of the outputs of such a launch. */
typedef struct {
    size_t copies, index;
} TailPlace;

#define IN_BODY ((TailPlace){0, 0})

/* All about one input. It sharpens `tally` unless that is null. */
bool thread_examine(SweepThread *thread, size_t kernel, Input input, TailPlace place, Tally *tally,
                    Examination *point, GError **error);
