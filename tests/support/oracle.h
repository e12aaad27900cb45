/* A second judge for the core ops, which shares no code with the first: one input at a time, with
 * MPFR alone, written straight from the definitions in docs/method.md. */
#pragma once

#include <stdint.h>

typedef struct {
    float want;
    bool finite, normal;  /* whether the input counts for max_ulp and for max_ulp_normal */
    double ulp, absolute; /* to 40 bits */
    double thousandths;   /* the error in 1024ths of an ULP, rounded */
    int bin;              /* of the histogram */
    uint64_t steps;
    const char *fault;
} OracleVerdict;

bool oracle_knows(const char *op);

/* A kernel's results for a zero, the largest subnormal and the smallest normal number of x's sign,
 * and whether it was built to flush. */
typedef struct {
    float results[3];
    bool flushes;
} Around;

/* `parameter` is the op's first. */
OracleVerdict oracle_judge(const char *op, double parameter, float x, float got, Around around);
