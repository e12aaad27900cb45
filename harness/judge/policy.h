/* What results are checked against, input by input: tolerances, and the inputs that are exempt.
 *
 * A policy comes from the op's budget and from that of the options. A tolerance in the options
 * replaces the op's, but for the presets that are looked up op by op, and so may leave out inputs
 * or all of an op. */
#pragma once

#include "model/candidate.h"
#include "model/tally.h"

typedef enum {
    TOLERANCE_ULP,       /* an error of at most `ulps`, and no fault */
    TOLERANCE_CLOSE,     /* |got - want| is at most atol + rtol |want| */
    TOLERANCE_PRECISE,   /* precise's error plus `ulps`, and no fault, unless precise has one */
    TOLERANCE_DOCUMENTED /* the stanza's bound, on the inputs that it covers */
} ToleranceKind;

typedef struct {
    ToleranceKind kind;
    double ulps, rtol, atol;
    char text[80];
} Tolerance;

typedef struct {
    char text[160];
    const char *variant; /* null for all */
    FaultKind kind;      /* FAULT_NONE for any fault or error */
    uint64_t low, high;  /* ordinals of x */
} Waiver;

static inline bool waiver_is_for(const Waiver *waiver, const Candidate *candidate) {
    return !waiver->variant || candidate_is(candidate, waiver->variant);
}

static inline bool waiver_covers(const Waiver *waiver, uint64_t x, FaultKind kind) {
    return x >= waiver->low && x <= waiver->high &&
           (waiver->kind == FAULT_NONE || waiver->kind == kind);
}

typedef enum {
    PURPOSE_RUN,
    /* Every variant is checked against what precise promises, and torch's tolerance beside it. */
    PURPOSE_ADVICE,
    /* Exempt inputs count as correct in all the figures. With a baseline, documented bounds do not
     * stand in for a missing tolerance. */
    PURPOSE_GATE,
    PURPOSE_BASELINE
} Purpose;

typedef struct {
    Purpose purpose;
    Tolerance tolerances[MAX_TOLERANCES];
    size_t tolerance_count;
    double margin;    /* of the default tolerance, in ULP */
    unsigned allowed; /* a bit for each Fault */
    bool allows_subnormals;
    Waiver waivers[MAX_WAIVERS];
    size_t waiver_count;
} Policy;

/* Waivers for other ops are left out. A policy owns no memory. */
bool policy_init(Policy *policy, const Problem *problem, Purpose purpose,
                 const Budget *from_options, GError **error);

/* Whether a candidate may fare otherwise than another that is the same code. */
bool policy_singles_out(const Policy *policy, const Candidate *candidate);

/* Whether a sample that comes near a tolerance's limit must be followed up. The catalog's ops are
 * NVIDIA's functions, which are all near NVIDIA's bounds; `check` leaves those to the sample. */
bool policy_needs_proof(const Policy *policy, size_t tolerance, const Problem *problem);

static inline size_t policy_stated_count(const Policy *policy) {
    return MIN(policy->tolerance_count, STATED_TOLERANCES);
}

static inline bool policy_needs_precise(const Policy *policy) {
    return policy->purpose == PURPOSE_ADVICE;
}

static inline bool policy_exempts(const Policy *policy) {
    return policy->waiver_count > 0 || policy->allowed || policy->allows_subnormals;
}
