/* The inputs at which code and formula are most likely to part by a single value, which no sample
 * would meet: their constants, the places where a comparison in the formula flips or its result
 * changes sign, and the ends of the range.
 *
 * They depend on the code, so they are searched and never counted. */
#pragma once

#include "harness/inputs/plan.h"
#include "model/problem.h"

/* What the formula, the parameters and the range give. */
typedef struct {
    GArray *values;              /* ordinals, for any argument */
    GArray *pairs;               /* Input: where a comparison of both arguments flips */
    bool jumps[MAX_REGIONS + 1]; /* by region: a remainder jumps there, too often to list */
} Critical;

/* Finds none if the inputs are listed. */
void critical_init(Critical *critical, const Problem *problem, const Plan *plan);
void critical_clear(Critical *critical);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Critical, critical_clear)

/* The inputs at and around those and a kernel's constants, ascending. */
GArray *critical_inputs(const Critical *critical, const Plan *plan, const GArray *constants);
