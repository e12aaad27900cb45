#include "harness/instructions/bit_field.h"

#include "harness/instructions/move.h"

/* A count of bits, which .W takes modulo the width. */
static MicroValue next_count(Lowering *lowering, bool wraps, unsigned width) {
    MicroValue count = next_word(lowering);
    return wraps ? emit(lowering, "and_b32", count, constant32(lowering, width - 1)) : count;
}

/* SHF d, low, count, high shifts a pair by at most the width of its type, and keeps one word. */
static void lower_shf(Lowering *lowering) {
    enum { U32, S32, U64, S64 };
    bool left = take_one_of(lowering, "R L", -1);
    bool wraps = take(lowering, "W");
    int type = take_one_of(lowering, "U32 S32 U64 S64", -1);
    bool keeps_high = take(lowering, "HI");
    unsigned width = type == U64 || type == S64 ? 64 : 32;
    char sign = type == S32 || type == S64 ? 's' : 'b';

    const SassOperand *result = next_operand(lowering);
    MicroValue low = next_word(lowering);
    MicroValue count = next_count(lowering, wraps, width);
    MicroValue high = next_word(lowering);
    MicroValue value = NO_VALUE;
    if (left && !keeps_high) {
        value = emit(lowering, "shl_b32", low, count);
    } else if (!left && keeps_high) {
        value = emit(lowering, named("shr_%c32", sign).text, high, count);
    } else {
        if (width == 32 && !wraps)
            count = emit(lowering, "min_u32", count, constant32(lowering, 32));
        value =
            emit(lowering, left ? "shf_l_b32" : named("shf_r_%c32", sign).text, low, high, count);
    }
    write_word(lowering, result, value);
}

static MicroValue next_word_or_inverse(Lowering *lowering) {
    SassOperand *operand = next_operand(lowering);
    MicroValue value = read_word(lowering, operand);
    return take_flag(&operand->inverted) ? emit(lowering, "not_b32", value) : value;
}

static void lower_popc(Lowering *lowering) {
    const SassOperand *result = next_operand(lowering);
    write_word(lowering, result, emit(lowering, "popc_b32", next_word_or_inverse(lowering)));
}

/* Finds the leading one, or in a signed word the first bit that differs from the sign. */
static void lower_flo(Lowering *lowering) {
    const SassOperand *result = next_operand(lowering);
    MicroValue bits = next_word_or_inverse(lowering);
    if (!take(lowering, "U32"))
        bits = emit(lowering, "xor_b32", bits,
                    emit(lowering, "shr_s32", bits, constant32(lowering, 31)));
    const char *opcode = take(lowering, "SH") ? "bfind_shiftamt_u32" : "bfind_u32";
    write_word(lowering, result, emit(lowering, opcode, bits));
}

static void lower_brev(Lowering *lowering) {
    const SassOperand *result = next_operand(lowering);
    write_word(lowering, result, emit(lowering, "brev_b32", next_word(lowering)));
}

static void lower_bmsk(Lowering *lowering) {
    bool wraps = take(lowering, "W");
    const SassOperand *result = next_operand(lowering);
    MicroValue position = next_count(lowering, wraps, 32);
    MicroValue length = next_count(lowering, wraps, 32);
    write_word(lowering, result, emit(lowering, "bmsk_b32", position, length));
}

static void lower_sgxt(Lowering *lowering) {
    const char *opcode = take(lowering, "U32") ? "szext_u32" : "szext_s32";
    const SassOperand *result = next_operand(lowering);
    MicroValue bits = next_word(lowering);
    MicroValue length = next_count(lowering, take(lowering, "W"), 32);
    write_word(lowering, result, emit(lowering, opcode, bits, length));
}

/* The permutations that stand for work on halves and for conversions have quicker opcodes. Gives
 * NO_VALUE for any other. */
