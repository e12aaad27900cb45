#include "harness/emulator/optimize.h"

#include "harness/emulator/passes.h"

static void propagate_copies(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    g_autofree Slot *origins = g_new0(Slot, program->slots->len);
    FOR_EACH_INSTRUCTION(instruction, program) {
        Slot source = instruction->sources[0];
        if (is_a(instruction, "mov_") && is_stable(program, instruction->result) &&
            is_stable(program, source))
            origins[instruction->result] = source;
    }
    FOR_EACH_INSTRUCTION(instruction, program) {
        Slot *operands[] = {&instruction->sources[0], &instruction->sources[1],
                            &instruction->sources[2], &instruction->sources[3],
                            &instruction->guard,      &instruction->divisor};
        /* The bound only matters for a cycle of copies, which no defined value can enter. */
        for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
            for (int hops = 0; origins[*operands[i]] && hops < 64; hops++)
                *operands[i] = origins[*operands[i]];
    }
}

/* An instruction on a pair splits its operands and joins its results. Where the next one splits
 * them again, it takes the halves themselves, so that a product can fuse with a sum. */
static void skip_joins(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    FOR_EACH_INSTRUCTION(split, program) {
        const Instruction *join = usage[split->sources[0]].definition;
        bool high = is_a(split, "high_b32");
        if (!(high || is_a(split, "low_b32")) || !is_a(join, "join_b32") ||
            !is_stable(program, join->result) || !is_stable(program, join->sources[high]))
            continue;
        const Instruction *half = usage[join->sources[high]].definition;
        if (half && half->opcode && g_str_has_suffix(half->opcode->name, "f16") &&
            !is_a(half, "cvt_") && !is_a(half, "set"))
            *split = instruction_new("mov_b32", split->result, join->sources[high], SLOT_NONE,
                                     SLOT_NONE);
    }
}

static void remove_dead_code(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    for (unsigned index = program->instructions->len; index-- > 0;) {
        Instruction *instruction = program_instruction(program, index);
        if (instruction->action != DO_COMPUTE || usage[instruction->result].uses > 0)
            continue;
        for (int i = 0; i < MAX_SOURCES; i++)
            usage[instruction->sources[i]].uses--;
        *instruction = (Instruction){.action = DO_NOTHING, .cost = COST_FREE};
    }
}

static void simplify(Program *program) {
    propagate_copies(program);
    remove_dead_code(program);
}

/* The decoder computes into a new register and then moves. This writes the destination directly. */
static void merge_moves(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    FOR_EACH_INSTRUCTION(move, program) {
        Slot value = move->sources[0];
        Instruction *definition = usage[value].definition;
        if (is_a(move, "mov_") && !move->guard && definition && definition + 1 == move &&
            definition->action == DO_COMPUTE && is_stable(program, value) &&
            usage[value].uses == 1) {
            definition->result = move->result;
            *move = (Instruction){.action = DO_NOTHING, .cost = COST_FREE};
        }
    }
}

static void hoist_invariants(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    g_autofree bool *invariant = g_new(bool, program->slots->len);
    for (Slot slot = 0; slot < program->slots->len; slot++)
        invariant[slot] =
            program_slot(program, slot)->constant || (slot < SLOT_FIRST_FREE && slot != SLOT_BLOCK);
    FOR_EACH_INSTRUCTION(instruction, program) {
        bool movable =
            (instruction->action == DO_COMPUTE || reads_parameter(program, instruction)) &&
            is_stable(program, instruction->result);
        for (int i = 0; i < MAX_SOURCES; i++)
            movable &= invariant[instruction->sources[i]];
        if (!movable)
            continue;
        invariant[instruction->result] = true;
        g_array_append_val(program->prologue, *instruction);
        *instruction = (Instruction){.action = DO_NOTHING, .cost = COST_FREE};
    }
}

/* An addition whose old value nothing reads is a `red`, to which the order of threads matters less.
 */
static void drop_old_values(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    FOR_EACH_INSTRUCTION(instruction, program) {
        if (instruction->action == DO_ATOMIC && usage[instruction->result].uses == 0)
            instruction->result = SLOT_NONE;
    }
}

void program_optimize(Program *program) {
    if (program->instructions->len == 0)
        return;
    propagate_copies(program);
    skip_joins(program);
    simplify(program);
    fold_divisions(program);
    simplify(program);
    rewrite_idioms(program);
    do
        simplify(program);
    while (cancel_reciprocals(program));
    fuse(program);
    simplify(program);
    merge_scalings(program);
    simplify(program);
    FOR_EACH_INSTRUCTION(instruction, program) {
        if (instruction->opcode && instruction->opcode->cost == COST_SPECIAL && program->sfu_doubt)
            program->doubt = program->sfu_doubt;
    }
    drop_old_values(program);
    merge_moves(program);
    find_elements(program);
    hoist_invariants(program);
}
