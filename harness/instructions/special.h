/* Special registers. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule special_rules[];
