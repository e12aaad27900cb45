/* The steps in which the lanes of a warp see each other: shuffles, votes, matches and reductions.
 */
#pragma once

#include "harness/emulator/state.h"

/* By the lanes in the mask. The result must be none of the sources. */
void collective_run(Machine *machine, const Wave *wave, const Step *step, const uint32_t *mask,
                    uint32_t *result);
