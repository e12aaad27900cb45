#include "harness/instructions/float_operand.h"

const FloatTraits float_traits[] = {[FLOAT_F16] = {"f16", 16, 65504},
                                    [FLOAT_BF16] = {"bf16", 16, 0x1.fep127f},
                                    [FLOAT_F32] = {"f32", 32, 0},
                                    [FLOAT_F64] = {"f64", 64, 0},
                                    [FLOAT_TF32] = {"tf32", 32, 0x1.ffcp127f},
                                    [FLOAT_E5M2] = {"e5m2", 8, 57344},
                                    [FLOAT_E4M3] = {"e4m3", 8, 448},
                                    [FLOAT_E3M2] = {"e3m2", 8, 28},
                                    [FLOAT_E2M3] = {"e2m3", 8, 7.5f},
                                    [FLOAT_E2M1] = {"e2m1", 4, 6},
                                    [FLOAT_E8] = {"e8", 8, 0x1p127f}};

FloatSource with_signs(SassOperand *operand, MicroValue value, FloatType type) {
    return (FloatSource){value, working_type(type), take_flag(&operand->absolute),
                         take_flag(&operand->negated)};
}

FloatSource read_float(Lowering *lowering, SassOperand *operand, FloatType type) {
    MicroValue value =
        type == FLOAT_F64 ? read_pair(lowering, operand) : read_word(lowering, operand);
    if (is_16_bit(type) && operand->kind != OPERAND_FLOAT)
        value = widen_half(lowering, type, value, take_suffix(operand, "H1"));
    return with_signs(operand, value, type);
}

MicroValue apply_bars(Lowering *lowering, FloatSource source) {
    if (!source.absolute)
        return source.value;
    return emit(lowering, source.type == FLOAT_F64 ? "abs_f64" : "abs_f32", source.value);
}

MicroValue apply_signs(Lowering *lowering, FloatSource source) {
    MicroValue value = apply_bars(lowering, source);
    if (!source.negated)
        return value;
    return emit(lowering, source.type == FLOAT_F64 ? "neg_f64" : "neg_f32", value);
}

MicroValue next_float(Lowering *lowering, FloatType type) {
    return apply_signs(lowering, read_float(lowering, next_operand(lowering), type));
}

void write_float(Lowering *lowering, const SassOperand *operand, FloatType type, MicroValue value) {
    if (type == FLOAT_F64)
        write_pair(lowering, operand, value);
    else
        write_word(lowering, operand, value);
}

MicroValue constant_f32(Lowering *lowering, float value) {
    return constant32(lowering, float_bits(value));
}

MicroValue flush_f32(Lowering *lowering, MicroValue value) {
    return emit(lowering, "flush_below_f32", value, constant_f32(lowering, FLT_MIN));
}

MicroValue widen_half(Lowering *lowering, FloatType type, MicroValue word, bool high) {
    return emit(lowering, named("cvt_f32_%s", float_traits[type].name).text,
                emit(lowering, high ? "high_b32" : "low_b32", word));
}

static const char *rounding_name(int rounding) {
    switch (rounding) {
    case FE_TOWARDZERO:
        return "rz";
    case FE_DOWNWARD:
        return "rm";
    case FE_UPWARD:
        return "rp";
    default:
        return "rn";
    }
}

MicroValue narrow(Lowering *lowering, FloatType type, int rounding, MicroValue value) {
    OpcodeName opcode = named("cvt_%s_%s_f32", rounding_name(rounding), float_traits[type].name);
    return emit(lowering, opcode.text, value);
}

/* If neither is odd the result is exact, and the upper one has the sign that a zero should. */
MicroValue emit_rounded_to_odd(Lowering *lowering, const char *opcode,
                               const MicroValue sources[MAX_SOURCES]) {
    MicroValue lower = emit_opcode(lowering, FE_DOWNWARD, opcode, sources);
    MicroValue upper = emit_opcode(lowering, FE_UPWARD, opcode, sources);
    return emit(lowering, "odd_of_f32", lower, upper);
}

const char *take_comparison(Lowering *lowering) {
    static const char *const names[] = {"eq",  "ne",  "lt",  "le",  "gt",  "ge",  "equ",
                                        "neu", "ltu", "leu", "gtu", "geu", "num", "nan"};
    return names[take_one_of(lowering, "EQ NE LT LE GT GE EQU NEU LTU LEU GTU GEU NUM NAN", -1)];
}

MicroValue compare_floats(Lowering *lowering, const char *comparison, FloatSource a,
                          FloatSource b) {
    bool absolute = !a.negated && take_flag(&a.absolute);
    OpcodeName opcode =
        named("setp_%s%s_%s", comparison, absolute ? "_abs" : "", float_traits[a.type].name);
    return emit(lowering, opcode.text, apply_signs(lowering, a), apply_signs(lowering, b));
}

Junction next_junction(Lowering *lowering) {
    static const char *const opcodes[] = {"and_b32", "or_b32", "xor_b32"};
    return (Junction){opcodes[take_one_of(lowering, "AND OR XOR", -1)],
                      read_predicate(lowering, next_operand(lowering))};
}

Extremum next_extremum(Lowering *lowering) {
    SassOperand *choice = next_operand(lowering);
    if (!operand_is_fixed_predicate(choice))
        refuse(lowering, "a choice of minimum or maximum at run time");
    return (Extremum){.flushes = take(lowering, "FTZ"),
                      .keeps_nan = take(lowering, "NAN"),
                      .xors_signs = take(lowering, "XORSIGN"),
                      .is_maximum = take_flag(&choice->inverted)};
}

MicroValue choose_extremum(Lowering *lowering, Extremum extremum, FloatSource a, FloatSource b) {
    MicroValue first = apply_signs(lowering, a);
    MicroValue second = apply_signs(lowering, b);
    MicroValue result = emit(lowering, extremum.is_maximum ? "max_f32" : "min_f32", first, second);
    if (extremum.keeps_nan)
        result = emit(lowering, "selp_b32", constant_f32(lowering, canonical_f32(NAN)), result,
                      emit(lowering, "setp_nan_f32", first, second));
    if (!extremum.xors_signs)
        return result;
    if (a.negated || b.negated)
        refuse(lowering, "XORSIGN of a negated source");
    return emit(lowering, "xorsign_f32", result, a.value, b.value);
}
