/* What results are held to, input by input: tolerances, and the inputs that are exempt from them.
 *
 * A policy comes from the op's stanza and from options, which have the same keys: max_ulp, rtol,
 * atol, tolerance, allow and waive. A tolerance in the options replaces the stanza's, but for the
 * presets that are looked up op by op, and so may leave out inputs or all of an op. */
#pragma once

#include "harness/sweep/faults.h"

/* Advice has each of its two tolerances twice. The second time, an input that `precise` fails too
 * counts as passed, so that fast math is blamed only for what it adds. */
enum { STATED_TOLERANCES = 2, MAX_TOLERANCES = 2 * STATED_TOLERANCES, MAX_WAIVERS = 32 };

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
    const Variant *variant; /* null for all */
    Fault kind;             /* FAULT_NONE for any fault or error */
    uint64_t low, high;     /* ordinals of x */
} Waiver;

static inline bool waiver_covers(const Waiver *waiver, const Variant *variant, uint64_t x,
                                 Fault kind) {
    return x >= waiver->low && x <= waiver->high &&
           (!waiver->variant || waiver->variant == variant) &&
           (waiver->kind == FAULT_NONE || waiver->kind == kind);
}

typedef enum {
    PURPOSE_RUN,
    /* Every variant is held to what precise promises, and to torch's tolerance beside it. */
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

/* `options` has strings, and the "purpose". Waivers for other ops are left out. */
bool policy_init(Policy *policy, const Op *op, const json_t *options, GError **error);

/* Whether a sample that comes near a tolerance's limit must be followed up. The catalog's ops are
 * NVIDIA's functions, which are all near NVIDIA's bounds; `check` leaves those to the sample. */
bool policy_needs_proof(const Policy *policy, size_t tolerance, const Op *op);

static inline size_t policy_stated_count(const Policy *policy) {
    return MIN(policy->tolerance_count, STATED_TOLERANCES);
}

static inline bool policy_needs_precise(const Policy *policy) {
    return policy->purpose == PURPOSE_ADVICE;
}

static inline bool policy_exempts(const Policy *policy) {
    return policy->waiver_count > 0 || policy->allowed || policy->allows_subnormals;
}
