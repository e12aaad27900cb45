/* What a variant costs: measured times, and on the emulator counts of instructions. */
#pragma once

#include "model/type.h"

/* A median, with an interval of at least 95% confidence. */
typedef struct {
    double median, low, high;
} Estimate;

typedef enum { LAYOUT_CONTIGUOUS, LAYOUT_STRIDED, LAYOUT_UNALIGNED, LAYOUTS } Layout;

extern const char *const layout_names[LAYOUTS];

/* A kernel that reads its inputs from memory, and writes its results there. */
typedef struct {
    Layout layout;
    uint64_t elements;
    uint64_t bytes; /* read and written */
    Estimate ns_per_element;
    double gb_per_second, copy_gb_per_second, copy_share;
    uint64_t samples;
    bool stable;
} Streaming;

typedef LIST_OF(Streaming) StreamingList;

/* A loop that applies the op many times to values in registers. */
typedef struct {
    Estimate ns_per_element;
    Estimate loop_ns_per_element; /* of the loop without the op */
    Estimate net_ns_per_element;
    uint64_t samples;
    bool stable;
} ComputeBound;

typedef struct {
    Streaming streaming;
    ComputeBound *compute;            /* null for a chain, and for a user's kernel */
    StreamingList by_size, by_layout; /* empty without --full-timing */
} Timing;

MODEL_TYPE(Timing, timing)

typedef enum { REGIME_STREAMING, REGIME_COMPUTE, REGIMES } Regime;

/* The time per element, or NULL. `timing` may be null. */
const Estimate *timing_in(const Timing *timing, Regime regime);

typedef enum {
    COST_FP16,
    COST_FP32,
    COST_FP64,
    COST_SPECIAL, /* approximate instructions, on the special function unit */
    COST_DIVIDE,  /* the check of range in a correctly rounded f32 division */
    COST_CONVERT,
    COST_INTEGER, /* with logic, comparison and selection */
    COST_MEMORY,
    COST_BRANCH,
    COST_KINDS,
    COST_FREE = COST_KINDS /* moves and hints */
} CostKind;

extern const char *const cost_names[COST_KINDS];

/* Machine instructions, for each element. */
typedef struct {
    double counts[COST_KINDS];
    double total;
} Instructions;

/* Either may be null. */
typedef struct {
    Timing *timing;
    Instructions *instructions;
} Cost;

MODEL_TYPE(Cost, cost)

extern const Type estimate_type;
