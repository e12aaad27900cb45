/* What a warp's threads do together: shuffles, votes, matches and reductions. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule warp_rules[];
