/* Turns a concluded tally into the figures of a row. */
#pragma once

#include "harness/inputs/plan.h"
#include "harness/judge/policy.h"
#include "model/standing.h"

/* `output` is the format of the results. */
Case row_case(const Plan *plan, const Format *output, Witness witness);

/* All but the points. The tally's faults are condensed here. */
Accuracy row_accuracy(const Plan *plan, const Format *output, Tally *tally, const Bound *bound);

/* `advised` asks for exact ranges within the first tolerance. */
Standing row_standing(const Plan *plan, const Format *output, Tally *tally, const Policy *policy,
                      const Candidate *candidate, bool advised);
