#include "harness/instructions/convert.h"

#include "harness/instructions/float_operand.h"

typedef struct {
    unsigned bits;
    bool is_signed;
} IntegerType;

static IntegerType take_integer_type(Lowering *lowering) {
    enum { S32 = 5 };
    unsigned index = (unsigned)take_one_of(lowering, "U8 S8 U16 S16 U32 S32 U64 S64", S32);
    return (IntegerType){8U << index / 2, index % 2};
}

/* Narrower integers are converted as 32-bit ones. */
static OpcodeName integer_name(IntegerType type) {
    return named("%c%u", type.is_signed ? 's' : 'u', MAX(type.bits, 32));
}

static FloatType take_float_type(Lowering *lowering) {
    return (FloatType)take_one_of(lowering, ARITHMETIC_TYPES, FLOAT_F32);
}

/* The next operand, flushed if the instruction says so. */
static MicroValue next_flushed(Lowering *lowering, FloatType type) {
    MicroValue value = next_float(lowering, type);
    bool flushes = (type == FLOAT_F32 || type == FLOAT_BF16) && take(lowering, "FTZ");
    return flushes ? flush_f32(lowering, value) : value;
}

/* `from` names the source in opcodes, and is not f32. */
static MicroValue convert_to_float(Lowering *lowering, FloatType to, int rounding, const char *from,
                                   MicroValue value) {
    OpcodeName opcode = named("cvt_%s_%s", float_traits[working_type(to)].name, from);
    const MicroValue sources[MAX_SOURCES] = {value};
    if (!is_16_bit(to))
        return emit_opcode(lowering, rounding, opcode.text, sources);
    return narrow(lowering, to, rounding, emit_rounded_to_odd(lowering, opcode.text, sources));
}

static void lower_f2f(Lowering *lowering) {
    FloatType to = (FloatType)take_one_of(lowering, ARITHMETIC_TYPES, -1);
    FloatType from = (FloatType)take_one_of(lowering, ARITHMETIC_TYPES, -1);
    if (to == from)
        refuse(lowering, "a conversion to the same type");
    int rounding = take_rounding(lowering);
    const SassOperand *destination = next_operand(lowering);
    MicroValue value = next_flushed(lowering, from);
    if (from == FLOAT_F64)
        value = convert_to_float(lowering, to, rounding, "f64", value);
    else if (to == FLOAT_F64)
        value = emit(lowering, "cvt_f64_f32", value);
    else if (is_16_bit(to))
        value = narrow(lowering, to, rounding, value);
    write_float(lowering, destination, to, value);
}

/* The next operand, rounded to a whole number of the type that opcodes call `to`. */
static MicroValue next_whole(Lowering *lowering, const char *to, FloatType from,
                             MicroValue *source) {
    enum { NEAREST, TRUNC, FLOOR, CEIL };
    static const char *const names[] = {"rni", "rzi", "rmi", "rpi"};
    int rounding = take_one_of(lowering, "ROUND TRUNC FLOOR CEIL", NEAREST);
    /* These give a zero for a subnormal anyway. */
    if (from == FLOAT_F32 && (rounding == NEAREST || rounding == TRUNC))
        take(lowering, "FTZ");
    *source = next_flushed(lowering, from);
    OpcodeName opcode =
        named("cvt_%s_%s_%s", names[rounding], to, float_traits[working_type(from)].name);
    return emit(lowering, opcode.text, *source);
}

static void lower_frnd(Lowering *lowering) {
    FloatType type = take_float_type(lowering);
    const SassOperand *destination = next_operand(lowering);
    MicroValue source = NO_VALUE;
    MicroValue whole = next_whole(lowering, float_traits[working_type(type)].name, type, &source);
    write_float(lowering, destination, type,
                is_16_bit(type) ? narrow(lowering, type, FE_TONEAREST, whole) : whole);
}

/* From 32 bits to fewer. */
static MicroValue saturate(Lowering *lowering, IntegerType type, MicroValue value) {
    uint32_t highest = (1U << (type.bits - type.is_signed)) - 1;
    if (!type.is_signed)
        return emit(lowering, "min_u32", value, constant32(lowering, highest));
    value = emit(lowering, "min_s32", value, constant32(lowering, highest));
    return emit(lowering, "max_s32", value, constant32(lowering, ~highest));
}

