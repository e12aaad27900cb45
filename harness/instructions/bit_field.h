/* Instructions that shift, count, mask and permute bits, and the carry-less product. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule bit_field_rules[];
