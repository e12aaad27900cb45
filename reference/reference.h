/* The truth about a formula: screened in double, decided in MPFR.
 *
 * The screen settles nearly every input. Where it fails on a run of inputs, because the formula is
 * saturated, out of double's range or outside its domain, one MPFR interval covers the whole run.
 * The rest go to MPFR one by one. The answer never depends on which way it was found. */
#pragma once

#include "reference/exact.h"
#include "reference/ulp.h"

/* For use by one thread. */
typedef struct Reference Reference;

Reference *reference_new(const Formula *formula, const Format *format);
void reference_free(Reference *reference);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

/* `x` holds 1 to BLOCK inputs: all NaN, or ascending within one binade of one sign. `y` holds the
 * second arguments, in any order. Returns the number of undecided inputs, whose lanes are left
 * unsettled with a `want` of NaN. */
size_t reference_evaluate(Reference *reference, const double *x, const double *y, size_t count,
                          Truth *truth);

/* The same in two steps, for a caller that can often do without the second. If the first finds the
 * block plain, it fills in `want` alone and gives what else holds. Otherwise it gives NULL. */
const Plain *reference_begin(Reference *reference, const double *x, const double *y, size_t count,
                             Truth *truth);
size_t reference_complete(Reference *reference, const double *x, const double *y, size_t count,
                          Truth *truth);

/* Finds the true ULP of a lane for which truth_hugs_binade holds. */
void reference_sharpen(Reference *reference, double x, double y, Truth *truth, size_t lane);

/* Where a block's values are all but equal, one interval over it is tighter than the screen. This
 * narrows the block's `slack` if it can. */
void reference_tighten(Reference *reference, const double *x, size_t count, Truth *truth);

/* One error, from MPFR. */
ExactError reference_error(Reference *reference, double x, double y, double got);

/* How many times MPFR has evaluated the formula. */
uint64_t reference_mpfr_calls(const Reference *reference);
