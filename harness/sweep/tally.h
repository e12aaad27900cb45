/* What is known of one variant's accuracy. Tallies merge exactly, in any order. */
#pragma once

#include "harness/sweep/envelope.h"
#include "harness/sweep/map.h"
#include "harness/sweep/policy.h"
#include "harness/sweep/worst.h"

#include <mpfr.h>

typedef enum { METRIC_ULP, METRIC_ULP_NORMAL, METRIC_ABSOLUTE, METRICS } Metric;

/* The histogram counts the errors above each of these, in ULP. */
enum { HISTOGRAM_EDGES = 12 };
extern const double histogram_edges[HISTOGRAM_EDGES];

/* How a variant fares against one clause of its documented bound. */
typedef struct {
    double largest; /* in the clause's unit */
    uint64_t exceeded;
    bool found;
    Case example; /* the lowest bit pattern that exceeds it */
} Compliance;

typedef struct {
    uint64_t inputs, misrounded;
    bool has_error; /* some input has a finite got and want */
    double max_error;
    /* Of the counted inputs that are misrounded, the lowest with the largest error. */
    double worst_error;
    Case worst;
} Region;

/* How much of a tolerance some inputs use. A fault uses DBL_MAX. */
typedef struct {
    bool tested;
    double share;
    Case worst; /* from NEAR_LIMIT up, the lowest bit pattern of those with that share */
} Usage;

/* From this share of a tolerance up, a sample is no ground for saying that its region passes. */
#define NEAR_LIMIT 0.6

enum { NEAR_OVERALL = 1, NEAR_TYPICAL = 2 };

typedef struct {
    Usage overall, typical; /* the second leaves out subnormals */
    FaultSet beyond;
    uint8_t near[PLAN_REGIONS + 1]; /* by region: whether an input passes, but near the limit */
} Breach;

/* How the tail of a user's kernel compares with its body. */
typedef struct {
    uint64_t inputs;
    uint64_t differing, worse; /* inputs with another result there, and with a worse one */
    uint64_t digest;           /* of the results that differ */
    double largest_loss;       /* in ULP, where there is no fault */
    Case example;              /* the result that is worse by most */
} Tail;

/* What a waiver hides. */
typedef struct {
    bool needed; /* an input beyond the tolerance, or if there is none, a fault */
    double max_error;
} WaiverUse;

typedef struct {
    uint64_t inputs, undecided, misrounded, digest;
    uint64_t want_digest;
    Case first_undecided; /* the lowest bit pattern */
    uint64_t finite; /* inputs with a finite got and want, which are the ones that have an error */
    uint64_t above[HISTOGRAM_EDGES];
    mpfr_t error_sum; /* wide enough never to round */
    uint64_t max_steps;
    Worst worst[METRICS];
    Region *regions;
    size_t region_count;
    Map map;
    Envelope envelope;
    Tail tail;
    FaultSet faults[FAULT_KINDS];
    Compliance compliance[BOUND_MAX_CLAUSES];
    Breach breaches[MAX_TOLERANCES];
    WaiverUse waivers[MAX_WAIVERS];
} Tally;

void tally_init(Tally *tally, const Plan *plan);
void tally_clear(Tally *tally);
void tally_merge(Tally *tally, const Tally *other, const Plan *plan, Reference *reference);

static inline void tally_add_errors(Tally *tally, double sum) {
    if (sum != 0)
        mpfr_add_d(tally->error_sum, tally->error_sum, sum, MPFR_RNDN);
}

/* The part of tally_merge that is about the policy. */
void tally_merge_policy(Tally *tally, const Tally *other, const Plan *plan);

void tally_add_undecided(Tally *tally, uint64_t count, Case first, const Plan *plan);

void usage_merge(Usage *usage, Usage other, const Plan *plan);
void waiver_use_merge(WaiverUse *use, WaiverUse other);
void region_merge(Region *region, Region other);
void compliance_merge(Compliance *compliance, Compliance other, const Plan *plan);
