#include "harness/instructions/float.h"

#include "harness/instructions/float_operand.h"

typedef enum { OPERATION_ADD, OPERATION_MUL, OPERATION_FMA } FloatOperation;

typedef struct {
    FloatOperation operation;
    FloatType type;
    int rounding;
    bool flushes, saturates;
} Arithmetic;

static unsigned source_count(FloatOperation operation) {
    return operation == OPERATION_FMA ? 3 : 2;
}

static Arithmetic take_arithmetic(Lowering *lowering, FloatOperation operation, FloatType type) {
    return (Arithmetic){operation, type, take_rounding(lowering),
                        .flushes = type == FLOAT_F32 && take(lowering, "FTZ"),
                        .saturates = type == FLOAT_F32 && take(lowering, "SAT")};
}

/* The start of the opcode's name, as in "fma_np". */
static OpcodeName signed_stem(FloatOperation operation, const bool negated[3]) {
    const char *letters = "pn";
    if (operation == OPERATION_ADD)
        return named("add_%c%c", letters[negated[0]], letters[negated[1]]);
    if (operation == OPERATION_MUL)
        return named("mul_%c", letters[negated[0] != negated[1]]);
    return named("fma_%c%c", letters[negated[0] != negated[1]], letters[negated[2]]);
}

static MicroValue compute(Lowering *lowering, Arithmetic arithmetic, FloatSource *sources) {
    /* The host's compiler may move a sign past a rounding, which only a symmetric one allows. */
    bool symmetric = arithmetic.rounding == FE_TONEAREST || arithmetic.rounding == FE_TOWARDZERO;
    MicroValue values[MAX_SOURCES] = {NO_VALUE};
    bool negated[3] = {false};
    for (unsigned i = 0; i < source_count(arithmetic.operation); i++) {
        negated[i] = symmetric && take_flag(&sources[i].negated);
        values[i] = apply_signs(lowering, sources[i]);
    }
    bool saturates_itself =
        arithmetic.operation == OPERATION_FMA && take_flag(&arithmetic.saturates);
    OpcodeName opcode = named("%s%s%s_%s", signed_stem(arithmetic.operation, negated).text,
                              arithmetic.flushes ? "_ftz" : "", saturates_itself ? "_sat" : "",
                              float_traits[arithmetic.type].name);
    MicroValue result = emit_opcode(lowering, arithmetic.rounding, opcode.text, values);
    return arithmetic.saturates ? emit(lowering, "sat_f32", result) : result;
}

/* All sources but the last are of `first_type`. */
static void lower_mixed(Lowering *lowering, FloatOperation operation, FloatType first_type,
                        FloatType type) {
    Arithmetic arithmetic = take_arithmetic(lowering, operation, type);
    const SassOperand *destination = next_operand(lowering);
    FloatSource sources[3];
    unsigned count = source_count(operation);
    for (unsigned i = 0; i < count; i++)
        sources[i] =
            read_float(lowering, next_operand(lowering), i + 1 < count ? first_type : type);
    write_float(lowering, destination, type, compute(lowering, arithmetic, sources));
}

static void lower_fadd(Lowering *lowering) {
    lower_mixed(lowering, OPERATION_ADD, FLOAT_F32, FLOAT_F32);
}

/* The exact product is scaled by a power of two, and then rounded. */
static void lower_scaled_product(Lowering *lowering, float scale) {
    Arithmetic arithmetic = take_arithmetic(lowering, OPERATION_MUL, FLOAT_F32);
    const SassOperand *destination = next_operand(lowering);
    MicroValue a = next_float(lowering, FLOAT_F32);
    MicroValue b = next_float(lowering, FLOAT_F32);
    MicroValue result = emit_rounded(lowering, arithmetic.rounding,
                                     arithmetic.flushes ? "scaled_ftz_f32" : "scaled_f32", a, b,
                                     constant_f32(lowering, scale));
    write_word(lowering, destination,
               arithmetic.saturates ? emit(lowering, "sat_f32", result) : result);
}

static void lower_fmul(Lowering *lowering) {
    enum { UNSCALED = 6 };
    static const float scales[UNSCALED] = {0.125f, 0.25f, 0.5f, 2, 4, 8};
    int scale = take_one_of(lowering, "D8 D4 D2 M2 M4 M8", UNSCALED);
    if (scale == UNSCALED)
        lower_mixed(lowering, OPERATION_MUL, FLOAT_F32, FLOAT_F32);
    else
        lower_scaled_product(lowering, scales[scale]);
}

