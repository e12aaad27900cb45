#include "harness/instructions/half.h"

#include "harness/instructions/float_operand.h"

/* The two halves of an operand, widened. The low one is first. */
typedef struct {
    FloatSource halves[2];
    bool is_zero, is_immediate;
} HalfPair;

/* The modifiers that all of these instructions have. */
typedef struct {
    FloatType type;
    bool flushes;
} HalfMode;

static HalfMode take_mode(Lowering *lowering) {
    FloatType type = take(lowering, "BF16_V2") ? FLOAT_BF16 : FLOAT_F16;
    return (HalfMode){type, type == FLOAT_F16 && take(lowering, "FTZ")};
}

/* As for f32, a result is kept if rounding it to full precision gives a normal number. */
static MicroValue flush_half(Lowering *lowering, HalfMode mode, MicroValue value) {
    if (!mode.flushes)
        return value;
    return emit(lowering, "flush_below_f32", value, constant_f32(lowering, 0x1p-14f - 0x1p-26f));
}

/* An immediate is two operands, of which the high half comes first. */
static HalfPair next_immediates(Lowering *lowering, const SassOperand *high) {
    const SassOperand *low = next_operand(lowering);
    if (low->kind != OPERAND_FLOAT)
        refuse(lowering, "half of an immediate");
    return (HalfPair){{{.value = constant_f32(lowering, (float)low->real), .type = FLOAT_F32},
                       {.value = constant_f32(lowering, (float)high->real), .type = FLOAT_F32}},
                      .is_immediate = true};
}

static HalfPair read_halves(Lowering *lowering, SassOperand *operand, FloatType type) {
    MicroValue word = read_word(lowering, operand);
    /* Before sm_80, an f32 source is rounded toward zero for both halves. */
    bool is_f32 = type == FLOAT_F16 && take_suffix(operand, "F32");
    if (is_f32)
        word = narrow(lowering, type, FE_TOWARDZERO, word);
    /* A suffix names what the high half gets, and then the low one. N negates. */
    bool rotates = take_suffix(operand, "H0_NH1");
    bool both_high = take_suffix(operand, "H1_H1");
    bool both_low = is_f32 || take_suffix(operand, "H0_H0");
    FloatSource low = with_signs(operand, widen_half(lowering, type, word, both_high), type);
    FloatSource high = low;
    if (!both_low && !both_high)
        high.value = widen_half(lowering, type, word, true);
    if (!rotates)
        return (HalfPair){{low, high}, .is_zero = operand_is_zero(operand)};
    high.negated = !high.negated;
    return (HalfPair){.halves = {high, low}};
}

static HalfPair next_halves(Lowering *lowering, HalfMode mode) {
    SassOperand *operand = next_operand(lowering);
    HalfPair pair = operand->kind == OPERAND_FLOAT ? next_immediates(lowering, operand)
                                                   : read_halves(lowering, operand, mode.type);
    for (int i = 0; i < 2; i++)
        pair.halves[i].value = flush_half(lowering, mode, pair.halves[i].value);
    return pair;
}

static bool is_minus_zero(HalfPair pair) {
    return pair.is_zero && pair.halves[0].negated;
}

/* Rounds two results to nearest, and joins them. */
static void write_halves(Lowering *lowering, const SassOperand *destination, HalfMode mode,
                         const MicroValue results[2]) {
    bool saturates = take(lowering, "SAT");
    bool rectifies = take(lowering, "RELU");
    MicroValue codes[2];
    for (int i = 0; i < 2; i++) {
        MicroValue result = flush_half(lowering, mode, results[i]);
        if (saturates)
            result = emit(lowering, "sat_f32", result);
        if (rectifies)
            result = emit(lowering, "relu_f32", result);
        codes[i] = narrow(lowering, mode.type, FE_TONEAREST, result);
    }
    write_word(lowering, destination, emit(lowering, "join_b32", codes[0], codes[1]));
}

/* f32 has more than twice the precision, so rounding a sum or a product to it first changes
 * nothing. */
static void lower_binary(Lowering *lowering, const char *opcode) {
    HalfMode mode = take_mode(lowering);
    const SassOperand *destination = next_operand(lowering);
    HalfPair a = next_halves(lowering, mode);
    HalfPair b = next_halves(lowering, mode);
    MicroValue results[2];
    for (int i = 0; i < 2; i++)
        results[i] = emit(lowering, opcode, apply_signs(lowering, a.halves[i]),
                          apply_signs(lowering, b.halves[i]));
    write_halves(lowering, destination, mode, results);
}

/* HADD2.F32 with -0 is how ptxas converts f16 to f32. */
static void lower_widening(Lowering *lowering) {
    const HalfMode mode = {FLOAT_F16, false};
    const SassOperand *destination = next_operand(lowering);
    HalfPair a = next_halves(lowering, mode);
    HalfPair b = next_halves(lowering, mode);
    if (!is_minus_zero(a) && !is_minus_zero(b))
        refuse(lowering, "an f32 sum of two halves");
    FloatSource source = is_minus_zero(a) ? b.halves[0] : a.halves[0];
    const char *finish = take(lowering, "SAT") ? "sat_f32" : "canonical_nan_f32";
    write_word(lowering, destination, emit(lowering, finish, apply_signs(lowering, source)));
    lowering->meaning->cost = COST_CONVERT;
}

