/* Times an op beside its copying twin, on any backend: warm-up, repeats and the stopping rule. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct {
    /* Does the work `repeats` times over, with the op or with the twin, and gives the seconds. */
    bool (*run)(void *context, bool twin, unsigned repeats, double *seconds, GError **error);
    void *context;
    double elements;       /* in one repeat */
    double sample_seconds; /* the least that one sample should take */
    double warm_up_seconds;
    double limit_seconds; /* after which to stop, stable or not */
} Trial;

/* The "timing" member of a row, as docs/formats.md describes it. `streamed_bytes` is the size of
 * the streaming trial's input and output together. */
json_t *timing_measure(const Trial *streaming, const Trial *compute, size_t element_size,
                       size_t streamed_bytes, GError **error);
