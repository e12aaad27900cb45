/* What one sweep is of. All its threads share this. */
#pragma once

#include "harness/backends/backend.h"
#include "harness/judge/judge.h"

typedef struct {
    const Problem *problem;
    Plan *plan; /* a sample's landmarks are added to it */
    const Policy *policy;
    /* If the policy needs `precise`, that is the first. */
    const Kernel *kernels[MAX_SWEPT];
    size_t kernel_count;
    const Kernel *advised; /* that of fast math, whose ranges advice shows; may be null */
    int threads;
    /* Called often, from any thread, with the share of the chunks that is done. May be null. */
    void (*progress)(double share);
} Sweep;

/* Errors of floats vary smoothly in size, so that it pays to look near large ones. */
static inline bool sweep_is_of_floats(const Sweep *sweep) {
    return format_is_float(problem_output_format(sweep->problem));
}

/* Whether a sample is too thin for neighbours to matter, so that a search takes their place. */
static inline bool sweep_searches(const Sweep *sweep) {
    const Plan *plan = sweep->plan;
    return sweep_is_of_floats(sweep) && plan_is_sample(plan) &&
           (plan->arity == 2 || plan->format->size == 8);
}
