#include "harness/instructions/logic.h"

/* A function's truth table is its value for these three bytes. */
enum { A = 0xf0, B = 0xcc, C = 0xaa, ALWAYS = 0xff, LOGIC_INPUTS = 3 };

static const uint8_t input_tables[LOGIC_INPUTS] = {A, B, C};

/* The functions that take one pass, those with the fewest inputs first. All that have two are here,
 * in some order of their inputs. */
static const struct {
    const char *opcode;
    unsigned arity;
    int table;
} gates[] = {
    {"not_b32", 1, ~A},
    {"and_b32", 2, (A & B)},
    {"or_b32", 2, A | B},
    {"xor_b32", 2, A ^ B},
    {"nand_b32", 2, ~(A & B)},
    {"nor_b32", 2, ~(A | B)},
    {"xnor_b32", 2, ~(A ^ B)},
    {"and_not_b32", 2, A & ~B},
    {"or_not_b32", 2, A | ~B},
    {"and3_b32", 3, (A & B & C)},
    {"or3_b32", 3, A | B | C},
    {"xor3_b32", 3, A ^ B ^ C},
    {"and_or_b32", 3, (A & B) | C},
    {"and_xor_b32", 3, (A & B) ^ C},
    {"or_and_b32", 3, (A | B) & C},
    {"xor_and_b32", 3, (A ^ B) & C},
    {"and_not_or_b32", 3, (A & ~B) | C},
    {"select_bits_b32", 3, (A & C) | (B & ~C)},
};

/* The table of a function of three functions. */
static uint8_t compose(int table, uint8_t a, uint8_t b, uint8_t c) {
    unsigned composed = 0;
    for (unsigned bit = 0; bit < 8; bit++) {
        int row = (a >> bit & 1) << 2 | (b >> bit & 1) << 1 | (c >> bit & 1);
        composed |= ((unsigned)table >> row & 1) << bit;
    }
    return (uint8_t)composed;
}

/* Gives NO_VALUE if the function takes more than one pass. */
static MicroValue emit_gate(Lowering *lowering, uint8_t table,
                            const MicroValue inputs[LOGIC_INPUTS]) {
    static const uint8_t orders[][LOGIC_INPUTS] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                                   {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    if (table == 0 || table == ALWAYS)
        return constant32(lowering, table ? UINT32_MAX : 0);
    for (size_t i = 0; i < LOGIC_INPUTS; i++)
        if (table == input_tables[i])
            return inputs[i];
    for (size_t gate = 0; gate < G_N_ELEMENTS(gates); gate++) {
        for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
            const uint8_t *order = orders[i];
            if (compose(gates[gate].table, input_tables[order[0]], input_tables[order[1]],
                        input_tables[order[2]]) != table)
                continue;
            MicroValue sources[MAX_SOURCES] = {NO_VALUE};
            for (unsigned source = 0; source < gates[gate].arity; source++)
                sources[source] = inputs[order[source]];
            return emit_opcode(lowering, FE_TONEAREST, gates[gate].opcode, sources);
        }
    }
    return NO_VALUE;
}

/* The inputs of an instruction, and the table of each operand as a function of them. So RZ, PT and
 * ! become part of the instruction's table, and cost nothing. */
typedef struct {
    MicroValue values[LOGIC_INPUTS];
    uint8_t tables[LOGIC_INPUTS];
} LogicInputs;

/* Takes the table from the next operand. */
static MicroValue emit_function(Lowering *lowering, const LogicInputs *inputs) {
    const SassOperand *operand = next_operand(lowering);
    if (operand->kind != OPERAND_INTEGER || operand->integer < 0 || operand->integer > ALWAYS)
        refuse(lowering, "the truth table %s", operand->text);
    uint8_t table =
        compose((uint8_t)operand->integer, inputs->tables[0], inputs->tables[1], inputs->tables[2]);
    MicroValue value = emit_gate(lowering, table, inputs->values);
    if (value)
        return value;
    /* The last input selects between two functions of the others. */
    MicroValue where_set = emit_gate(lowering, compose(table, A, B, ALWAYS), inputs->values);
    MicroValue where_clear = emit_gate(lowering, compose(table, A, B, 0), inputs->values);
    return emit(lowering, "select_bits_b32", where_set, where_clear, inputs->values[2]);
}

/* LOP3 p, d, a, b, c, table, q also sets p where d is not zero, or q holds. With .PAND it takes
 * both. */
static void lower_lop3(Lowering *lowering) {
    take_one_of(lowering, "LUT", -1);
    const char *join = take(lowering, "PAND") ? "and_b32" : "or_b32";
    const SassOperand *any = next_operand_if(lowering, OPERAND_PREDICATE);
    const SassOperand *result = next_operand(lowering);
    LogicInputs inputs;
    for (size_t i = 0; i < LOGIC_INPUTS; i++) {
        const SassOperand *operand = next_operand(lowering);
        inputs.values[i] = read_word(lowering, operand);
        inputs.tables[i] = operand_is_zero(operand) ? 0 : input_tables[i];
    }
    MicroValue value = emit_function(lowering, &inputs);
    MicroValue other = read_predicate(lowering, next_operand(lowering));
    write_word(lowering, result, value);
    if (any) {
        MicroValue not_zero = emit(lowering, "setp_ne_b32", value, constant32(lowering, 0));
        write_predicate(lowering, any, emit(lowering, join, not_zero, other));
    }
}

static MicroValue read_predicate_or_sign(Lowering *lowering, SassOperand *operand) {
    if (take_suffix(operand, "SIGN"))
        return emit(lowering, "setp_lt_s32", read_word(lowering, operand), constant32(lowering, 0));
    return read_predicate(lowering, operand);
}

/* PLOP3 p, q, a, b, c, table of p, table of q. */
static void lower_plop3(Lowering *lowering) {
    take_one_of(lowering, "LUT", -1);
    const SassOperand *first = next_operand(lowering);
    const SassOperand *second = next_operand(lowering);
    LogicInputs inputs;
    for (size_t i = 0; i < LOGIC_INPUTS; i++) {
        SassOperand *operand = next_operand(lowering);
        uint8_t table = operand_is_fixed_predicate(operand) ? ALWAYS : input_tables[i];
        inputs.tables[i] = take_flag(&operand->inverted) ? table ^ ALWAYS : table;
        inputs.values[i] = read_predicate_or_sign(lowering, operand);
    }
    write_predicate(lowering, first, emit_function(lowering, &inputs));
    write_predicate(lowering, second, emit_function(lowering, &inputs));
}

const InstructionRule logic_rules[] = {
    {"LOP3", lower_lop3, COST_INTEGER},
    {"PLOP3", lower_plop3, COST_INTEGER},
    {0},
};
