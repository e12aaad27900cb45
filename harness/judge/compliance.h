/* Checks a judged block against a documented bound. */
#pragma once

#include "harness/judge/block.h"

/* Adds the block to what the evaluation's tally knows of its own bound. */
void compliance_add(const Judge *judge, const InputBlock *block, const BlockSummary *summary,
                    const Evaluation *evaluation);

/* The share of a bound that a lane's result uses, as in shares.h. */
double compliance_share(const Comparison *comparison, size_t lane, FaultKind fault,
                        const Bound *bound);
