#include "harness/inputs/tail_inputs.h"

#include "harness/inputs/landmarks.h"

#include <math.h>

enum { MOST_TO_TAKE_ALL = 1 << 16 };

static void add_spread(GArray *inputs, const Plan *plan, double low, double high) {
    uint64_t first = MAX(plan->first, format_ordinal(plan->format, low));
    uint64_t last = MIN(plan->last, format_ordinal(plan->format, high));
    Input some[TAIL_SPREAD];
    if (first > last)
        return;
    plan_spread(plan, first, last, plan->seed, some, TAIL_SPREAD);
    g_array_append_vals(inputs, some, TAIL_SPREAD);
}

bool tail_takes_all(const Plan *plan) {
    return plan->coverage == COVER_LISTED ||
           (plan->coverage == COVER_ALL && plan->arity == 1 && plan->cells <= MOST_TO_TAKE_ALL);
}

GArray *tail_inputs(const Problem *problem, const Plan *plan) {
    if (plan->coverage == COVER_LISTED)
        return g_array_copy(plan->landmarks);
    GArray *inputs = landmarks_special(problem);
    if (tail_takes_all(plan))
        for (uint64_t i = 0; i < plan->cells; i++)
            inputs_add_around(inputs, plan->first + i, 0);
    add_spread(inputs, plan, -INFINITY, INFINITY);
    add_spread(inputs, plan, -256, -0x1p-8);
    add_spread(inputs, plan, 0x1p-8, 256);
    inputs_tidy(inputs, plan);
    return inputs;
}
