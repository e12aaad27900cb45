/* Makes a stanza ready to measure in one format: as a Problem, and as a Candidate for each variant.
 * Neither points into the stanza. */
#pragma once

#include "harness/catalog/stanza.h"
#include "harness/catalog/variant.h"

/* `selection` may be null. Its params that the op lacks are ignored. This finds the stanza's
 * mistakes whichever variants they are in, but for those in the steps of a chain. */
Problem *problem_from_stanza(const Stanza *stanza, const Format *format, const Selection *selection,
                             int method, GError **error);

/* Gives a parameter the value that it has in the type which a kernel declares for it. This replaces
 * the problem's source of truth. */
bool problem_declare_parameter(Problem *problem, size_t index, const Format *declared,
                               GError **error);

/* `problem` is the stanza's. If the op has nothing to build the variant from, that is no failure,
 * and `lack` says why. A chain itself has no lack, but any of its steps may. Steps have no
 * warnings. The candidate is overwritten, and is empty after a failure. */
bool candidate_from_stanza(Candidate *candidate, const Stanza *stanza, const Problem *problem,
                           const Variant *variant, GError **error);
