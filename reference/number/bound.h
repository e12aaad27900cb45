/* A documented error bound, such as `abs 2^-21.41 for x in 0.5:2; 3`.
 *
 * Clauses are separated by semicolons, and the first whose range holds the input applies. Each is
 * `[abs|rel] LIMIT [+ SLOPE |x|] [for ARGUMENT in LO:HI]`. Without abs or rel the limit is in
 * steps. As in NVIDIA's tables, errors are measured from the correctly rounded result. */
#pragma once

#include "reference/number/format.h"

enum { BOUND_MAX_CLAUSES = 3 };

typedef enum { BOUND_STEPS, BOUND_ABSOLUTE, BOUND_RELATIVE } BoundUnit;

typedef struct {
    char text[80];
    BoundUnit unit;
    double limit, slope;
    int argument; /* that the range is of: 0 for x, 1 for y */
    bool of_size; /* the range is of its absolute value */
    bool limited;
    double low, high;
} Clause;

typedef struct {
    Clause clauses[BOUND_MAX_CLAUSES];
    size_t count;
    bool normal_only; /* subnormal inputs and results are left out, since they are flushed */
} Bound;

/* One clause, without spaces around it. */
bool clause_parse(const char *text, Clause *clause);

bool bound_parse(const char *text, Bound *bound, GError **error);

/* The index of the clause for these arguments, or bound->count if none applies. */
size_t bound_clause(const Bound *bound, double x, double y);
