/* The multiplies and adds that ptxas turns into one instruction with one rounding.
 *
 * A product can be absorbed if all its uses are sums in its own basic block, directly or through a
 * negation. Products with one use go first, and then the others; of two in one sum, the left. The
 * one that loses is an addend from then on, which keeps it from its other sums too. */
#include "harness/emulator/passes.h"

/* By the slot of a product's result. */
typedef struct {
    unsigned uses, summed;
    bool absorbed;
    Slot factors[2]; /* copies, in case the originals change before a sum */
} Product;

typedef struct {
    Program *program;
    SlotUsage *usage;
    unsigned *blocks;
    Product *products;
    uint8_t *sides; /* for each sum, 1 or 2 for the operand that it absorbs */
} Fuser;

static bool is_transparent(const Instruction *instruction) {
    return is_a(instruction, "neg_f") || is_a(instruction, "neg_bf") || is_a(instruction, "flush_");
}

/* The fusible multiply that a slot comes from, or NULL. */
static const Instruction *product_in(const Fuser *fuser, Slot slot, bool *negated) {
    const Instruction *definition = only_definition(fuser->program, fuser->usage, slot);
    while (is_transparent(definition)) {
        const Instruction *inner =
            only_definition(fuser->program, fuser->usage, definition->sources[0]);
        *negated ^= is_a(definition, "neg_");
        definition = inner && inner < definition ? inner : NULL;
    }
    return is_a(definition, "mul_") && definition->fusible ? definition : NULL;
}

static const char *after_stem(const Instruction *instruction) {
    return strchr(instruction->opcode->name, '_');
}

static bool is_fusible_sum(const Instruction *instruction) {
    return instruction->fusible && !is_a(instruction, "mul_");
}

static size_t index_of(const Fuser *fuser, const Instruction *instruction) {
    return (size_t)(instruction - program_instruction(fuser->program, 0));
}

static void count_uses(const Fuser *fuser, const Instruction *user) {
    const Instruction *sources[MAX_SOURCES];
    for (int i = 0; i < MAX_SOURCES; i++)
        sources[i] = product_in(fuser, user->sources[i], &(bool){false});
    for (int i = 0; i < MAX_SOURCES; i++) {
        const Instruction *multiply = sources[i];
        if (!multiply)
            continue;
        Product *product = &fuser->products[multiply->result];
        product->uses++;
        if (!is_fusible_sum(user) || multiply > user || sources[0] == sources[1] ||
            !g_str_equal(after_stem(multiply), after_stem(user)))
            continue;
        product->summed += share_block(fuser->program, fuser->blocks, multiply, user);
    }
}

static void choose(const Fuser *fuser, const Instruction *sum, bool shared) {
    uint8_t *side = &fuser->sides[index_of(fuser, sum)];
    Product *products[2] = {NULL};
    for (int i = 0; i < 2; i++) {
        const Instruction *multiply = product_in(fuser, sum->sources[i], &(bool){false});
        products[i] = multiply ? &fuser->products[multiply->result] : NULL;
    }
    for (int i = 0; *side == 0 && i < 2; i++) {
        if (!products[i] || products[i]->summed != products[i]->uses ||
            (products[i]->uses > 1) != shared)
            continue;
        *side = (uint8_t)(i + 1);
        products[i]->absorbed = true;
        if (shared && products[!i] &&
            (products[!i]->absorbed || products[!i]->summed == products[!i]->uses))
            fuser->program->doubt =
                "its products share sums in a way that ptxas may fuse otherwise";
        if (products[!i])
            products[!i]->summed = 0;
    }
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

static void append_fused(const Fuser *fuser, GArray *code, const Instruction *sum, int operand) {
    const char *type = strrchr(sum->opcode->name, '_');
    bool negated = operand == 1 && is_a(sum, "sub_");
    const Instruction *multiply = product_in(fuser, sum->sources[operand], &negated);
    const Slot *factors = fuser->products[multiply->result].factors;
    Slot factor = negated ? append_step(fuser->program, code, "neg", type, factors[0]) : factors[0];
    Slot addend = sum->sources[1 - operand];
    if (operand == 0 && is_a(sum, "sub_"))
        addend = append_step(fuser->program, code, "neg", type, addend);
    g_autofree char *name = g_strconcat("fma", after_stem(sum), NULL);
    Instruction fused = instruction_new(name, sum->result, factor, factors[1], addend);
    fused.cost = sum->cost;
    g_array_append_val(fuser->program->fusions, ((Fused){multiply->line, sum->line}));
    g_array_append_val(code, fused);
}

static void rewrite(const Fuser *fuser) {
    Program *program = fuser->program;
    GArray *code = g_array_new(FALSE, FALSE, sizeof(Instruction));
    FOR_EACH_INSTRUCTION(instruction, program) {
        Product *own = &fuser->products[instruction->result];
        int side = fuser->sides[index_of(fuser, instruction)];
        for (int i = 0; own->absorbed && i < 2; i++)
            own->factors[i] = append_step(program, code, "mov_b",
                                          instruction->opcode->result_size == 8 ? "64" : "32",
                                          instruction->sources[i]);
        if (side > 0)
            append_fused(fuser, code, instruction, side - 1);
        else
            g_array_append_val(code, *instruction);
    }
    g_array_unref(program->instructions);
    program->instructions = code;
}

void fuse(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    g_autofree unsigned *blocks = number_blocks(program);
    g_autofree Product *products = g_new0(Product, program->slots->len);
    g_autofree uint8_t *sides = g_new0(uint8_t, program->instructions->len);
    const Fuser fuser = {program, usage, blocks, products, sides};
    FOR_EACH_INSTRUCTION(instruction, program) {
        if (!is_transparent(instruction) || !is_stable(program, instruction->result))
            count_uses(&fuser, instruction);
    }
    for (int shared = 0; shared < 2; shared++) {
        FOR_EACH_INSTRUCTION(instruction, program) {
            if (is_fusible_sum(instruction))
                choose(&fuser, instruction, shared);
        }
    }
    rewrite(&fuser);
}
