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
} SlotUsage;

/* Gives a SlotUsage for each slot, and brings the slots' counts of definitions up to date. */
SlotUsage *survey(Program *program);

static inline bool is_stable(const Program *program, Slot slot) {
    return program_slot(program, slot)->definitions <= 1;
}

static inline Instruction *only_definition(const Program *program, const SlotUsage *usage,
                                           Slot slot) {
    return slot && is_stable(program, slot) ? usage[slot].definition : NULL;
}

/* For each instruction, a number that tells its basic block. */
unsigned *number_blocks(const Program *program);

/* Whether ptxas sees two instructions in one basic block. If it might, the program gets a doubt. */
bool share_block(Program *program, const unsigned *blocks, const Instruction *first,
                 const Instruction *second);

static inline bool is_a(const Instruction *instruction, const char *stem) {
    return instruction && instruction->action == DO_COMPUTE &&
           g_str_has_prefix(instruction->opcode->name, stem);
}

static inline bool reads_parameter(const Program *program, const Instruction *instruction) {
    const SlotInfo *address = instruction ? program_slot(program, instruction->sources[0]) : NULL;
    return address && instruction->action == DO_LOAD && address->constant &&
           address->value >> 32 == PARAMETER_BASE >> 32;
}

/* What ptxas does that changes results. Each expects copies to have been propagated. */
void fold_divisions(Program *program);
void rewrite_idioms(Program *program);
bool cancel_reciprocals(Program *program); /* says whether it found any */
void fuse(Program *program);
void merge_scalings(Program *program);

/* For i = blockIdx.x * blockDim.x + threadIdx.x, gives array[i] a stride, and makes i >= count a
 * bound. */
void find_elements(Program *program);
