/* Turns one PTX instruction, other than a branch or a call, into the program's simple ones. */
#pragma once

#include "harness/emulator/emit.h"

/* The cursor is at the mnemonic, and ends after the last operand. */
bool lower_instruction(Lowering *lowering);
