/* Turns one PTX instruction, other than a branch or a call, into the program's simple ones. */
#pragma once

#include "harness/emulator/program.h"
#include "harness/emulator/ptx.h"

typedef struct {
    Program *program;
    Cursor cursor;
    Slot guard;
    /* The slot of a register, or a constant with the address of a variable. SLOT_NONE if unknown.
     */
    Slot (*resolve)(void *context, const char *name);
    void *context;
    Slot carry; /* the condition code, once an instruction has needed it */
} Lowering;

/* The cursor is at the mnemonic, and ends after the last operand. */
bool lower_instruction(Lowering *lowering);
