#include "model/cost.h"

#include "model/schema.h"

const char *const layout_names[LAYOUTS] = {"contiguous", "strided", "unaligned"};

#define COSTS(X)                                                                                   \
    X(COST_FP16, "fp16"), X(COST_FP32, "fp32"), X(COST_FP64, "fp64"), X(COST_SPECIAL, "special"),  \
        X(COST_DIVIDE, "divide"), X(COST_CONVERT, "convert"), X(COST_INTEGER, "integer"),          \
        X(COST_MEMORY, "memory"), X(COST_BRANCH, "branch")

#define COST_NAME(kind, name) [kind] = name
const char *const cost_names[COST_KINDS] = {COSTS(COST_NAME)};

const Estimate *timing_in(const Timing *timing, Regime regime) {
    if (!timing)
        return NULL;
    if (regime == REGIME_STREAMING)
        return &timing->streaming.ns_per_element;
    return timing->compute ? &timing->compute->ns_per_element : NULL;
}

#define SELF Estimate
RECORD(estimate_type, REAL("median", median, REQUIRED), REAL("low", low, REQUIRED),
       REAL("high", high, REQUIRED));
#undef SELF

#define ESTIMATE(name, member) FIELD(name, member, Estimate, &estimate_type, REQUIRED)

#define SELF Streaming
static RECORD(streaming_type, ENUM("layout", layout, Layout, layout_names, OR_NULL),
              COUNT("elements", elements, OR_NULL), COUNT("bytes", bytes, OR_NULL),
              ESTIMATE("ns_per_element", ns_per_element),
              REAL("gb_per_second", gb_per_second, OR_NULL),
              REAL("copy_gb_per_second", copy_gb_per_second, OR_NULL),
              REAL("copy_share", copy_share, OR_NULL), COUNT("samples", samples, OR_NULL),
              FLAG("stable", stable, OR_NULL));
#undef SELF

#define SELF ComputeBound
static RECORD(compute_bound_type, ESTIMATE("ns_per_element", ns_per_element),
              ESTIMATE("loop_ns_per_element", loop_ns_per_element),
              ESTIMATE("net_ns_per_element", net_ns_per_element),
              COUNT("samples", samples, OR_NULL), FLAG("stable", stable, OR_NULL));
#undef SELF

#define SELF Timing
RECORD(timing_type, FIELD("streaming", streaming, Streaming, &streaming_type, REQUIRED),
       POINTER("compute", compute, ComputeBound, &compute_bound_type, OR_NULL),
       LIST("by_size", by_size, Streaming, &streaming_type, UNLESS_ZERO),
       LIST("by_layout", by_layout, Streaming, &streaming_type, UNLESS_ZERO));
#undef SELF

#define SELF Instructions
#define COST_FIELD(kind, name) REAL(name, counts[kind], OR_NULL)
static RECORD(instructions_type, COSTS(COST_FIELD), REAL("total", total, REQUIRED));
#undef SELF

#define SELF Cost
RECORD(cost_type, POINTER("timing", timing, Timing, &timing_type, REQUIRED_OR_NULL),
       POINTER("instructions", instructions, Instructions, &instructions_type, OR_NULL));
#undef SELF
