/* Rewrites a program as ptxas would where that changes results, and drops work where it does not.
 *
 * NVIDIA's compiler defines most registers once, before any use. The passes touch only those. */
#include "harness/emulator/program.h"

#define FOR_EACH_INSTRUCTION(instruction, program)                                                 \
    for (Instruction *(instruction) = program_instruction(program, 0),                             \
                     *end = (instruction) + (program)->instructions->len;                          \
         (instruction) < end; (instruction)++)

/* How a slot is defined and used. */
typedef struct {
    Instruction *definition; /* the last one */
    unsigned uses;
} Usage;

static Usage *survey(Program *program) {
    Usage *usage = g_new0(Usage, program->slots->len);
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

static bool is_stable(const Program *program, Slot slot) {
    return program_slot(program, slot)->definitions <= 1;
}

static bool is_a(const Instruction *instruction, const char *stem) {
    return instruction && instruction->action == DO_COMPUTE &&
           g_str_has_prefix(instruction->opcode->name, stem);
}

static void propagate_copies(Program *program) {
    g_autofree Usage *usage = survey(program);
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

static void remove_dead_code(Program *program) {
    g_autofree Usage *usage = survey(program);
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

/* ptxas turns an approximate division by a constant into a multiplication by its reciprocal. */
static void fold_divisions(Program *program) {
    FOR_EACH_INSTRUCTION(instruction, program) {
        const SlotInfo *divisor = program_slot(program, instruction->divisor);
        float reciprocal = 1 / bits_float((uint32_t)divisor->value);
        if (!divisor->constant || !isnormal(reciprocal) || !isnormal(1 / reciprocal))
            continue;
        Slot value = is_a(instruction, "rcp_") ? program_constant(program, 4, float_bits(reciprocal))
                                               : instruction->sources[0];
        *instruction = instruction_new("mov_b32", instruction->result, value, SLOT_NONE, SLOT_NONE);
        program->doubt = "it divides approximately by a constant, which ptxas may rewrite";
    }
}

/* A product as an operand of a sum, perhaps through a negation. */
typedef struct {
    const Instruction *multiply;
    bool negated;
} Product;

static const char *after_stem(const Instruction *instruction) {
    return strchr(instruction->opcode->name, '_');
}

static Product product_at(const Program *program, const Usage *usage, const Instruction *sum,
                          int operand) {
    Product product = {NULL, operand == 1 && is_a(sum, "sub_")};
    Slot slot = sum->sources[operand];
    while (is_stable(program, slot) && usage[slot].uses == 1 && usage[slot].definition < sum &&
           (is_a(usage[slot].definition, "neg_f") || is_a(usage[slot].definition, "flush_"))) {
        sum = usage[slot].definition;
        product.negated ^= is_a(sum, "neg_");
        slot = sum->sources[0];
    }
    const Instruction *definition = usage[slot].definition;
    if (is_stable(program, slot) && is_a(definition, "mul_") && definition->fusible)
        product.multiply = definition;
    return product;
}

static bool is_fusible_sum(const Instruction *instruction) {
    return instruction->fusible && !is_a(instruction, "mul_");
}

static bool crosses_blocks(const Instruction *from, const Instruction *to) {
    for (; from < to; from++)
        if (from->action == DO_LABEL || from->action == DO_BRANCH)
            return true;
    return from != to;
}

/* Appends a free step whose result is a new register. */
static Slot append_step(Program *program, GArray *code, const char *stem, const char *suffix,
                        Slot source) {
    g_autofree char *name = g_strconcat(stem, suffix, NULL);
    Instruction step = instruction_new(name, SLOT_NONE, source, SLOT_NONE, SLOT_NONE);
    step.result = program_register(program, step.opcode->result_size);
    step.cost = COST_FREE;
    g_array_append_val(code, step);
    return step.result;
}

/* What fuse knows of a multiply, by the slot of its result. */
typedef struct {
    unsigned summed; /* uses by sums that could absorb it */
    Slot factors[2]; /* copies, in case the originals change before the sum */
} Fusion;

static void append_fused(Program *program, GArray *code, const Instruction *sum, int operand,
                         Product product, const Fusion *fusion) {
    const char *width = sum->opcode->result_size == 8 ? "64" : "32";
    Slot factor = fusion->factors[0];
    Slot addend = sum->sources[1 - operand];
    if (product.negated)
        factor = append_step(program, code, "neg_f", width, factor);
    if (operand == 0 && is_a(sum, "sub_"))
        addend = append_step(program, code, "neg_f", width, addend);
    g_autofree char *name = g_strconcat("fma", after_stem(sum), NULL);
    Instruction fused = instruction_new(name, sum->result, factor, fusion->factors[1], addend);
    g_array_append_val(code, fused);
}

static Fusion *count_sums(const Program *program, const Usage *usage) {
    Fusion *fusions = g_new0(Fusion, program->slots->len);
    FOR_EACH_INSTRUCTION(sum, program) {
        for (int operand = 0; is_fusible_sum(sum) && operand < 2; operand++) {
            const Instruction *multiply = product_at(program, usage, sum, operand).multiply;
            if (multiply && multiply < sum && g_str_equal(after_stem(multiply), after_stem(sum)))
                fusions[multiply->result].summed++;
        }
    }
    return fusions;
}

/* ptxas fuses a multiply into its sums when it has no other use. A sum of two products takes the
 * first. The machine code bears this out for a single use within a basic block. */
static void fuse(Program *program) {
    g_autofree Usage *usage = survey(program);
    g_autofree Fusion *fusions = count_sums(program, usage);
    GArray *code = g_array_new(FALSE, FALSE, sizeof(Instruction));
    FOR_EACH_INSTRUCTION(instruction, program) {
        Fusion *own = &fusions[instruction->result];
        for (int i = 0; own->summed > 0 && i < 2; i++)
            own->factors[i] =
                append_step(program, code, "mov_b", instruction->opcode->result_size == 8 ? "64" : "32",
                            instruction->sources[i]);
        bool fused = false;
        for (int operand = 0; !fused && is_fusible_sum(instruction) && operand < 2; operand++) {
            Product product = product_at(program, usage, instruction, operand);
            if (!product.multiply)
                continue;
            Slot result = product.multiply->result;
            fused = fusions[result].summed == usage[result].uses;
            if (fused)
                append_fused(program, code, instruction, operand, product, &fusions[result]);
            if (usage[result].uses > 1 || crosses_blocks(product.multiply, instruction))
                program->doubt = "ptxas may or may not fuse one of its multiplies";
        }
        if (!fused)
            g_array_append_val(code, *instruction);
    }
    g_array_unref(program->instructions);
    program->instructions = code;
}

/* The decoder computes into a new register and then moves. This writes the destination directly. */
static void merge_moves(Program *program) {
    g_autofree Usage *usage = survey(program);
    FOR_EACH_INSTRUCTION(move, program) {
        Slot value = move->sources[0];
        Instruction *definition = usage[value].definition;
        if (is_a(move, "mov_") && !move->guard && definition && definition + 1 == move &&
            definition->action == DO_COMPUTE && is_stable(program, value) && usage[value].uses == 1) {
            definition->result = move->result;
            *move = (Instruction){.action = DO_NOTHING, .cost = COST_FREE};
        }
    }
}

static void hoist_invariants(Program *program) {
    g_autofree Usage *usage = survey(program);
    g_autofree bool *invariant = g_new(bool, program->slots->len);
    for (Slot slot = 0; slot < program->slots->len; slot++)
        invariant[slot] =
            program_slot(program, slot)->constant || (slot < SLOT_FIRST_FREE && slot != SLOT_BLOCK);
    FOR_EACH_INSTRUCTION(instruction, program) {
        const SlotInfo *address = program_slot(program, instruction->sources[0]);
        bool reads_parameter = instruction->action == DO_LOAD && address->constant &&
                               address->value >> 32 == PARAMETER_BASE >> 32;
        bool movable = (instruction->action == DO_COMPUTE || reads_parameter) &&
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

void program_optimize(Program *program) {
    if (program->instructions->len == 0)
        return;
    simplify(program);
    fold_divisions(program);
    simplify(program);
    fuse(program);
    simplify(program);
    FOR_EACH_INSTRUCTION(instruction, program) {
        if (instruction->cost == COST_SPECIAL)
            program->doubt = "it has approximate instructions, which ran on a nominal model";
    }
    merge_moves(program);
    hoist_invariants(program);
}
