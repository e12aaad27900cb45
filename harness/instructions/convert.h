/* Conversions among floats, and between them and integers. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule convert_rules[];