static void lower_hadd2(Lowering *lowering) {
    if (take(lowering, "F32"))
        lower_widening(lowering);
    else
        lower_binary(lowering, "add_pp_f32");
}

static void lower_hmul2(Lowering *lowering) {
    lower_binary(lowering, "mul_p_f32");
}

static void lower_hfma2(Lowering *lowering) {
    take(lowering, "MMA"); /* which unit does it */
    HalfMode mode = take_mode(lowering);
    const SassOperand *destination = next_operand(lowering);
    HalfPair a = next_halves(lowering, mode);
    HalfPair b = next_halves(lowering, mode);
    HalfPair c = next_halves(lowering, mode);
    /* Adding to a product of -0 is how ptxas loads a constant, or changes the sign of a bf16. */
    bool only_copies = is_minus_zero(a) && b.is_zero && !is_minus_zero(b);
    if (only_copies && c.is_immediate)
        lowering->meaning->cost = COST_FREE;
    MicroValue results[2];
    for (int i = 0; i < 2; i++) {
        const MicroValue sources[MAX_SOURCES] = {apply_signs(lowering, a.halves[i]),
                                                 apply_signs(lowering, b.halves[i]),
                                                 apply_signs(lowering, c.halves[i])};
        results[i] =
            only_copies ? sources[2] : emit_rounded_to_odd(lowering, "fma_pp_f32", sources);
    }
    write_halves(lowering, destination, mode, results);
}

static void lower_hmnmx2(Lowering *lowering) {
    HalfMode mode = take_mode(lowering);
    const SassOperand *destination = next_operand(lowering);
    HalfPair a = next_halves(lowering, mode);
    HalfPair b = next_halves(lowering, mode);
    Extremum extremum = next_extremum(lowering);
    MicroValue results[2];
    for (int i = 0; i < 2; i++)
        results[i] = choose_extremum(lowering, extremum, a.halves[i], b.halves[i]);
    write_halves(lowering, destination, mode, results);
}

/* Of three sources. ptxas makes it of two minima or two maxima. */
static void lower_vhmnmx(Lowering *lowering) {
    HalfMode mode = take_mode(lowering);
    const SassOperand *destination = next_operand(lowering);
    HalfPair a = next_halves(lowering, mode);
    HalfPair b = next_halves(lowering, mode);
    HalfPair c = next_halves(lowering, mode);
    Extremum extremum = next_extremum(lowering);
    if (extremum.xors_signs)
        refuse(lowering, "XORSIGN of three sources");
    MicroValue results[2];
    for (int i = 0; i < 2; i++) {
        FloatSource first = {.value = choose_extremum(lowering, extremum, a.halves[i], b.halves[i]),
                             .type = FLOAT_F32};
        results[i] = choose_extremum(lowering, extremum, first, c.halves[i]);
    }
    write_halves(lowering, destination, mode, results);
}

/* Takes the comparison and all its sources, and gives a predicate for each half. */
static void next_comparisons(Lowering *lowering, HalfMode mode, MicroValue holds[2]) {
    const char *comparison = take_comparison(lowering);
    HalfPair a = next_halves(lowering, mode);
    HalfPair b = next_halves(lowering, mode);
    Junction junction = next_junction(lowering);
    for (int i = 0; i < 2; i++)
        holds[i] = join_predicate(lowering, junction,
                                  compare_floats(lowering, comparison, a.halves[i], b.halves[i]));
}

/* Truth is all ones, or with BF the number 1. */
static void lower_hset2(Lowering *lowering) {
    HalfMode mode = take_mode(lowering);
    const SassOperand *destination = next_operand(lowering);
    MicroValue truth = take(lowering, "BF")
                           ? narrow(lowering, mode.type, FE_TONEAREST, constant_f32(lowering, 1))
                           : constant32(lowering, 0xffff);
    MicroValue holds[2];
    next_comparisons(lowering, mode, holds);
    write_word(lowering, destination,
               emit(lowering, "join_b32", emit(lowering, "and_b32", holds[0], truth),
                    emit(lowering, "and_b32", holds[1], truth)));
}

static void lower_hsetp2(Lowering *lowering) {
    HalfMode mode = take_mode(lowering);
    const SassOperand *low = next_operand(lowering);
    const SassOperand *high = next_operand(lowering);
    MicroValue holds[2];
    next_comparisons(lowering, mode, holds);
    write_predicate(lowering, low, holds[0]);
    write_predicate(lowering, high, holds[1]);
}

const InstructionRule half_rules[] = {
    {"HADD2", lower_hadd2, COST_FP16},      {"HMUL2", lower_hmul2, COST_FP16},
    {"HFMA2", lower_hfma2, COST_FP16},      {"HMNMX2", lower_hmnmx2, COST_FP16},
    {"VHMNMX", lower_vhmnmx, COST_FP16},    {"HSET2", lower_hset2, COST_INTEGER},
    {"HSETP2", lower_hsetp2, COST_INTEGER}, {0}};
