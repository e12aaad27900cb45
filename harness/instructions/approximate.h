/* MUFU, the instruction of the special function unit. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule approximate_rules[];
