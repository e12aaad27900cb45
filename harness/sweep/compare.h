/* The judge's vector loops: one block of a variant's results against the truth. */
#pragma once

#include "harness/sweep/tally.h"

typedef struct {
    double x[BLOCK];
    uint64_t keys[BLOCK]; /* the inputs' part in the digest */
    Truth truth;
    double got[BLOCK];
    double errors[BLOCK]; /* on the grid of Truth.position; 0 where got or want is not finite */
    const Format *format;
    size_t count;
} Comparison;

typedef struct {
    uint64_t misrounded, finite, max_steps;
    uint64_t suspects;      /* inputs that may have a fault */
    double max_error;       /* of Comparison.errors */
    double bounds[METRICS]; /* no error of the block is above these; negative if it has none */
} Summary;

typedef struct {
    void (*make_keys)(Comparison *comparison);
    uint64_t (*digest)(const Comparison *comparison);
    /* Also fills in `errors`, which the next two read. */
    Summary (*summarize)(Comparison *comparison);
    double (*sum_errors)(const Comparison *comparison);
    uint64_t (*count_above)(const Comparison *comparison, double edge);
    /* `at_zero` is what the variant gives for a zero of the block's sign. */
    void (*classify)(const Comparison *comparison, double at_zero, uint8_t *kinds);
} CompareLoops;

ISA_DECLARE(CompareLoops, compare_loops);

static inline bool is_finite(double value) {
    return fabs(value) < (double)INFINITY;
}

static inline bool is_subnormal(double value, double smallest_normal) {
    return (fabs(value) < smallest_normal) & (value != 0);
}

/* A lane's error in ULP is within `doubt` of `error`. */
typedef struct {
    double error, doubt;
    bool finite, normal; /* whether it counts for max_ulp, and for max_ulp_normal */
} LaneError;

static inline LaneError lane_error(const Comparison *comparison, size_t lane,
                                   double smallest_normal) {
    const Truth *truth = &comparison->truth;
    double scale = truth->scale[lane];
    double position = truth->position[lane];
    double error = fabs((comparison->got[lane] * scale - rint(position)) - truth->offset[lane]);
    bool finite = is_finite(comparison->got[lane]) & is_finite(truth->want[lane]);
    bool normal = (fabs(position) >= smallest_normal * scale) &
                  !is_subnormal(comparison->x[lane], smallest_normal);
    return (LaneError){error, truth->slack[lane] + 4 * BALL_EPSILON * error, finite,
                       finite & normal};
}
