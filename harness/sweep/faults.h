/* The kinds of fault, and the set of inputs that have one, as a short list of ranges. */
#pragma once

#include "harness/sweep/plan.h"

/* An input has the first of these that fits. */
typedef enum {
    FAULT_NONE,
    FAULT_LOST_NAN,
    FAULT_FLUSHED_INPUT,
    FAULT_SPURIOUS_NAN,
    FAULT_SPURIOUS_INF,
    FAULT_LOST_INF,
    FAULT_FLUSHED_OUTPUT,
    FAULT_SPURIOUS_ZERO,
    FAULT_WRONG_SIGN,
    FAULT_UNDECIDED_NAN, /* where the formula has no value, so that none of the others applies */
    FAULT_KINDS
} Fault;

extern const char *const fault_names[FAULT_KINDS];

enum { MAX_SPANS = 8 };

/* Ordinals from `first` to `last` have the fault. `before` and `after` are the neighbours that were
 * tested and do not, or at the end of a batch (`open_`), the first ordinal beyond it. */
typedef struct {
    uint64_t first, last;
    uint64_t before, after;
    bool open_before, open_after;
    bool scattered; /* some inputs inside were tested and do not have the fault */
    uint32_t section;
} Span;

typedef struct {
    bool found;
    uint64_t count;
    Case example; /* the lowest bit pattern; only its input until the tally is concluded */
    /* By argument. For one argument the spans follow each run of faults. For two, each argument's
     * ordinals are divided into groups, and the spans come from the hull of the faults in each. */
    bool at_nan[MAX_ARITY];
    GArray *spans[MAX_ARITY]; /* without NaNs */
    Span (*hulls)[PLAN_REGIONS];
} FaultSet;

void faults_init(FaultSet *set);
void faults_clear(FaultSet *set);

/* Adds the batch's inputs whose entry in `kinds` is `kind`. */
void faults_add(FaultSet *set, Fault kind, const Plan *plan, const Batch *batch,
                const uint8_t *kinds, bool counted);

void faults_merge(FaultSet *set, const FaultSet *other, const Plan *plan);

/* Sorts the spans, joins those that touch, and closes the smallest gaps down to MAX_SPANS. */
void spans_condense(GArray *spans, const Format *format);
void faults_condense(FaultSet *set, const Format *format);