static void lower_ffma(Lowering *lowering) {
    lower_mixed(lowering, OPERATION_FMA, FLOAT_F32, FLOAT_F32);
}

static void lower_dadd(Lowering *lowering) {
    lower_mixed(lowering, OPERATION_ADD, FLOAT_F64, FLOAT_F64);
}

static void lower_dmul(Lowering *lowering) {
    lower_mixed(lowering, OPERATION_MUL, FLOAT_F64, FLOAT_F64);
}

static void lower_dfma(Lowering *lowering) {
    lower_mixed(lowering, OPERATION_FMA, FLOAT_F64, FLOAT_F64);
}

static void lower_fhadd(Lowering *lowering) {
    lower_mixed(lowering, OPERATION_ADD, take(lowering, "BF16") ? FLOAT_BF16 : FLOAT_F16,
                FLOAT_F32);
}

static void lower_fhfma(Lowering *lowering) {
    lower_mixed(lowering, OPERATION_FMA, take(lowering, "BF16") ? FLOAT_BF16 : FLOAT_F16,
                FLOAT_F32);
}

/* A source of FADD2 and its kin: two registers in either order, or one value for both. NP negates
 * the high one once more. */
static void next_packed(Lowering *lowering, FloatSource *low, FloatSource *high) {
    static const struct {
        const char *suffix;
        unsigned low, high;
        bool negates_high;
    } layouts[] = {{"F32", 0, 0, false},
                   {"F32x2.HI_LO", 0, 1, false},
                   {"F32x2.LO_HI", 1, 0, false},
                   {"F32x2.HI_LO.NP", 0, 1, true},
                   {"F32x2.LO_HI.NP", 1, 0, true}};
    SassOperand *operand = next_operand(lowering);
    if (operand->kind != OPERAND_FLOAT && !*operand->suffix)
        refuse(lowering, "a source without a layout");
    size_t chosen = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (g_str_equal(operand->suffix, layouts[i].suffix) &&
            take_suffix(operand, layouts[i].suffix))
            chosen = i;
    *low = with_signs(operand, read_word_at(lowering, operand, layouts[chosen].low), FLOAT_F32);
    *high = *low;
    high->value = read_word_at(lowering, operand, layouts[chosen].high);
    high->negated ^= layouts[chosen].negates_high;
}

static void lower_packed(Lowering *lowering, FloatOperation operation) {
    Arithmetic arithmetic = take_arithmetic(lowering, operation, FLOAT_F32);
    const SassOperand *destination = next_operand(lowering);
    FloatSource sources[2][3];
    for (unsigned i = 0; i < source_count(operation); i++)
        next_packed(lowering, &sources[0][i], &sources[1][i]);
    for (unsigned word = 0; word < 2; word++)
        write_word_at(lowering, destination, word, compute(lowering, arithmetic, sources[word]));
}

static void lower_fadd2(Lowering *lowering) {
    lower_packed(lowering, OPERATION_ADD);
}

static void lower_fmul2(Lowering *lowering) {
    lower_packed(lowering, OPERATION_MUL);
}

static void lower_ffma2(Lowering *lowering) {
    lower_packed(lowering, OPERATION_FMA);
}

static void lower_extremum(Lowering *lowering, unsigned count) {
    const SassOperand *destination = next_operand(lowering);
    FloatSource sources[3];
    for (unsigned i = 0; i < count; i++)
        sources[i] = read_float(lowering, next_operand(lowering), FLOAT_F32);
    Extremum extremum = next_extremum(lowering);
    FloatSource result = sources[0];
    for (unsigned i = 1; i < count; i++)
        result = (FloatSource){.value = choose_extremum(lowering, extremum, result, sources[i]),
                               .type = FLOAT_F32};
    /* Flushing keeps the order of values, so once is enough. */
    write_word(lowering, destination,
               extremum.flushes ? flush_f32(lowering, result.value) : result.value);
}

static void lower_fmnmx(Lowering *lowering) {
    lower_extremum(lowering, 2);
}

static void lower_fmnmx3(Lowering *lowering) {
    lower_extremum(lowering, 3);
}

