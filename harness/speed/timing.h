/* Times an op beside its copying twin, on any backend: warm-up, repeats and the stopping rule. */
#pragma once

#include "model/cost.h"

typedef struct {
    Regime regime;
    Layout layout; /* contiguous, where the work is compute-bound */
    size_t elements;
} Workload;

/* Whether its twin does just what a copy of memory does. */
static inline bool workload_twin_is_copy(Workload workload) {
    return workload.regime == REGIME_STREAMING && workload.layout == LAYOUT_CONTIGUOUS;
}

/* In elements: from one to the next, and from the start of a buffer to the first. */
static inline size_t workload_stride(Workload workload) {
    return workload.layout == LAYOUT_STRIDED ? 2 : 1;
}

static inline size_t workload_offset(Workload workload) {
    return workload.layout == LAYOUT_UNALIGNED;
}

typedef struct {
    /* Does the work `repeats` times over, with the op or with the twin, and gives the seconds. */
    bool (*run)(void *context, Workload workload, bool twin, unsigned repeats, double *seconds,
                GError **error);
    void *context;
    size_t op_bytes, twin_bytes; /* that each reads and writes for one element */
    size_t stream_elements;      /* in each buffer, which is well past the last cache */
    size_t compute_elements;     /* 0 if there is no compute-bound form */
    size_t slice;                /* one repeat covers at most this many of a workload's elements */
    double sample_seconds;       /* the least that one sample should take */
    double warm_up_seconds;
    double limit_seconds;           /* after which to stop, stable or not */
    void (*progress)(double share); /* called for each workload; may be null */
} Timer;

/* Sets `timing` of an empty cost, unless it fails. `in_full` adds the times by size and by layout.
 */
bool timing_measure(const Timer *timer, bool in_full, Cost *cost, GError **error);

/* Adds the time of a kernel that runs afterwards. The sum has no compute-bound time. */
void timing_add(Timing *sum, const Timing *next);
