/* A wave's loads, stores and atomic operations. access.simd.c moves the values of lanes whose
 * addresses lie in a regular pattern, and leaves the rest to lane_access.h. */
#pragma once

#include "harness/emulator/state.h"

typedef struct {
    /* For MICRO_LOCATE, by the lanes in the mask, which must stay as it is for the steps that
     * follow. */
    bool (*locate)(Machine *machine, Wave *wave, const Step *step, const uint32_t *mask);
    /* For those steps. The result's other lanes are undefined. */
    bool (*access)(Machine *machine, const Wave *wave, const Step *step, void *result);
} Accessor;

ISA_DECLARE(Accessor, accessor);