/* Takes the comparison, and its two sources. */
static MicroValue next_comparison(Lowering *lowering, FloatType type) {
    FloatSource a = read_float(lowering, next_operand(lowering), type);
    SassOperand *second = next_operand(lowering);
    FloatSource b = read_float(lowering, second, type);
    /* A subnormal and 0 are on the same side of any larger number. */
    bool is_larger = second->kind == OPERAND_FLOAT && fabsf((float)second->real) >= FLT_MIN;
    if (type == FLOAT_F32 && take(lowering, "FTZ") && !is_larger) {
        a.value = flush_f32(lowering, a.value);
        b.value = flush_f32(lowering, b.value);
    }
    return compare_floats(lowering, take_comparison(lowering), a, b);
}

static void lower_fset(Lowering *lowering) {
    take_one_of(lowering, "BF", -1);
    const SassOperand *destination = next_operand(lowering);
    MicroValue holds = next_comparison(lowering, FLOAT_F32);
    holds = join_predicate(lowering, next_junction(lowering), holds);
    write_word(lowering, destination, emit(lowering, "and_b32", holds, constant_f32(lowering, 1)));
}

/* The second predicate is from the opposite comparison. */
static void lower_setp(Lowering *lowering, FloatType type) {
    const SassOperand *first = next_operand(lowering);
    const SassOperand *second = next_operand(lowering);
    MicroValue holds = next_comparison(lowering, type);
    Junction junction = next_junction(lowering);
    write_predicate(lowering, first, join_predicate(lowering, junction, holds));
    if (!operand_is_fixed_predicate(second))
        write_predicate(lowering, second,
                        join_predicate(lowering, junction, emit(lowering, "not_b32", holds)));
}

static void lower_fsetp(Lowering *lowering) {
    lower_setp(lowering, FLOAT_F32);
}

/* The first predicate says whether to choose the first source, and the second that both are NaN. */
static void lower_choice(Lowering *lowering, const char *opcode) {
    const SassOperand *first = next_operand(lowering);
    const SassOperand *second = next_operand(lowering);
    MicroValue a = next_float(lowering, FLOAT_F64);
    MicroValue b = next_float(lowering, FLOAT_F64);
    Junction junction = next_junction(lowering);
    write_predicate(lowering, first,
                    join_predicate(lowering, junction, emit(lowering, opcode, a, b)));
    write_predicate(lowering, second,
                    join_predicate(lowering, junction, emit(lowering, "setp_both_nan_f64", a, b)));
}

static void lower_dsetp(Lowering *lowering) {
    if (take(lowering, "MIN"))
        lower_choice(lowering, "setp_min_f64");
    else if (take(lowering, "MAX"))
        lower_choice(lowering, "setp_max_f64");
    else
        lower_setp(lowering, FLOAT_F64);
}

/* Chooses the long sequence for a division. Only the exponents matter. */
static void lower_fchk(Lowering *lowering) {
    const SassOperand *destination = next_operand(lowering);
    FloatSource a = read_float(lowering, next_operand(lowering), FLOAT_F32);
    FloatSource b = read_float(lowering, next_operand(lowering), FLOAT_F32);
    write_predicate(lowering, destination, emit(lowering, "check_division_f32", a.value, b.value));
}

const InstructionRule float_rules[] = {
    {"FADD", lower_fadd, COST_FP32},      {"FMUL", lower_fmul, COST_FP32},
    {"FFMA", lower_ffma, COST_FP32},      {"FADD2", lower_fadd2, COST_FP32},
    {"FMUL2", lower_fmul2, COST_FP32},    {"FFMA2", lower_ffma2, COST_FP32},
    {"FHADD", lower_fhadd, COST_FP32},    {"FHFMA", lower_fhfma, COST_FP32},
    {"FMNMX", lower_fmnmx, COST_FP32},    {"FMNMX3", lower_fmnmx3, COST_FP32},
    {"DADD", lower_dadd, COST_FP64},      {"DMUL", lower_dmul, COST_FP64},
    {"DFMA", lower_dfma, COST_FP64},      {"FSET", lower_fset, COST_INTEGER},
    {"FSETP", lower_fsetp, COST_INTEGER}, {"DSETP", lower_dsetp, COST_INTEGER},
    {"FCHK", lower_fchk, COST_DIVIDE},    {0}};
