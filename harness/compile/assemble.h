/* Makes a cubin of PTX with ptxas, through the cache. */
#pragma once

#include "harness/compile/code.h"

/* What ptxas calls the PTX, in its messages. */
#define ASSEMBLED_NAME "op.ptx"

/* Sets the cubin and the entry. The code is for `arch`, unless the PTX's own target cannot be
 * assembled for that; it is then for that target. With `lines` the cubin has source lines. */
bool assemble(const char *ptx, Arch arch, bool lines, CudaCode *code, GError **error);
