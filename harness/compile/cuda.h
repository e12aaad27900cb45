/* Gets a CUDA candidate's code, from its source (compilers.h) or from a compiled file (prebuilt.h).
 */
#pragma once

#include "harness/compile/code.h"
#include "model/candidate.h"

/* Where a kernel is compiled with others (see group.h), the PTX has only what it would have alone,
 * but the cubin has them all. If they do not compile together, it is compiled alone.
 *
 * A .cubin has its own architecture, whatever `arch` says. So has a .ptx whose target cannot be
 * assembled for `arch`. Whether or not this succeeds, the code is to be cleared. */
bool cuda_compile(const Problem *problem, const Candidate *candidate, const char *arch,
                  CodeKind kind, CudaCode *code, GError **error);

/* A text that is the same for two candidates of one problem just if their code is. It comes from
 * the PTX, or else from the bytes of the .cubin file. */
char *cuda_fingerprint(const Candidate *candidate, const CudaCode *code);

/* Work that is done ahead, so that many candidates share one run of nvdisasm.
 *
 * Once it is finished and until it is freed, cuda_compile gives each candidate that was added what
 * it got then, be that an error. A process has one at a time, and adds to it from one thread. */
typedef struct Preparation Preparation;

Preparation *preparation_new();
void preparation_free(Preparation *preparation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Preparation, preparation_free)

/* The candidate is no chain. It must outlive the preparation. */
void preparation_add(Preparation *preparation, const Problem *problem, const Candidate *candidate,
                     const char *arch);

/* Compiles all that was added, and puts its listings in the cache, and those of the kernels
 * compiled with it. What fails here fails again in cuda_code_load, which says why. */
void preparation_finish(const Preparation *preparation, int threads);
