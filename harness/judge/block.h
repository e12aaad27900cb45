/* What the judge's modules share: one thread's judge, one candidate's results on their way through
 * it, and the block of inputs that it is at. */
#pragma once

#include "harness/judge/shares.h"
#include "harness/judge/tally.h"

/* A block of integers, as ordinals. */
typedef struct {
    uint64_t x[BLOCK], y[BLOCK], want[BLOCK];
    uint64_t distances[BLOCK]; /* of the last candidate's results; 0 where they are waived */
} IntegerBlock;

/* For use by one thread. */
typedef struct {
    const Problem *problem;
    const Format *output;
    const Policy *policy;
    const Plan *plan;
    double typical[2]; /* the whole line if the user chose the inputs */
    Reference *reference;
    IntegerBlock *integers; /* null unless the results are integers */
    Comparison *comparison;
    Comparison *excused; /* room for a copy in which exempt results are right */
    PreciseBlock *precise;
    Truth *flushed_truth;         /* room for flush.c */
    void (*pulse)(void *context); /* called often, as a sign of life; may be null */
    void *context;
} Judge;

/* What stands in for subnormal arguments, to find out whether they are flushed. */
typedef enum { STAND_IN_ZERO, STAND_IN_SUBNORMAL, STAND_IN_NORMAL, STAND_INS } StandIn;

/* What inputs add to a tally. Each adds all that the ones before it do. */
typedef enum {
    INPUTS_CHECKED,  /* only how they fare under the policy, so that no figure depends on that */
    INPUTS_SEARCHED, /* maxima and fault ranges */
    INPUTS_CRITICAL, /* the envelope, where they are far worse than the sample around them */
    INPUTS_COUNTED
} InputUse;

/* One candidate's outputs for a batch, and what becomes of them. */
typedef struct {
    const Candidate *candidate;
    bool is_precise;  /* advice measures the others against this one */
    uint32_t waivers; /* a bit for each of the policy's that is for this candidate */
    const void *outputs;
    /* What it gives with a zero, the largest subnormal and the smallest normal number in place of
     * subnormal arguments. For two arguments they are by input, and for one by sign. */
    void *flushed[STAND_INS];
    Tally *tally;                   /* null to find the faults only */
    uint8_t *kinds;                 /* receives each input's FaultKind */
    uint8_t *marks[MAX_TOLERANCES]; /* receive 1 where it is beyond the tolerance */
    /* If not null, receives each input's error where it counts for max_ulp_normal. */
    double *errors;
    double *shares; /* if not null, receives each input's share of the tolerance `watched` */
    size_t watched;
    double peak_error; /* receives the batch's largest error, in a sample */
    size_t peak;       /* and the index where it first occurs */
} Evaluation;

/* Those inputs of a batch that are in a comparison. They lie within one region. */
typedef struct {
    Comparison *comparison;
    const Batch *batch;
    size_t start;
    size_t region;
    bool negative;
    Pattern lowest_bits; /* no input of the block is below it */
    size_t undecided;
    InputUse use;
    bool counted;         /* that is INPUTS_COUNTED */
    uint64_t want_digest; /* if it is */
} InputBlock;

static inline Witness block_witness(const Judge *judge, const InputBlock *block, size_t lane) {
    return (Witness){batch_input(judge->plan, block->batch, block->start + lane),
                     {block->comparison->got[lane]},
                     {block->comparison->truth.want[lane]}};
}

/* The result as the candidate gave it. */
static inline double block_output(const Judge *judge, const InputBlock *block,
                                  const Evaluation *evaluation, size_t lane) {
    return format_value_at(judge->output, evaluation->outputs, block->start + lane);
}
