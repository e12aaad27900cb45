#include "harness/emulator/passes.h"

SlotUsage *survey(Program *program) {
    SlotUsage *usage = g_new0(SlotUsage, program->slots->len);
    for (Slot slot = 0; slot < program->slots->len; slot++)
        program_slot(program, slot)->definitions = 0;
    FOR_EACH_INSTRUCTION(instruction, program) {
        /* A guarded definition leaves an older value in some lanes, so it counts as two. */
        program_slot(program, instruction->result)->definitions += instruction->guard ? 2 : 1;
        usage[instruction->result].definition = instruction;
        usage[instruction->guard].uses++;
        for (int i = 0; i < MAX_SOURCES; i++)
            usage[instruction->sources[i]].uses++;
    }
    program_slot(program, SLOT_NONE)->definitions = 0;
    return usage;
}

/* A conditional branch, or a label that something jumps to, counts in the high half. Others, which
 * ptxas may remove, count in the low half, as do fences. */
unsigned *number_blocks(const Program *program) {
    g_autofree unsigned *jumps = g_new0(unsigned, program->label_count);
    unsigned *blocks = g_new(unsigned, program->instructions->len);
    FOR_EACH_INSTRUCTION(instruction, program) {
        jumps[instruction->label] += instruction->action == DO_BRANCH;
    }
    for (unsigned i = 0, number = 0; i < program->instructions->len; i++) {
        const Instruction *instruction = program_instruction(program, i);
        if (instruction->action == DO_BRANCH ||
            (instruction->action == DO_LABEL && jumps[instruction->label] > 0))
            number += instruction->guard || jumps[instruction->label] > 1 ? 1 << 16 : 1;
        number += instruction->may_end_block;
        blocks[i] = number;
    }
    return blocks;
}

bool share_block(Program *program, const unsigned *blocks, const Instruction *first,
                 const Instruction *second) {
    unsigned apart = blocks[second - program_instruction(program, 0)] -
                     blocks[first - program_instruction(program, 0)];
    if (apart > 0 && apart < 1 << 16)
        program->doubt = "ptxas may join two of its basic blocks, and combine their instructions";
    return apart == 0;
}
