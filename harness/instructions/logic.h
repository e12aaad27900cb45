/* LOP3 and PLOP3: any function of three words or predicates, given by its truth table. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule logic_rules[];
