/* The judge's vector loops: one block of a variant's results against the truth. */
#pragma once

#include "model/tally.h"
#include "reference/number/ulp.h"

/* The smallest normal number of the inputs' format, and of the results'. */
typedef struct {
    double input, result;
} SmallestNormal;

typedef struct {
    double x[BLOCK], y[BLOCK]; /* y is 0 for an op of one argument */
    uint64_t keys[BLOCK];      /* the inputs' part in the digest */
    alignas(64) double got[BLOCK];
    double errors[BLOCK];   /* to ERROR_RESOLUTION; 0 where got or want is not finite */
    int64_t flushed[BLOCK]; /* 1 where the result is due to zeros in place of subnormal arguments */
    Truth truth;
    const Format *format; /* of the results */
    SmallestNormal smallest;
    size_t count;
    bool subnormal; /* some input may be */
} Comparison;

typedef struct {
    uint64_t misrounded, finite, max_steps;
    uint64_t suspects;          /* inputs that may have a fault */
    uint64_t near_power_of_two; /* misrounded inputs for which truth_near_power_of_two holds */
    double max_error;           /* of Comparison.errors */
    double bounds[METRICS];     /* no error of the block is above these; negative if it has none */
} BlockSummary;

/* Marks a fault that stands only if the error is at least 2 ULP, which the screen cannot tell. */
enum { FAULT_DOUBTFUL = 0x80 };

/* The largest error in ULP, and the largest absolute one among those above 256 ULP. Near a zero of
 * the result the first says little, and the second takes over. */
typedef struct {
    double ulps, absolute;
} Peaks;

typedef struct {
    void (*make_keys)(Comparison *comparison, bool pairs);
    uint64_t (*digest)(const Comparison *comparison);
    uint64_t (*digest_want)(const Comparison *comparison);
    /* Also fills in `errors`, which the next two read. */
    BlockSummary (*summarize)(Comparison *comparison);
    double (*sum_errors)(const Comparison *comparison);
    uint64_t (*count_above)(const Comparison *comparison, double edge);
    /* Gives the number of kinds that are marked FAULT_DOUBTFUL. */
    size_t (*classify)(const Comparison *comparison, uint8_t *kinds);
    Peaks (*find_peaks)(const double *errors, const double *ulps, size_t count);
} CompareLoops;

ISA_DECLARE(CompareLoops, compare_loops);

static inline bool is_finite(double value) {
    return fabs(value) < (double)INFINITY;
}

static inline bool is_subnormal(double value, double smallest_normal) {
    return (fabs(value) < smallest_normal) & (value != 0);
}

/* The count of representable values from zero. Adding the smallest normal number to a subnormal is
 * exact, and lines its bits up with those of the normal numbers. */
static inline uint64_t steps_from_zero(double value, double smallest_normal, int precision) {
    bool subnormal = fabs(value) < smallest_normal;
    uint64_t bits = double_bits(fabs(value) + (subnormal ? smallest_normal : 0));
    uint64_t base = double_bits(smallest_normal) - (subnormal ? 0 : UINT64_C(1) << 52);
    return (bits - base) >> (uint64_t)(53 - precision);
}

static inline uint64_t steps_between(double a, double b, double smallest_normal, int precision) {
    uint64_t one = steps_from_zero(a, smallest_normal, precision);
    uint64_t other = steps_from_zero(b, smallest_normal, precision);
    return (a < 0) != (b < 0) ? one + other : MAX(one, other) - MIN(one, other);
}

static inline bool has_subnormal_input(const Comparison *comparison, size_t lane,
                                       SmallestNormal smallest) {
    return is_subnormal(comparison->x[lane], smallest.input) |
           is_subnormal(comparison->y[lane], smallest.input);
}

/* A lane's error in ULP is within `doubt` of `error`. */
typedef struct {
    double distance; /* from want to got, in ULP */
    double error, doubt;
    bool finite, normal; /* whether it counts for max_ulp, and for max_ulp_normal */
} LaneError;

static inline LaneError lane_error(const Comparison *comparison, size_t lane,
                                   SmallestNormal smallest) {
    const Truth *truth = &comparison->truth;
    double want = truth->want[lane];
    double offset = truth->offset[lane];
    double distance = comparison->got[lane] / truth->ulp[lane] - truth->nearest[lane];
    double error = lesser(fabs(distance - offset), 2 * ERROR_CEILING);
    bool finite = is_finite(comparison->got[lane]) & is_finite(want);
    bool below_normal = (fabs(want) < smallest.result) |
                        ((fabs(want) == smallest.result) & (copysign(1, want) * offset < 0));
    return (LaneError){distance, error, truth->slack[lane] + 4 * BALL_EPSILON * error, finite,
                       finite & !below_normal & !has_subnormal_input(comparison, lane, smallest)};
}
