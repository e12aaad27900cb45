/* Checks a judged block against the policy's tolerances, and finds the inputs that are exempt. */
#pragma once

#include "harness/judge/block.h"

/* Whether correctly rounded results have anything to add. */
bool tolerances_need_every_lane(const Judge *judge, const Evaluation *evaluation);

/* Otherwise this stands in for tolerances_check where all results are right, and have one error. */
void tolerances_pass(Judge *judge, const InputBlock *block, double error,
                     const Evaluation *evaluation);

/* Fills in the evaluation's marks. Says whether some wrong results are to count as right, and if
 * so, `excused` says which. */
bool tolerances_check(Judge *judge, const InputBlock *block, const BlockSummary *summary,
                      const Evaluation *evaluation, bool excused[BLOCK]);
