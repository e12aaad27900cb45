/* Sums and products of integers, with their carries, and comparisons. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule integer_rules[];
