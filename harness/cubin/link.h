/* Does for one kernel what the driver does as it loads a cubin, and for a relocatable one what the
 * device linker does too: it gives addresses to all that the kernel can reach, and fills them in.
 */
#pragma once

#include "harness/cubin/layout.h"
#include "harness/cubin/sections.h"

/* A section of code that has become a part of the image. */
typedef struct {
    size_t section;
    uint32_t address;
} LinkedCode;

typedef LIST_OF(LinkedCode) LinkedCodes;

/* All but the sections are as in image.h. */
typedef struct {
    LinkedCodes sections;
    GByteArray *code, *variables;
    GByteArray *banks[CONSTANT_BANKS];
    DeviceFunctions functions;
    uint32_t shared_start, shared_static_end;
} LinkedKernel;

/* Whether or not this succeeds, the caller owns all that `linked` then has. */
bool link_kernel(LinkedKernel *linked, const CubinFile *file, const CubinSymbol *kernel,
                 GError **error);
