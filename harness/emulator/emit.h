/* What lowering an instruction is made of: reading its operands, and emitting simple steps. */
#pragma once

#include "harness/emulator/mnemonic.h"
#include "harness/emulator/program.h"

typedef struct {
    Program *program;
    PtxCursor cursor;
    Slot guard;
    /* The slot of a register, or a constant with the address of a variable. SLOT_NONE if unknown.
     */
    Slot (*resolve)(void *context, const char *name);
    void *context;
    Slot carry; /* the condition code, once an instruction has needed it */
} Lowering;

bool refuse_mnemonic(const Lowering *lowering, const Mnemonic *mnemonic);

unsigned slot_size(const Lowering *lowering, Slot slot);

/* Only the last step of an instruction, which writes its destination, needs the guard. */
void emit(Lowering *lowering, Instruction instruction);

void emit_move(Lowering *lowering, Slot destination, Slot value);

/* Emits an instruction into a new register. */
Slot emit_value(Lowering *lowering, Instruction instruction);

Slot emit_step(Lowering *lowering, const char *opcode, Slot a, Slot b);

/* A step such as rzi_f32 or extend_s16. */
Slot emit_typed(Lowering *lowering, const char *stem, PtxType type, Slot a, Slot b);

/* The value that the low bits of a slot have in `type`, in a slot of 8 bytes if `size` is 8, and
 * else of 4. PTX lets a register be wider than the type of a load, store or conversion. */
Slot emit_resize(Lowering *lowering, Slot slot, PtxType type, unsigned size);

bool read_source(Lowering *lowering, PtxType type, Slot *slot);

bool read_destination(Lowering *lowering, Slot *slot);

bool read_next_source(Lowering *lowering, PtxType type, Slot *slot);

/* One operand, or several in braces. A type without a kind asks for destinations. */
bool read_group(Lowering *lowering, PtxType type, unsigned count, Slot *slots);

/* Loads and stores; and atomic additions. */
bool lower_access(Lowering *lowering, const Mnemonic *mnemonic);
bool lower_atomic(Lowering *lowering, const Mnemonic *mnemonic);

/* Any instruction of the form `op d, a, b...` that has an opcode, on one value or a pair. */
bool lower_plain(Lowering *lowering, const Mnemonic *mnemonic);
