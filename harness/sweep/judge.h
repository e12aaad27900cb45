/* The one judge: holds variants' outputs to the truth, which it finds once for all of them. */
#pragma once

#include "harness/catalog/op.h"
#include "harness/sweep/shares.h"

/* For use by one thread. */
typedef struct {
    const Op *op;
    const Policy *policy;
    double typical[2]; /* the whole line if the user chose the inputs */
    Precise *precise;
    const Plan *plan;
    Reference *reference;
    Comparison *comparison;
    Truth *flushed_truth;         /* room for flush.c */
    void (*pulse)(void *context); /* called often, as a sign of life; may be null */
    void *context;
} Judge;

/* What stands in for subnormal arguments, to find out whether they are flushed. */
typedef enum { STAND_IN_ZERO, STAND_IN_SUBNORMAL, STAND_IN_NORMAL, STAND_INS } StandIn;

/* What inputs add to a tally. Each adds all that the ones before it do. */
typedef enum {
    INPUTS_HELD,     /* only how they fare under the policy, so that no figure depends on that */
    INPUTS_SEARCHED, /* maxima and fault ranges */
    INPUTS_CRITICAL, /* the envelope, where they are far worse than the sample around them */
    INPUTS_COUNTED
} InputUse;

/* One variant's outputs for a batch, and what becomes of them. */
typedef struct {
    const void *outputs;
    /* What the variant gives with a zero, the largest subnormal and the smallest normal number in
     * place of subnormal arguments. For two arguments they are by input, and for one by sign. */
    void *flushed[STAND_INS];
    bool flushes; /* by its flags */
    const Variant *variant;
    const Bound *bound;
    Tally *tally;                   /* null to find the faults only */
    uint8_t *kinds;                 /* receives each input's Fault */
    uint8_t *marks[MAX_TOLERANCES]; /* receive 1 where it is beyond the tolerance */
    double
        *errors; /* if not null, receives each input's error where it counts for max_ulp_normal */
    double *shares; /* if not null, receives each input's share of the tolerance `watched` */
    size_t watched;
    double peak_error; /* receives the batch's largest error, in a sample */
    size_t peak;       /* and the index where it first occurs */
} Entry;

void judge_init(Judge *judge, const Op *op, const Plan *plan, const Policy *policy);
void judge_clear(Judge *judge);

/* After a batch of one input, the comparison holds all about it. If the policy needs `precise`,
 * that is the first entry. */
void judge_batch(Judge *judge, const Batch *batch, Entry *const *entries, size_t entry_count,
                 InputUse use);

/* What one input adds to a tally's digest of `want`. */
uint64_t judge_digest_want(Judge *judge, Input input);
