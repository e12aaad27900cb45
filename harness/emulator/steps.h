/* Runs steps on a wave. */
#pragma once

#include "harness/emulator/state.h"

typedef struct {
    bool (*run)(Machine *machine, Wave *wave, Steps steps);
} Stepper;

ISA_DECLARE(Stepper, stepper);

/* Of a predicate, among the active lanes. */
static inline Holds wave_test(const Wave *wave, const uint32_t *restrict predicate, bool inverted) {
    uint32_t count = 0;
    if (wave->active_count == LANES) {
#pragma GCC unroll 32
        for (size_t lane = 0; lane < LANES; lane++)
            count -= predicate[lane];
    } else {
        for (size_t lane = 0; lane < LANES; lane++)
            count -= predicate[lane] & wave->active[lane];
    }
    if (count != 0 && count != wave->active_count)
        return HOLDS_SOMEWHERE;
    return (count != 0) != inverted ? HOLDS_EVERYWHERE : HOLDS_NOWHERE;
}

/* Sets `into` to the lanes of the mask in which a predicate holds. It may be the mask. */
static inline void mask_narrow(uint32_t *into, const uint32_t *mask, const uint32_t *predicate,
                               bool inverted) {
    uint32_t flip = inverted ? UINT32_MAX : 0;
    INDEPENDENT_LANES for (size_t lane = 0; lane < LANES; lane++) into[lane] =
        mask[lane] & (predicate[lane] ^ flip);
}
