/* The multiplies and adds that ptxas turns into one instruction with one rounding. */
#include "harness/emulator/passes.h"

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
           (is_a(usage[slot].definition, "neg_f") || is_a(usage[slot].definition, "neg_bf") ||
            is_a(usage[slot].definition, "flush_"))) {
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
    const char *type = strrchr(sum->opcode->name, '_');
    Slot factor = fusion->factors[0];
    Slot addend = sum->sources[1 - operand];
    if (product.negated)
        factor = append_step(program, code, "neg", type, factor);
    if (operand == 0 && is_a(sum, "sub_"))
        addend = append_step(program, code, "neg", type, addend);
    g_autofree char *name = g_strconcat("fma", after_stem(sum), NULL);
    Instruction fused = instruction_new(name, sum->result, factor, fusion->factors[1], addend);
    fused.cost = sum->cost;
    g_array_append_val(program->fusions, ((Fused){product.multiply->line, sum->line}));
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
void fuse(Program *program) {
    g_autofree Usage *usage = survey(program);
    g_autofree Fusion *fusions = count_sums(program, usage);
    GArray *code = g_array_new(FALSE, FALSE, sizeof(Instruction));
    FOR_EACH_INSTRUCTION(instruction, program) {
        Fusion *own = &fusions[instruction->result];
        for (int i = 0; own->summed > 0 && i < 2; i++)
            own->factors[i] = append_step(program, code, "mov_b",
                                          instruction->opcode->result_size == 8 ? "64" : "32",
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
