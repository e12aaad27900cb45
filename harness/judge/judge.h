/* The one judge: compares candidates' outputs with the truth, which it finds once for all of them.
 */
#pragma once

#include "harness/judge/block.h"

void judge_init(Judge *judge, const Problem *problem, const Plan *plan, const Policy *policy);
void judge_clear(Judge *judge);

/* For batches of up to `capacity` inputs. */
void evaluation_init(Evaluation *evaluation, const Judge *judge, const Candidate *candidate,
                     size_t capacity);
void evaluation_clear(Evaluation *evaluation);

/* A sweep has no more candidates than this, so that a set of them is the bits of a word. */
enum { MAX_SWEPT = 32 };

/* If the policy needs `precise`, that is the first evaluation. */
void judge_batch(Judge *judge, const Batch *batch, Evaluation *const *evaluations, size_t count,
                 InputUse use);

/* All about one result. */
typedef struct {
    Number got, want;
    long double error; /* in ULP, and exact for any integer; NaN where there is none */
    FaultKind fault;
    bool undecided;
} Examination;

/* For after a batch of one input, of which this was the last evaluation. */
Examination judge_examine(Judge *judge, const Evaluation *evaluation);

/* The output at an index, as a Witness has it. */
Number judge_output(const Judge *judge, const void *outputs, size_t index);

/* What one input adds to a tally's digest of `want`. */
uint64_t judge_digest_want(Judge *judge, Input input);
