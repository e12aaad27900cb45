/* What the passes over a program share.
 *
 * NVIDIA's compiler defines most registers once, before any use. The passes touch only those. */
#pragma once

#include "harness/emulator/program.h"

#define FOR_EACH_INSTRUCTION(instruction, program)                                                 \
    for (Instruction * (instruction) = program_instruction(program, 0),                            \
                       *end = (instruction) + (program)->instructions->len;                        \
         (instruction) < end; (instruction)++)

/* How a slot is defined and used. */
typedef struct {
    Instruction *definition; /* the last one */
    unsigned uses;
} Usage;

/* Gives a Usage for each slot, and brings the slots' counts of definitions up to date. */
Usage *survey(Program *program);

static inline bool is_stable(const Program *program, Slot slot) {
    return program_slot(program, slot)->definitions <= 1;
}

static inline bool is_a(const Instruction *instruction, const char *stem) {
    return instruction && instruction->action == DO_COMPUTE &&
           g_str_has_prefix(instruction->opcode->name, stem);
}

/* What ptxas does that changes results. Each expects copies to have been propagated. */
void fold_divisions(Program *program);
void rewrite_idioms(Program *program);
void fuse(Program *program);
