/* Gathers the inputs that have a fault, as a short list of ranges. */
#pragma once

#include "harness/inputs/plan.h"

enum { MAX_SPANS = 8 };

/* Adds the batch's inputs whose element of `kinds` is `kind`. */
void faults_add(FaultTally *set, FaultKind kind, const Plan *plan, const Batch *batch,
                const uint8_t *kinds, bool counted);

void faults_merge(FaultTally *set, const FaultTally *other, const Plan *plan);

/* Sorts the spans, joins those that touch, and closes the smallest gaps down to MAX_SPANS. */
void spans_condense(Spans *spans, const Format *format);
void faults_condense(FaultTally *set, const Format *format);
