#include "harness/instructions/move.h"

enum { PREDICATE_REGISTERS = REGISTER_PT - REGISTER_P0 };

MicroValue read_integer(Lowering *lowering, const SassOperand *operand, unsigned width) {
    return width == 64 ? read_pair(lowering, operand) : read_word(lowering, operand);
}

void write_integer(Lowering *lowering, const SassOperand *operand, unsigned width,
                   MicroValue value) {
    if (width == 64)
        write_pair(lowering, operand, value);
    else
        write_word(lowering, operand, value);
}

MicroValue next_word(Lowering *lowering) {
    return read_word(lowering, next_operand(lowering));
}

MicroValue select_by_next(Lowering *lowering, unsigned width, MicroValue when_true,
                          MicroValue when_false) {
    SassOperand *condition = next_operand(lowering);
    bool swapped = take_flag(&condition->inverted);
    return emit(lowering, named("selp_b%u", width).text, swapped ? when_false : when_true,
                swapped ? when_true : when_false, read_predicate(lowering, condition));
}

static void lower_mov(Lowering *lowering) {
    unsigned width = take(lowering, "64") ? 64 : 32;
    const SassOperand *result = next_operand(lowering);
    write_integer(lowering, result, width, read_integer(lowering, next_operand(lowering), width));
}

static void lower_sel(Lowering *lowering) {
    unsigned width = take(lowering, "64") ? 64 : 32;
    const SassOperand *result = next_operand(lowering);
    MicroValue first = read_integer(lowering, next_operand(lowering), width);
    MicroValue second = read_integer(lowering, next_operand(lowering), width);
    write_integer(lowering, result, width, select_by_next(lowering, width, first, second));
}

/* Only the sign bit changes, even in a NaN: ptxas selects the halves of doubles with FSEL. */
static MicroValue next_signed_bits(Lowering *lowering) {
    const uint32_t sign = UINT32_C(1) << 31;
    SassOperand *operand = next_operand(lowering);
    bool absolute = take_flag(&operand->absolute);
    bool negated = take_flag(&operand->negated);
    MicroValue bits = read_word(lowering, operand);
    if (negated)
        return emit(lowering, absolute ? "or_b32" : "xor_b32", bits, constant32(lowering, sign));
    return absolute ? emit(lowering, "and_b32", bits, constant32(lowering, ~sign)) : bits;
}

static void lower_fsel(Lowering *lowering) {
    const SassOperand *result = next_operand(lowering);
    MicroValue first = next_signed_bits(lowering);
    MicroValue second = next_signed_bits(lowering);
    write_word(lowering, result, select_by_next(lowering, 32, first, second));
}

/* PR names all the predicates, and UPR the uniform ones. Gives the first of them. */
static Register next_predicate_file(Lowering *lowering) {
    const SassOperand *file = next_operand(lowering);
    if (g_str_equal(file->text, "UPR"))
        return REGISTER_UP0;
    if (!g_str_equal(file->text, "PR"))
        refuse(lowering, "the operand %s", file->text);
    return REGISTER_P0;
}

/* Has a bit for each predicate that takes part. */
static uint32_t next_predicate_mask(Lowering *lowering) {
    const SassOperand *mask = next_operand(lowering);
    if (mask->kind != OPERAND_INTEGER || (uint64_t)mask->integer >> PREDICATE_REGISTERS != 0)
        refuse(lowering, "the mask %s", mask->text);
    return (uint32_t)mask->integer;
}

/* P2R d, PR, a, mask is a, with predicates in the place of some bits of one byte. */
static void lower_p2r(Lowering *lowering) {
    unsigned shift = 8 * (unsigned)take_one_of(lowering, "B0 B1 B2 B3", 0);
    const SassOperand *result = next_operand(lowering);
    Register first = next_predicate_file(lowering);
    MicroValue bits = next_word(lowering);
    uint32_t mask = next_predicate_mask(lowering);
    for (unsigned i = 0; i < PREDICATE_REGISTERS; i++)
        if (mask >> i & 1)
            bits = emit(lowering, "select_bits_b32", read_register(lowering, (Register)(first + i)),
                        bits, constant32(lowering, 1U << (shift + i)));
    write_word(lowering, result, bits);
}

/* R2P PR, a, mask sets some predicates from the bits of one byte of a. */
static void lower_r2p(Lowering *lowering) {
    Register first = next_predicate_file(lowering);
    SassOperand *source = next_operand(lowering);
    unsigned shift = 0;
    for (unsigned byte = 1; byte < 4; byte++)
        if (take_suffix(source, named("B%u", byte).text))
            shift = 8 * byte;
    MicroValue bits = read_word(lowering, source);
    uint32_t mask = next_predicate_mask(lowering);
    for (unsigned i = 0; i < PREDICATE_REGISTERS; i++) {
        if (!(mask >> i & 1))
            continue;
        MicroValue bit = emit(lowering, "and_b32", bits, constant32(lowering, 1U << (shift + i)));
        write_register(lowering, (Register)(first + i),
                       emit(lowering, "setp_ne_b32", bit, constant32(lowering, 0)));
    }
}

const InstructionRule move_rules[] = {
    {"MOV", lower_mov, COST_FREE},      {"SEL", lower_sel, COST_INTEGER},
    {"FSEL", lower_fsel, COST_INTEGER}, {"P2R", lower_p2r, COST_INTEGER},
    {"UP2UR", lower_p2r, COST_INTEGER}, {"R2P", lower_r2p, COST_INTEGER},
    {"UR2UP", lower_r2p, COST_INTEGER}, {0},
};
