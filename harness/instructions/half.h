/* Arithmetic and comparisons on pairs of f16 or bf16. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule half_rules[];
