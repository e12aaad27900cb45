/* Gathers the envelope that model/envelope.h describes. Errors up to 2 ULP are left out. */
#pragma once

#include "harness/inputs/plan.h"

/* Inputs of one stretch of x, from `start` on. */
typedef struct {
    const Batch *batch;
    const Format *output;
    size_t start, count;
    const double *x, *y, *errors, *ulps; /* by lane */
    const uint8_t *kinds;                /* by lane; null if no input has a fault */
    bool critical;                       /* and not counted */
} BlockErrors;

void envelope_add(EnvelopeTally *envelope, const Plan *plan, const BlockErrors *errors);
void envelope_merge(EnvelopeTally *envelope, const EnvelopeTally *other, const Plan *plan);
Envelope *envelope_conclude(const EnvelopeTally *envelope, const Plan *plan);
