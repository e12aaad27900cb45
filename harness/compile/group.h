/* Has the kernels that a run takes from one file compiled together.
 *
 * Kernels go together if they have the same file, flags, lines, folders and T. They all generate
 * the same source, so the first compiles it and the others find it in the cache. */
#pragma once

#include "model/candidate.h"

/* Fills `kernel.compiled_with` of each candidate that goes together with another kernel, and of the
 * steps of chains. `problems[i]` is the one that `candidates[i]` solves. It runs no compiler. */
void cuda_group_kernels(Candidate *const *candidates, const Problem *const *problems, size_t count);

/* Has a candidate compiled alone after all. Says whether it was in a group. */
bool cuda_ungroup(Candidate *candidate);
