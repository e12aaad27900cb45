/* Two plain checkers, of the kinds that people write, for ulpscope to be timed against. Each finds
 * the largest error of a function of the C library, one input at a time. */
#pragma once

#include <mpfr.h>
#include <stdint.h>

typedef struct {
    const char *name;
    float (*single)(float);
    double (*twice)(double);
    int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
} Function;

/* Each takes `runs` runs of RUN_LENGTH inputs, spread evenly over all bit patterns, and gives the
 * largest error in ULP. In f32 a run is of neighbours, as in an exhaustive sweep. */
enum { RUN_LENGTH = 1024 };
typedef double (*Checker)(const Function *function, uint64_t runs);

double baseline_mpfr(const Function *function, uint64_t runs);
double baseline_double(const Function *function, uint64_t runs);
double baseline_mpfr_f64(const Function *function, uint64_t runs);

/* No checker: the function under test alone, which none can beat. */
double baseline_floor(const Function *function, uint64_t runs);
