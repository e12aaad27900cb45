/* Times an op beside its copying twin, on any backend: warm-up, repeats and the stopping rule. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef enum {
    LAYOUT_CONTIGUOUS,
    LAYOUT_STRIDED,
    LAYOUT_UNALIGNED,
    LAYOUT_COMPUTE,
    LAYOUTS
} Layout;

typedef struct {
    Layout layout;
    size_t elements;
} Workload;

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
    size_t element_size;
    int arity;
    size_t stream_elements;  /* in each buffer, which is well past the last cache */
    size_t compute_elements; /* 0 if there is no compute-bound form */
    size_t slice;            /* one repeat covers at most this many of a workload's elements */
    double sample_seconds;   /* the least that one sample should take */
    double warm_up_seconds;
    double limit_seconds;           /* after which to stop, stable or not */
    void (*progress)(double share); /* called for each workload; may be null */
} Timer;

/* The "timing" member of a row, as docs/formats.md describes it. */
json_t *timing_measure(const Timer *timer, bool in_full, GError **error);

/* The timing of kernels that run one after the other. It has no compute-bound part. */
json_t *timing_add(const json_t *first, const json_t *second);
