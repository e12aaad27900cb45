/* Loads, stores and atomic operations. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule memory_rules[];