/* NaN gives the top bit alone, or with NTZ zero. ptxas asks for that wherever it can be had. */
static void lower_f2i(Lowering *lowering) {
    IntegerType to = take_integer_type(lowering);
    FloatType from = take_float_type(lowering);
    if (to.bits < 64 && from != FLOAT_F64)
        take_one_of(lowering, "NTZ", -1);
    const SassOperand *destination = next_operand(lowering);
    MicroValue source = NO_VALUE;
    MicroValue whole = next_whole(lowering, integer_name(to).text, from, &source);
    if (to.bits < 32)
        whole = saturate(lowering, to, whole);
    if (to.bits < 32 && !to.is_signed && from == FLOAT_F64)
        whole = emit(lowering, "selp_b32", constant32(lowering, 1U << (to.bits - 1)), whole,
                     emit(lowering, "setp_nan_f64", source, source));
    if (to.bits == 64)
        write_pair(lowering, destination, whole);
    else
        write_word(lowering, destination, whole);
}

/* The place, in bits, of the byte or the half of a word that an operand names. */
static unsigned take_field(SassOperand *operand, unsigned bits) {
    if (bits == 16)
        return take_suffix(operand, "H1") ? 16 : 0;
    for (unsigned byte = 1; byte < 4; byte++)
        if (take_suffix(operand, named("B%u", byte).text))
            return 8 * byte;
    return 0;
}

static MicroValue shift(Lowering *lowering, const char *opcode, MicroValue value, unsigned count) {
    return count > 0 ? emit(lowering, opcode, value, constant32(lowering, count)) : value;
}

static MicroValue next_integer(Lowering *lowering, IntegerType type) {
    SassOperand *operand = next_operand(lowering);
    /* An immediate is the high word, as that of an f64 is. */
    if (type.bits == 64 && operand->kind == OPERAND_INTEGER)
        return constant64(lowering, (uint64_t)operand->integer << 32);
    if (type.bits == 64)
        return read_pair(lowering, operand);
    MicroValue word = read_word(lowering, operand);
    if (type.bits == 32)
        return word;
    word = shift(lowering, "shl_b32", word, 32 - type.bits - take_field(operand, type.bits));
    return shift(lowering, type.is_signed ? "shr_s32" : "shr_b32", word, 32 - type.bits);
}

static void lower_i2f(Lowering *lowering) {
    FloatType to = take_float_type(lowering);
    IntegerType from = take_integer_type(lowering);
    int rounding = take_rounding(lowering);
    const SassOperand *destination = next_operand(lowering);
    MicroValue value = next_integer(lowering, from);
    write_float(lowering, destination, to,
                convert_to_float(lowering, to, rounding, integer_name(from).text, value));
}

/* Two codes of `bits` each, and above them what fits of the next operand or of its high half. */
static MicroValue merge_next(Lowering *lowering, MicroValue low, MicroValue high, unsigned bits) {
    SassOperand *operand = next_operand(lowering);
    MicroValue rest = read_word(lowering, operand);
    if (bits == 8)
        rest = shift(lowering, "shr_b32", rest, take_field(operand, 16));
    rest = shift(lowering, "shl_b32", rest, 2 * bits);
    MicroValue pair = emit(lowering, "or_b32", low, shift(lowering, "shl_b32", high, bits));
    return emit(lowering, "or_b32", pair, rest);
}

static void lower_f2ip(Lowering *lowering) {
    take_one_of(lowering, "U8", -1);
    take_one_of(lowering, "F32", -1);
    take_one_of(lowering, "NTZ", -1);
    const char *opcode = take(lowering, "TRUNC") ? "cvt_rzi_u32_f32" : "cvt_rni_u32_f32";
    const SassOperand *destination = next_operand(lowering);
    MicroValue bytes[2];
    for (int i = 1; i >= 0; i--)
        bytes[i] = saturate(lowering, (IntegerType){8, false},
                            emit(lowering, opcode, next_float(lowering, FLOAT_F32)));
    write_word(lowering, destination, merge_next(lowering, bytes[0], bytes[1], 8));
}

