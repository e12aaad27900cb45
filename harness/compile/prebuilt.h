/* Takes the code of a user's file that is already compiled: a .cubin as it is, or a .ptx once it is
 * assembled. */
#pragma once

#include "harness/compile/code.h"
#include "model/candidate.h"

/* Fills in an empty code, as cuda_compile does. */
bool prebuilt_read(const Candidate *candidate, const char *arch, CodeKind kind, CudaCode *code,
                   GError **error);
