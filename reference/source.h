/* What a source of truth supplies: two tables of methods. Everyone else calls them through truth.h,
 * which says what each must do.
 *
 * A source's own structs begin with a TruthSource and with a Reference. */
#pragma once

#include "reference/exact/exact.h"
#include "reference/number/ulp.h"

typedef struct TruthSource TruthSource;
typedef struct Reference Reference;

typedef struct {
    Reference *(*reference_new)(const TruthSource *source, const Format *output);
    void (*free)(TruthSource *source);
    const Formula *(*graph)(const TruthSource *source); /* may be null */
} TruthSourceMethods;

struct TruthSource {
    const TruthSourceMethods *methods;
};

typedef struct {
    void (*free)(Reference *reference);

    /* An integer output needs this alone. */
    void (*integers)(Reference *reference, const Format *input, const uint64_t *x,
                     const uint64_t *y, uint64_t *results, size_t count);

    /* A float output needs these two. `settle` in ulp.h makes a Truth from balls. */
    size_t (*evaluate)(Reference *reference, const double *x, const double *y, size_t count,
                       Truth *truth);
    ExactError (*error)(Reference *reference, double x, double y, double got);

    /* The rest may be null. If there is a `begin`, it sees each block before `evaluate` does. */
    const Uniform *(*begin)(Reference *reference, const double *x, const double *y, size_t count,
                            Truth *truth);
    void (*tighten)(Reference *reference, const double *x, size_t count, Truth *truth);
    /* Needed if `evaluate` can leave a value on an unknown side of a power of two. */
    void (*sharpen)(Reference *reference, double x, double y, Truth *truth, size_t lane);
} ReferenceMethods;

struct Reference {
    const ReferenceMethods *methods;
    uint64_t mpfr_calls;
};
