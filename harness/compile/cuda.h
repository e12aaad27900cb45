/* Gets a CUDA candidate's code. An expression goes to NVRTC. Code from the user's files goes to
 * nvcc, as it does in the user's build, or to NVRTC if the toolkit has no nvcc. PTX is taken as it
 * is. */
#pragma once

#include "harness/compile/code.h"
#include "model/candidate.h"

/* Each takes longer to compile than the one before. */
typedef enum { CODE_PTX, CODE_CUBIN, CODE_TIMED } CodeKind;

/* Where a kernel is compiled with others (see group.h), the PTX has only what it would have alone,
 * but the cubin has them all. If they do not compile together, it is compiled alone. */
bool cuda_compile(const Problem *problem, const Candidate *candidate, const char *arch,
                  CodeKind kind, CudaCode *code, GError **error);

/* A text that is the same for two candidates of one problem just if their code is. */
char *cuda_fingerprint(const Candidate *candidate, const CudaCode *code);
