/* Moves and selections, and the transfers between predicates and the bits of a register. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule move_rules[];

/* An integer of 32 or 64 bits, in a register or a pair. */
MicroValue read_integer(Lowering *lowering, const SassOperand *operand, unsigned width);
void write_integer(Lowering *lowering, const SassOperand *operand, unsigned width,
                   MicroValue value);

/* The next operand, as a word without a sign. */
MicroValue next_word(Lowering *lowering);

/* `when_true` or `when_false`, by the next operand. Both have `width` bits. */
MicroValue select_by_next(Lowering *lowering, unsigned width, MicroValue when_true,
                          MicroValue when_false);
