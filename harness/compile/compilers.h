/* Compiles a candidate's CUDA source. An expression goes to NVRTC. Code from the user's files goes
 * to nvcc, as it does in the user's build, or to NVRTC if the toolkit has no nvcc. */
#pragma once

#include "harness/compile/code.h"
#include "model/candidate.h"

/* Fills in an empty code, as cuda_compile does. */
bool compilers_build(const Problem *problem, const Candidate *candidate, const char *arch,
                     CodeKind kind, CudaCode *code, GError **error);

/* Whether a second build finds the code in the cache without running any compiler. */
bool compilers_remember(const Problem *problem, const Candidate *candidate);

/* Whether the flags ask for source lines, alone or among all debugging information. */
bool flags_have_lines(char *const *flags);
