/* The text that a compiler sees for one variant: the user's headers, and then either the prelude,
 * op and loops from kernels/, or the user's own source file. */
#pragma once

#include "harness/catalog/op.h"

/* The variable that points at the kernel of a source file. */
#define SOURCE_POINTER "ulpscope_kernel"

/* The one that kernels/scalars.cu defines. */
#define SOURCE_SCALARS "ulpscope_kernel_scalars"

/* The timing kernels take most of the compile time, so they are only there on request. */
char *source_generate(const Op *op, const Variant *variant, bool with_timing);