/* The modifiers of F2FP. */
typedef struct {
    FloatType to, from;
    int rounding;
    bool rectifies, stays_finite;
} Packing;

static MicroValue packed_code(Lowering *lowering, Packing packing, MicroValue value) {
    if (packing.rectifies)
        value = emit(lowering, "relu_f32", value);
    if (packing.stays_finite)
        value = emit(lowering, "limit_f32", value,
                     constant_f32(lowering, float_traits[packing.to].largest));
    return narrow(lowering, packing.to, packing.rounding, value);
}

static MicroValue next_code(Lowering *lowering, Packing packing) {
    return packed_code(lowering, packing, next_float(lowering, FLOAT_F32));
}

/* Converts the two codes that the next operand holds. */
static void next_unpacked(Lowering *lowering, Packing packing, MicroValue codes[2]) {
    unsigned bits = float_traits[packing.from].bits;
    SassOperand *operand = next_operand(lowering);
    MicroValue word = read_word(lowering, operand);
    unsigned place = bits < 16 ? take_field(operand, 2 * bits) : 0;
    OpcodeName widen = named("cvt_f32_%s", float_traits[packing.from].name);
    for (unsigned i = 0; i < 2; i++) {
        MicroValue code = shift(lowering, "shr_b32", word, place + i * bits);
        codes[i] = packed_code(lowering, packing, emit(lowering, widen.text, code));
    }
}

/* PACK_AB and UNPACK_B, with MERGE_C where the two results do not fill a word. */
static MicroValue next_code_pair(Lowering *lowering, Packing packing) {
    unsigned bits = float_traits[packing.to].bits;
    MicroValue codes[2];
    if (packing.from == FLOAT_F32) {
        take_one_of(lowering, bits < 16 ? "PACK_AB_MERGE_C" : "PACK_AB", -1);
        codes[1] = next_code(lowering, packing);
        codes[0] = next_code(lowering, packing);
    } else {
        take_one_of(lowering, bits < 16 ? "UNPACK_B_MERGE_C" : "UNPACK_B", -1);
        next_unpacked(lowering, packing, codes);
    }
    if (bits < 16)
        return merge_next(lowering, codes[0], codes[1], bits);
    return emit(lowering, "join_b32", codes[0], codes[1]);
}

static void lower_f2fp(Lowering *lowering) {
    Packing packing = {.rounding = take_rounding(lowering),
                       .rectifies = take(lowering, "RELU"),
                       .stays_finite = take(lowering, "SATFINITE")};
    packing.to = (FloatType)take_one_of(lowering, FLOAT_TYPES, FLOAT_F16);
    packing.from = (FloatType)take_one_of(lowering, FLOAT_TYPES, FLOAT_F32);
    if (float_traits[packing.to].bits < 16 && packing.to != FLOAT_E8 && !packing.stays_finite)
        refuse(lowering, "a conversion to %s that may overflow", float_traits[packing.to].name);
    const SassOperand *destination = next_operand(lowering);
    MicroValue result = NO_VALUE;
    if (packing.from == FLOAT_F32 && packing.to == FLOAT_TF32) {
        take_one_of(lowering, "PACK_B", -1);
        result = shift(lowering, "shl_b32", next_code(lowering, packing), 13);
    } else if (packing.from == FLOAT_F32 && is_16_bit(packing.to) && take(lowering, "MERGE_C")) {
        result = next_code(lowering, packing);
        if (!operand_is_zero(next_operand(lowering)))
            refuse(lowering, "a merge with a register");
    } else {
        result = next_code_pair(lowering, packing);
    }
    write_word(lowering, destination, result);
}

const InstructionRule convert_rules[] = {
    {"F2F", lower_f2f, COST_CONVERT},   {"F2FP", lower_f2fp, COST_CONVERT},
    {"FRND", lower_frnd, COST_CONVERT}, {"F2I", lower_f2i, COST_CONVERT},
    {"F2IP", lower_f2ip, COST_CONVERT}, {"I2F", lower_i2f, COST_CONVERT},
    {"I2FP", lower_i2f, COST_CONVERT},  {0}};
