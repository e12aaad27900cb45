/* The arithmetic of atomic operations and of a warp's reductions, on one value's bits. */
#pragma once

#include "harness/instructions/micro.h"

/* `width` is in bytes. A swap gives `value`: comparing is the caller's. */
uint64_t combine_apply(Combine combine, unsigned width, uint64_t old, uint64_t value);

static inline bool combine_rounds(Combine combine) {
    return combine >= COMBINE_ADD_F16;
}

/* For a Combine that rounds. */
bool combine_is_nan(Combine combine, uint64_t bits);
