/* The text that a compiler sees for one candidate: the user's headers, and then either the prelude,
 * op and loops from kernels/, or the user's own source file. */
#pragma once

#include "model/candidate.h"

/* The variable that points at the kernel of a source file. */
#define SOURCE_POINTER "ulpscope_kernel"

/* The one that kernels/scalars.cu defines. */
#define SOURCE_SCALARS "ulpscope_kernel_scalars"

/* Leaves the pointers out of a group's source. */
#define SOURCE_BARE "ULPSCOPE_BARE"

/* The timing kernels take most of the compile time, so they are only there on request. */
char *source_generate(const Problem *problem, const Candidate *candidate, bool with_timing);

/* The same for all of `kernel.compiled_with`. Each kernel has its own pointer and scalars, with an
 * underscore and its index after their names. The two without an index then mean nothing. */
char *source_generate_group(const Problem *problem, const Candidate *candidate);

/* All of the source of a file's kernel that comes before its name. */
char *source_file_preamble(const Problem *problem, const Candidate *candidate);

/* Whether a compiler has this file name for a part of the generated text, other than the op. */
static inline bool source_is_generated(const char *name) {
    return g_strv_contains((const char *const[]){"prelude", "op.cu", "loops", "kernel", NULL},
                           name);
}
