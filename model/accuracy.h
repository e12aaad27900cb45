/* How accurate one variant is: the part of a row that the judge fills in. docs/method.md defines
 * the terms. Integers have no faults, histogram, regions, envelope or mean. */
#pragma once

#include "model/envelope.h"
#include "model/fault.h"
#include "reference/number/bound.h"

/* The largest error in ULP; that among normal numbers; and the largest absolute error. */
typedef enum { METRIC_ULP, METRIC_ULP_NORMAL, METRIC_ABSOLUTE, METRICS } Metric;

/* How a variant fares against one clause of its documented bound. */
typedef struct {
    Clause clause;
    double measured; /* the largest error under it, in the clause's unit */
    bool holds;
    uint64_t exceeded;
    Case *example; /* null if it holds */
} BoundCheck;

typedef LIST_OF(BoundCheck) BoundChecks;

/* How the tail of a user's kernel compares with its body. */
typedef struct {
    uint64_t inputs;
    uint64_t differing, worse; /* inputs with another result there, and with a worse one */
    double largest_loss;       /* in ULP, where there is no fault */
    uint64_t digest;           /* what it adds to the row's */
    Case *example;             /* the result that is worse by most; may be null */
} Tail;

/* The errors above the bin before, up to and including `up_to` ULP. The last bin has no end. */
typedef struct {
    MaybeReal up_to;
    uint64_t count;
} Bin;

typedef struct {
    Case example;
    double ulp;
} RegionWorst;

/* A part of the range of x. */
typedef struct {
    Value from, to;
    uint64_t inputs, misrounded;
    MaybeReal max_ulp;
    RegionWorst *worst; /* the sample's; null if nothing is misrounded, and in the oldest files */
} Region;

typedef LIST_OF(Region) Regions;

/* Where in the plane of two arguments the errors are. `edges` cut each axis into parts, and `cells`
 * has a string for each part of x, with a character for each part of y: `.` for no input, `!` for a
 * fault, and else the histogram's bin for the largest error, as a hex digit. */
typedef struct {
    LIST_OF(Value) edges;
    GStrv cells;
} ErrorMap;

/* A special value, or an input of --at. */
typedef struct Point {
    Case example;
    MaybeReal ulp;
    FaultKind fault;
    struct Point *tail; /* null unless a kernel's tail gives another result */
} Point;

typedef struct {
    uint64_t inputs, undecided, misrounded;
    bool exhaustive, listed; /* the inputs were all those in the range, or those of --at */
    Case *undecided_example;
    MaybeReal max[METRICS]; /* unknown if no input counts for it */
    Case *worst[METRICS];
    MaybeCount max_steps;
    MaybeReal mean_ulp;
    Faults faults;
    BoundChecks bounds;
    Digest digest;      /* of all inputs and results */
    Digest want_digest; /* of the inputs and what is due; the first method had none */
    Tail *tail;
    Envelope *envelope;
    LIST_OF(Bin) histogram;
    Regions regions;
    ErrorMap *map;
    LIST_OF(Point) points;
} Accuracy;

MODEL_TYPE(Accuracy, accuracy)

/* Whether some result is misrounded. A search can find one where the sample has none. */
static inline bool accuracy_has_errors(const Accuracy *accuracy) {
    return accuracy->misrounded > 0 || accuracy->max_steps.value > 0;
}

/* The inputs with a fault. One that only a search found counts as 1. */
uint64_t accuracy_count_faults(const Accuracy *accuracy);

/* The documented bound, from its clauses. */
Bound accuracy_bound(const Accuracy *accuracy);

extern const Type tail_type;
