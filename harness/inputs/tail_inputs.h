/* The inputs that count in the tail of a user's kernel. A launch brings only a few inputs through
 * it, so it gets thousands and not the whole sample. They depend on neither code nor formula. */
#pragma once

#include "harness/inputs/plan.h"
#include "model/problem.h"

/* The inputs in each of the ranges that are spread over. */
enum { TAIL_SPREAD = 1024 };

/* In ascending order. */
GArray *tail_inputs(const Problem *problem, const Plan *plan);

/* Whether those are all the inputs that the plan has. */
bool tail_takes_all(const Plan *plan);
