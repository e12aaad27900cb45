/* The source line of each instruction of an image.
 *
 * This compiles the candidate again with -lineinfo and starts nvdisasm, so it is only for errors
 * and for `inspect`. A .ptx file has the lines of its .loc directives, or else its own. A .cubin
 * has those that it was built with. */
#pragma once

#include "harness/cubin/image.h"
#include "model/candidate.h"

/* The file is a path, or for an expression the key that it was written under, such as "cuda". */
typedef struct {
    const char *file; /* null if the line is not known */
    unsigned number;
} SourceLine;

/* The innermost line first, and then each at which that was inlined. */
typedef LIST_OF(SourceLine) InlineChain;

typedef struct LineTable LineTable;

/* The image is that of the candidate's kernel, from cuda_compile for `arch` with CODE_PLAIN. The
 * error says why there are no lines. The table owns all strings that it gives. */
LineTable *line_table_new(const Problem *problem, const Candidate *candidate, const char *arch,
                          const Image *image, GError **error);
void line_table_free(LineTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineTable, line_table_free)

/* A view, which is empty for an address without a line, or outside the code. */
InlineChain line_table_chain(const LineTable *table, uint32_t address);

/* The innermost line of the chain that the user wrote: not one of CUDA's headers, nor of the code
 * that ulpscope puts around an expression. Its file is null if there is none. */
SourceLine line_table_own(const LineTable *table, uint32_t address);

/* What stands on a line, without the space around it, or NULL if that cannot be read. */
const char *line_table_text(LineTable *table, SourceLine line);
