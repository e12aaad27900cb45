/* Where the parts of a loaded kernel lie. */
#pragma once

#include "base/list.h"

#include <stdint.h>

enum { INSTRUCTION_BYTES = 16, CONSTANT_BANKS = 18 };
enum { IMAGE_MAX_VARIABLE_BYTES = 256 << 20 };

/* Where the module's __device__ variables are. The kernel's code starts at address 0. */
#define IMAGE_VARIABLE_BASE (UINT64_C(2) << 32)

/* The generic address of a constant bank, for a pointer that starts out at a __constant__. */
#define IMAGE_CONSTANT_BASE(bank) ((UINT64_C(8) + (bank)) << 32)

/* A function that the driver supplies, such as __assertfail, is external. Its address is a multiple
 * of INSTRUCTION_BYTES past the end of the code. */
typedef struct {
    char *name;
    uint32_t address;
    bool external;
} DeviceFunction;

typedef LIST_OF(DeviceFunction) DeviceFunctions;
