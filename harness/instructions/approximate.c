#include "harness/instructions/approximate.h"

#include "harness/instructions/float_operand.h"

/* The source is the high word of an f64. An immediate is printed as that f64. */
static void lower_high_word(Lowering *lowering, const char *opcode) {
    const SassOperand *destination = next_operand(lowering);
    SassOperand *operand = next_operand(lowering);
    MicroValue source = operand->kind == OPERAND_FLOAT
                            ? constant32(lowering, lowering->instruction.immediate)
                            : apply_signs(lowering, read_float(lowering, operand, FLOAT_F32));
    write_word(lowering, destination, emit(lowering, opcode, source));
}

/* A 16-bit result is the f32 one, cut short. Unlike a rounding toward zero, that can overflow. */
static MicroValue cut_short(Lowering *lowering, FloatType type, MicroValue result) {
    if (type == FLOAT_F16) {
        MicroValue overflows =
            emit(lowering, "setp_ge_f32", result, constant_f32(lowering, 0x1p16f));
        result = emit(lowering, "selp_b32", constant_f32(lowering, INFINITY), result, overflows);
    }
    return narrow(lowering, type, FE_TOWARDZERO, result);
}

static void lower_mufu(Lowering *lowering) {
    static const struct {
        const char *opcode;
        bool has_16_bit_forms, takes_high_word;
    } functions[] = {{"sfu_rcp", false, false},     {"sfu_rsqrt", false, false},
                     {"sfu_sqrt", false, false},    {"sfu_ex2", true, false},
                     {"sfu_lg2", false, false},     {"sfu_sin", false, false},
                     {"sfu_cos", false, false},     {"sfu_tanh", true, false},
                     {"sfu_rcp_high", false, true}, {"sfu_rsqrt_high", false, true}};
    int function = take_one_of(lowering, "RCP RSQ SQRT EX2 LG2 SIN COS TANH RCP64H RSQ64H", -1);
    if (functions[function].takes_high_word) {
        lower_high_word(lowering, functions[function].opcode);
        return;
    }
    FloatType type = functions[function].has_16_bit_forms
                         ? (FloatType)take_one_of(lowering, "F16 BF16", FLOAT_F32)
                         : FLOAT_F32;
    const SassOperand *destination = next_operand(lowering);
    MicroValue result = emit(lowering, functions[function].opcode, next_float(lowering, type));
    write_word(lowering, destination, is_16_bit(type) ? cut_short(lowering, type, result) : result);
}

const InstructionRule approximate_rules[] = {{"MUFU", lower_mufu, COST_SPECIAL}, {0}};
