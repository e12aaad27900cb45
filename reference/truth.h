/* What result is due. A TruthSource says it for a problem, and each thread asks through a Reference
 * of its own. A formula is one source; source.h is how to write another. */
#pragma once

#include "reference/source.h"

/* Takes the formula over. On integers it must pass integer_supports. */
TruthSource *truth_from_formula(Formula *formula);
void truth_source_free(TruthSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TruthSource, truth_source_free)

/* Its arithmetic as a graph, in which to look for critical inputs; NULL if it has none. */
const Formula *truth_graph(const TruthSource *source);

/* For use by one thread, while the source lasts. If `output` is an integer format, results come
 * from reference_integers, and otherwise from the other calls. */
Reference *reference_new(const TruthSource *source, const Format *output);
void reference_free(Reference *reference);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

/* `x` holds 1 to BLOCK numbers of the output format: all NaN, or ascending within one of its
 * binades and of one sign. `y` holds the second arguments, in any order. Returns the number of
 * undecided inputs, whose lanes are left unsettled with a `want` of NaN. */
size_t reference_evaluate(Reference *reference, const double *x, const double *y, size_t count,
                          Truth *truth);

/* The same in two steps, for a caller that can often do without the second. If the first finds the
 * block uniform, it fills in `want` alone and gives what else holds. Otherwise it gives NULL. */
const Uniform *reference_begin(Reference *reference, const double *x, const double *y, size_t count,
                               Truth *truth);
size_t reference_complete(Reference *reference, const double *x, const double *y, size_t count,
                          Truth *truth);

/* Finds the true ULP of a lane for which truth_near_power_of_two holds. */
void reference_sharpen(Reference *reference, double x, double y, Truth *truth, size_t lane);

/* Narrows the `slack` of a block whose values are all but equal, if it can. */
void reference_tighten(Reference *reference, const double *x, size_t count, Truth *truth);

/* The exact error of one result. */
ExactError reference_error(Reference *reference, double x, double y, double got);

/* `x` and `y` are ordinals of `input`, and `results` receives ordinals of the output format. */
void reference_integers(Reference *reference, const Format *input, const uint64_t *x,
                        const uint64_t *y, uint64_t *results, size_t count);

/* How many times it has turned to MPFR. */
uint64_t reference_mpfr_calls(const Reference *reference);