static MicroValue quick_permutation(Lowering *lowering, const MicroValue words[2],
                                    bool high_is_zero, unsigned selector) {
    typedef struct {
        unsigned selector;
        const char *opcode;
    } Shortcut;
    static const Shortcut extensions[] = {
        {0x8880, "extend_s8"},  {0x9910, "extend_s16"}, {0x7770, "extend_u8"},
        {0x7710, "extend_u16"}, {0x7732, "high_b32"},
    };
    /* These lack the bits that choose between the words. */
    static const Shortcut joins[] = {
        {0x1010, "join_b32"},
        {0x3210, "join_low_high_b32"},
        {0x1032, "join_high_low_b32"},
        {0x3232, "join_high_high_b32"},
    };
    if (selector == 0x3210)
        return words[0];
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (selector == extensions[i].selector && (high_is_zero || !(selector & 0x4444)))
            return emit(lowering, extensions[i].opcode, words[0]);
    bool whole_halves = ((selector ^ selector >> 4) & 0x0404) == 0;
    for (size_t i = 0; whole_halves && i < G_N_ELEMENTS(joins); i++)
        if ((selector & 0xbbbb) == joins[i].selector)
            return emit(lowering, joins[i].opcode, words[selector >> 2 & 1],
                        words[selector >> 10 & 1]);
    return NO_VALUE;
}

/* In a mode, the operand's two low bits choose among four selectors. */
static MicroValue selector_in_mode(Lowering *lowering, MicroValue operand) {
    static const struct {
        const char *name;
        uint16_t selectors[4];
    } modes[] = {
        {"F4E", {0x3210, 0x4321, 0x5432, 0x6543}}, {"B4E", {0x5670, 0x6701, 0x7012, 0x0123}},
        {"RC8", {0x0000, 0x1111, 0x2222, 0x3333}}, {"RC16", {0x1010, 0x3232, 0x1010, 0x3232}},
        {"ECL", {0x3210, 0x3211, 0x3222, 0x3333}}, {"ECR", {0x0000, 0x1110, 0x2210, 0x3210}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (!take(lowering, modes[i].name))
            continue;
        const uint16_t *selectors = modes[i].selectors;
        MicroValue choice = emit(lowering, "and_b32", operand, constant32(lowering, 3));
        return emit(lowering, "shf_r_b32",
                    constant32(lowering, (uint32_t)selectors[1] << 16 | selectors[0]),
                    constant32(lowering, (uint32_t)selectors[3] << 16 | selectors[2]),
                    emit(lowering, "mul_lo_b32", choice, constant32(lowering, 16)));
    }
    return operand;
}

/* PRMT d, low, selector, high. */
static void lower_prmt(Lowering *lowering) {
    const SassOperand *result = next_operand(lowering);
    MicroValue low = next_word(lowering);
    const SassOperand *operand = next_operand(lowering);
    const SassOperand *high_operand = next_operand(lowering);
    MicroValue high = read_word(lowering, high_operand);
    MicroValue given = read_word(lowering, operand);
    MicroValue selector = selector_in_mode(lowering, given);
    MicroValue value = NO_VALUE;
    if (selector == given && operand->kind == OPERAND_INTEGER)
        value = quick_permutation(lowering, (MicroValue[]){low, high},
                                  operand_is_zero(high_operand), (uint16_t)operand->integer);
    write_word(lowering, result, value ? value : emit(lowering, "prmt_b32", low, high, selector));
}

/* Multiplies and adds pairs without carries. */
static void lower_clmad(Lowering *lowering) {
    const char *opcode = take_one_of(lowering, "LO HI", -1) ? "clmad_hi_b64" : "clmad_lo_b64";
    const SassOperand *result = next_operand(lowering);
    MicroValue a = read_pair(lowering, next_operand(lowering));
    MicroValue b = read_pair(lowering, next_operand(lowering));
    MicroValue c = read_pair(lowering, next_operand(lowering));
    write_pair(lowering, result, emit(lowering, opcode, a, b, c));
}

const InstructionRule bit_field_rules[] = {
    {"SHF", lower_shf, COST_INTEGER},
    {"POPC", lower_popc, COST_INTEGER},
    {"FLO", lower_flo, COST_INTEGER},
    {"BREV", lower_brev, COST_INTEGER},
    {"BMSK", lower_bmsk, COST_INTEGER},
    {"SGXT", lower_sgxt, COST_INTEGER},
    {"PRMT", lower_prmt, COST_INTEGER},
    {"CLMAD", lower_clmad, COST_INTEGER},
    {0},
};
