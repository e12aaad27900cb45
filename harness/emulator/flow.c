#include "harness/emulator/flow.h"

static BasicBlock *block_at(const GArray *blocks, uint32_t index) {
    return &g_array_index(blocks, BasicBlock, index);
}

static void start_block(GArray *blocks, unsigned first) {
    BasicBlock block = {.first = first, .taken = blocks->len + 1, .next = blocks->len + 1};
    g_array_append_val(blocks, block);
}

/* Keeps only the instructions that do work, and gives the blocks in the order of the text. */
static GArray *cut(Program *program) {
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(BasicBlock));
    g_autofree uint32_t *labelled = g_new0(uint32_t, program->label_count);
    g_autofree Instruction *branches = g_new0(Instruction, program->instructions->len + 1);
    unsigned kept = 0;
    start_block(blocks, 0);
    for (unsigned i = 0; i < program->instructions->len; i++) {
        Instruction instruction = *program_instruction(program, i);
        BasicBlock *block = block_at(blocks, blocks->len - 1);
        block->costs[instruction.cost]++;
        if (instruction.action == DO_BRANCH) {
            branches[blocks->len - 1] = instruction;
            start_block(blocks, kept);
        } else if (instruction.action == DO_LABEL) {
            if (block->count > 0)
                start_block(blocks, kept);
            labelled[instruction.label] = blocks->len - 1;
        } else if (instruction.action != DO_NOTHING) {
            *program_instruction(program, kept++) = instruction;
            block->count++;
        }
    }
    g_array_set_size(program->instructions, kept);

    labelled[LABEL_EXIT] = BLOCK_EXIT;
    block_at(blocks, blocks->len - 1)->taken = block_at(blocks, blocks->len - 1)->next = BLOCK_EXIT;
    for (uint32_t i = 0; i < blocks->len; i++) {
        BasicBlock *block = block_at(blocks, i);
        if (branches[i].action != DO_BRANCH)
            continue;
        block->condition = branches[i].guard;
        block->taken = labelled[branches[i].label];
        if (!block->condition)
            block->next = block->taken;
    }
    return blocks;
}

/* `finished` is 0 for a block not yet seen, and in the end its place in postorder, from 1. */
static void visit(const GArray *blocks, uint32_t index, uint32_t *finished, uint32_t *count) {
    if (index == BLOCK_EXIT || finished[index])
        return;
    finished[index] = UINT32_MAX;
    /* The later successor is more likely to leave a loop, and what is visited first comes last. */
    const BasicBlock *block = block_at(blocks, index);
    visit(blocks, MAX(block->taken, block->next), finished, count);
    visit(blocks, MIN(block->taken, block->next), finished, count);
    finished[index] = ++*count;
}

void program_order(Program *program) {
    g_autoptr(GArray) blocks = cut(program);
    g_autofree uint32_t *finished = g_new0(uint32_t, blocks->len);
    uint32_t count = 0;
    visit(blocks, 0, finished, &count);
    g_array_set_size(program->blocks, count);
    for (uint32_t i = 0; i < blocks->len; i++) {
        if (!finished[i])
            continue;
        BasicBlock block = *block_at(blocks, i);
        block.taken = block.taken == BLOCK_EXIT ? BLOCK_EXIT : count - finished[block.taken];
        block.next = block.next == BLOCK_EXIT ? BLOCK_EXIT : count - finished[block.next];
        *block_at(program->blocks, count - finished[i]) = block;
    }
}
