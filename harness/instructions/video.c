#include "harness/instructions/video.h"

#include "harness/instructions/move.h"

typedef struct {
    char sign;         /* s or u */
    const char *shape; /* as in the names of opcodes */
    unsigned width;    /* of a whole operand */
    unsigned elements;
} ElementType;

static ElementType take_element_type(Lowering *lowering) {
    static const ElementType types[] = {
        {'s', "32", 32, 1},  {'u', "32", 32, 1},   {'u', "32", 32, 1},   {'s', "64", 64, 1},
        {'u', "64", 64, 1},  {'s', "16x2", 32, 2}, {'u', "16x2", 32, 2}, {'u', "16x2", 32, 2},
        {'s', "8x4", 32, 4}, {'u', "8x4", 32, 4},
    };
    return types[take_one_of(lowering, "S32 U32 32 S64 U64 S16x2 U16x2 16x2 S8x4 U8x4", 0)];
}

static bool is_always(const SassOperand *operand, bool truth) {
    return operand_is_fixed_predicate(operand) && operand->inverted != truth;
}

/* Takes a predicate, if one is next, whose effect is known only where it is constant. */
static void skip_predicate(Lowering *lowering, bool truth) {
    SassOperand *operand = next_operand_if(lowering, OPERAND_PREDICATE);
    if (!operand)
        return;
    if (!is_always(operand, truth))
        refuse(lowering, "the operand %s", operand->text);
    take_flag(&operand->inverted);
}

/* The sum of the next two operands, of which one may be negated. `kind` ends the opcode's name. */
static MicroValue next_sum(Lowering *lowering, const char *kind) {
    SassOperand *first = next_operand(lowering);
    SassOperand *second = next_operand(lowering);
    MicroValue a = read_word(lowering, first);
    MicroValue b = read_word(lowering, second);
    if (take_flag(&second->negated))
        return emit(lowering, named("sub_%s", kind).text, a, b);
    if (take_flag(&first->negated))
        return emit(lowering, named("sub_%s", kind).text, b, a);
    return emit(lowering, named("add_%s", kind).text, a, b);
}

static void lower_viadd(Lowering *lowering) {
    ElementType type = take_element_type(lowering);
    OpcodeName kind = take(lowering, "ISAT") ? named("sat_%c%s", type.sign, type.shape)
                                             : named("b%s", type.shape);
    const SassOperand *result = next_operand(lowering);
    write_word(lowering, result, next_sum(lowering, kind.text));
}

/* The least of the values where the next operand holds, and else the greatest. */
static MicroValue extreme(Lowering *lowering, ElementType type, const MicroValue *values,
                          size_t count) {
    OpcodeName min = named("min_%c%s", type.sign, type.shape);
    OpcodeName max = named("max_%c%s", type.sign, type.shape);
    MicroValue least = values[0];
    MicroValue greatest = values[0];
    for (size_t i = 1; i < count; i++) {
        least = emit(lowering, min.text, least, values[i]);
        greatest = emit(lowering, max.text, greatest, values[i]);
    }
    return select_by_next(lowering, type.width, least, greatest);
}

static MicroValue take_relu(Lowering *lowering, ElementType type, MicroValue value) {
    if (type.sign == 's' && take(lowering, "RELU"))
        return emit(lowering, named("max_s%s", type.shape).text, value, constant32(lowering, 0));
    return value;
}

/* The predicates after the result say of its low and its high half whether it is that of a. */
static void lower_minimum_or_maximum(Lowering *lowering) {
    static const char *const halves[] = {"low_b32", "high_b32"};
    ElementType type = take_element_type(lowering);
    skip_predicate(lowering, true);
    skip_predicate(lowering, true);
    const SassOperand *result = next_operand(lowering);
    const SassOperand *picked_a[2];
    for (size_t i = 0; i < 2; i++)
        picked_a[i] = next_operand_if(lowering, OPERAND_PREDICATE);
    MicroValue a = read_integer(lowering, next_operand(lowering), type.width);
    MicroValue b = read_integer(lowering, next_operand(lowering), type.width);
    MicroValue value = extreme(lowering, type, (MicroValue[]){a, b}, 2);
    skip_predicate(lowering, false);
    MicroValue limited = take_relu(lowering, type, value);
    write_integer(lowering, result, type.width, limited);
    for (size_t i = 0; i < 2; i++) {
        if (!picked_a[i] || is_always(picked_a[i], true))
            continue;
        if (type.elements != 2 || limited != value)
            refuse(lowering, "the operand %s", picked_a[i]->text);
        write_predicate(lowering, picked_a[i],
                        emit(lowering, "setp_eq_b32", emit(lowering, halves[i], value),
                             emit(lowering, halves[i], a)));
    }
}

static void lower_vimnmx3(Lowering *lowering) {
    ElementType type = take_element_type(lowering);
    const SassOperand *result = next_operand(lowering);
    MicroValue values[3];
    for (size_t i = 0; i < 3; i++)
        values[i] = next_word(lowering);
    write_word(lowering, result, take_relu(lowering, type, extreme(lowering, type, values, 3)));
}

