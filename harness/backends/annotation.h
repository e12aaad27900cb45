/* Lists a kernel's machine code by source line, with how often each instruction ran. */
#pragma once

#include "harness/compile/lines.h"

/* The table may be null, and so may `frequencies`, which has an entry for each instruction.
 * `unowned` is the heading of the kernel's instructions that are on no line of the user's. */
void annotation_add(GString *out, const Image *image, LineTable *table, const double *frequencies,
                    const char *unowned);
