/* The text that a compiler sees for one variant: prelude, op and loops from kernels/. */
#pragma once

#include "harness/catalog/op.h"

/* The timing kernels take most of the compile time, so they are only there on request. */
char *source_generate(const Op *op, const Variant *variant, bool with_timing);