static void lower_viaddmnmx(Lowering *lowering) {
    ElementType type = take_element_type(lowering);
    const SassOperand *result = next_operand(lowering);
    MicroValue sum = next_sum(lowering, named("b%s", type.shape).text);
    MicroValue bound = next_word(lowering);
    MicroValue value = extreme(lowering, type, (MicroValue[]){sum, bound}, 2);
    write_word(lowering, result, take_relu(lowering, type, value));
}

static void lower_vabsdiff(Lowering *lowering) {
    const char *opcode = take(lowering, "U32") ? "sad_u32" : "sad_s32";
    const SassOperand *result = next_operand(lowering);
    MicroValue a = next_word(lowering);
    MicroValue b = next_word(lowering);
    write_word(lowering, result, emit(lowering, opcode, a, b, next_word(lowering)));
}

/* With .ACC the four distances are added to the last operand, which otherwise has no effect. */
static void lower_vabsdiff4(Lowering *lowering) {
    take_one_of(lowering, "U8", -1);
    const SassOperand *result = next_operand(lowering);
    MicroValue a = next_word(lowering);
    MicroValue b = next_word(lowering);
    MicroValue value = emit(lowering, "absdiff_u8x4", a, b);
    MicroValue c = next_word(lowering);
    if (take(lowering, "ACC"))
        value = emit(lowering, "dp4a_u8_u8", value, constant32(lowering, 0x01010101), c);
    write_word(lowering, result, value);
}

/* IDP.2A takes the low or the high two bytes of b. */
static void lower_idp(Lowering *lowering) {
    static const char *const types[] = {"u8", "s8", "u16", "s16"};
    bool of_halves = take_one_of(lowering, "4A 2A", -1);
    bool high = of_halves && take_one_of(lowering, "LO HI", -1);
    const char *a_type = types[take_one_of(lowering, "U8 S8 U16 S16", -1)];
    const char *b_type = types[take_one_of(lowering, "U8 S8", -1)];
    OpcodeName opcode = named("dp%da_%s_%s", of_halves ? 2 : 4, a_type, b_type);
    const SassOperand *result = next_operand(lowering);
    MicroValue a = next_word(lowering);
    MicroValue b = next_word(lowering);
    if (high)
        b = emit(lowering, "high_b32", b);
    write_word(lowering, result, emit(lowering, opcode.text, a, b, next_word(lowering)));
}

/* The type to which I2I or I2IP saturates a signed word. */
typedef struct {
    unsigned width;
    int32_t least, most;
} NarrowType;

static NarrowType take_narrow_type(Lowering *lowering) {
    static const NarrowType types[] = {
        {2, 0, 3},   {2, -2, 1},     {4, 0, 15},     {4, -8, 7},
        {8, 0, 255}, {8, -128, 127}, {16, 0, 65535}, {16, -32768, 32767},
    };
    NarrowType type = types[take_one_of(lowering, "U2 S2 U4 S4 U8 S8 U16 S16", -1)];
    take_one_of(lowering, "S32", -1);
    take_one_of(lowering, "SAT", -1);
    return type;
}

static MicroValue next_saturated(Lowering *lowering, NarrowType type) {
    MicroValue raised =
        emit(lowering, "max_s32", next_word(lowering), constant32(lowering, (uint32_t)type.least));
    return emit(lowering, "min_s32", raised, constant32(lowering, (uint32_t)type.most));
}

static void lower_i2i(Lowering *lowering) {
    NarrowType type = take_narrow_type(lowering);
    const SassOperand *result = next_operand(lowering);
    write_word(lowering, result, next_saturated(lowering, type));
}

/* I2IP d, a, b, c shifts a and then b into c from the right. A suffix may repeat how many bits of c
 * that leaves, or pick its high half. */
static void lower_i2ip(Lowering *lowering) {
    NarrowType type = take_narrow_type(lowering);
    const SassOperand *result = next_operand(lowering);
    MicroValue fields[2];
    for (size_t i = 0; i < 2; i++)
        fields[i] = emit(lowering, "szext_u32", next_saturated(lowering, type),
                         constant32(lowering, type.width));
    SassOperand *rest = next_operand(lowering);
    take_suffix(rest, named("%u", 32 - 2 * type.width).text);
    MicroValue value = read_word(lowering, rest);
    if (type.width == 8 && take_suffix(rest, "H1"))
        value = emit(lowering, "high_b32", value);
    for (size_t i = 0; i < 2; i++)
        value =
            emit(lowering, "mad_lo_b32", value, constant32(lowering, 1U << type.width), fields[i]);
    write_word(lowering, result, value);
}

const InstructionRule video_rules[] = {
    {"VIADD", lower_viadd, COST_INTEGER},
    {"IMNMX", lower_minimum_or_maximum, COST_INTEGER},
    {"VIMNMX", lower_minimum_or_maximum, COST_INTEGER},
    {"VIMNMX3", lower_vimnmx3, COST_INTEGER},
    {"VIADDMNMX", lower_viaddmnmx, COST_INTEGER},
    {"VABSDIFF", lower_vabsdiff, COST_INTEGER},
    {"VABSDIFF4", lower_vabsdiff4, COST_INTEGER},
    {"IDP", lower_idp, COST_INTEGER},
    {"I2I", lower_i2i, COST_INTEGER},
    {"I2IP", lower_i2ip, COST_INTEGER},
    {0},
};
