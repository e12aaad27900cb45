/* f32 and f64 arithmetic and comparisons. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule float_rules[];
