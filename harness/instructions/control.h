/* Branches, calls, barriers, and the hints that change no result. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule control_rules[];
