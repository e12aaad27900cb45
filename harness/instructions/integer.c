#include "harness/instructions/integer.h"

#include "harness/instructions/move.h"

enum { MAX_TERMS = 3, MAX_CARRIES = 2 };

/* What an adder is given. It takes -x as ~x + 1, so -0 has a carry, and a carry out of a difference
 * means that nothing was borrowed. */
typedef struct {
    unsigned width;
    MicroValue terms[MAX_TERMS];
    bool negated[MAX_TERMS];
    unsigned term_count;
    MicroValue carries_in[MAX_CARRIES];
    unsigned carry_count;
    const SassOperand *carries_out[MAX_CARRIES]; /* null where there is none */
} Adder;

static OpcodeName of_width(const Adder *adder, const char *operation) {
    return named("%s_b%u", operation, adder->width);
}

static MicroValue zero_of_width(Lowering *lowering, const Adder *adder) {
    return adder->width == 64 ? constant64(lowering, 0) : constant32(lowering, 0);
}

/* Takes the predicates that follow the result. */
static Adder start_adder(Lowering *lowering, unsigned width, unsigned carries_out) {
    Adder adder = {.width = width};
    for (unsigned i = 0; i < carries_out; i++) {
        const SassOperand *carry = next_operand_if(lowering, OPERAND_PREDICATE);
        adder.carries_out[i] = carry && !operand_is_fixed_predicate(carry) ? carry : NULL;
    }
    return adder;
}

static void add_term(Adder *adder, MicroValue value, bool negated) {
    adder->terms[adder->term_count] = value;
    adder->negated[adder->term_count++] = negated;
}

/* Adds a value under the - or ~ of an operand. */
static void add_signed_term(Lowering *lowering, Adder *adder, MicroValue value,
                            SassOperand *signs) {
    if (take_flag(&signs->inverted))
        value = emit(lowering, of_width(adder, "not").text, value);
    add_term(adder, value, take_flag(&signs->negated));
}

static bool adds_nothing(const SassOperand *operand) {
    return operand_is_zero(operand) && !operand->negated && !operand->inverted;
}

static void add_operand(Lowering *lowering, Adder *adder, SassOperand *operand) {
    if (!adds_nothing(operand))
        add_signed_term(lowering, adder, read_integer(lowering, operand, adder->width), operand);
}

/* The last operands of an instruction that has .X. */
static void take_carries_in(Lowering *lowering, Adder *adder, unsigned count) {
    if (!take(lowering, "X"))
        return;
    for (unsigned i = 0; i < count; i++) {
        SassOperand *carry = next_operand(lowering);
        bool never = operand_is_fixed_predicate(carry) && take_flag(&carry->inverted);
        if (!never)
            adder->carries_in[adder->carry_count++] = read_predicate(lowering, carry);
    }
}

static unsigned negated_terms(const Adder *adder) {
    unsigned count = 0;
    for (unsigned i = 0; i < adder->term_count; i++)
        count += adder->negated[i];
    return count;
}

static MicroValue sum_of_terms(Lowering *lowering, const Adder *adder) {
    const MicroValue *terms = adder->terms;
    if (adder->term_count == 3 && negated_terms(adder) == 0)
        return emit(lowering, of_width(adder, "add3").text, terms[0], terms[1], terms[2]);
    MicroValue sum = NO_VALUE;
    for (unsigned i = 0; i < adder->term_count; i++)
        if (!adder->negated[i])
            sum = sum ? emit(lowering, of_width(adder, "add").text, sum, terms[i]) : terms[i];
    if (!sum)
        sum = zero_of_width(lowering, adder);
    for (unsigned i = 0; i < adder->term_count; i++)
        if (adder->negated[i])
            sum = emit(lowering, of_width(adder, "sub").text, sum, terms[i]);
    return sum;
}

/* How often the sum wraps. */
static MicroValue count_carries(Lowering *lowering, const Adder *adder) {
    MicroValue terms[MAX_TERMS];
    for (unsigned i = 0; i < MAX_TERMS; i++) {
        terms[i] = i < adder->term_count ? adder->terms[i] : zero_of_width(lowering, adder);
        if (adder->negated[i])
            terms[i] = emit(lowering, of_width(adder, "not").text, terms[i]);
    }
    MicroValue ones = constant32(lowering, negated_terms(adder));
    for (unsigned i = 0; i < adder->carry_count; i++)
        ones = emit(lowering, "sub_b32", ones, adder->carries_in[i]);
    return emit(lowering, of_width(adder, "carries").text, terms[0], terms[1], terms[2], ones);
}

/* The first carry says that the sum wraps, and the second that it wraps twice. */
static MicroValue carry_out(Lowering *lowering, const Adder *adder, MicroValue sum,
                            unsigned index) {
    const MicroValue *terms = adder->terms;
    bool of_two = index == 0 && adder->term_count == 2 && adder->carry_count == 0;
    if (of_two && negated_terms(adder) == 0)
        return emit(lowering, named("setp_lt_u%u", adder->width).text, sum, terms[1]);
    if (of_two && negated_terms(adder) == 1)
        return emit(lowering, named("setp_ge_u%u", adder->width).text, terms[adder->negated[0]],
                    terms[adder->negated[1]]);
    return emit(lowering, "setp_gt_s32", count_carries(lowering, adder),
                constant32(lowering, index));
}

/* Writes the carries out, and gives the sum. `of_terms` lacks the carries in. */
static MicroValue apply_carries(Lowering *lowering, const Adder *adder, MicroValue of_terms) {
    MicroValue sum = of_terms;
    for (unsigned i = 0; i < adder->carry_count; i++) {
        MicroValue minus_carry = adder->carries_in[i];
        if (adder->width == 64)
            minus_carry = emit(lowering, "extend_s32", minus_carry);
        sum = emit(lowering, of_width(adder, "sub").text, sum, minus_carry);
    }
    for (unsigned i = 0; i < MAX_CARRIES; i++)
        if (adder->carries_out[i])
            write_predicate(lowering, adder->carries_out[i], carry_out(lowering, adder, sum, i));
    return sum;
}

static MicroValue finish_adder(Lowering *lowering, const Adder *adder) {
    return apply_carries(lowering, adder, sum_of_terms(lowering, adder));
}

static void lower_sum(Lowering *lowering, unsigned terms) {
    unsigned width = take(lowering, "64") ? 64 : 32;
    const SassOperand *result = next_operand(lowering);
    Adder adder = start_adder(lowering, width, terms - 1);
    for (unsigned i = 0; i < terms; i++)
        add_operand(lowering, &adder, next_operand(lowering));
    take_carries_in(lowering, &adder, terms - 1);
    write_integer(lowering, result, width, finish_adder(lowering, &adder));
}

static void lower_iadd(Lowering *lowering) {
    lower_sum(lowering, 2);
}

static void lower_iadd3(Lowering *lowering) {
    lower_sum(lowering, 3);
}

/* Adds a * b and the addend, which may be null. Where it can, one opcode does both. */
static MicroValue multiply_and_add(Lowering *lowering, Adder *adder, const char *kind, MicroValue a,
                                   MicroValue b, SassOperand *addend) {
    add_term(adder, emit(lowering, named("mul_%s", kind).text, a, b), false);
    if (addend)
        add_operand(lowering, adder, addend);
    if (adder->term_count == 2 && !adder->negated[1])
        return emit(lowering, named("mad_%s", kind).text, a, b, adder->terms[1]);
    return sum_of_terms(lowering, adder);
}

/* ptxas also moves and adds with IMAD, to spread the work over the units. nvdisasm then prints
 * .MOV, .IADD or .SHL, which say no more than the operands do. */
static MicroValue narrow_product(Lowering *lowering, Adder *adder, const SassOperand *a,
                                 const SassOperand *b, SassOperand *addend) {
    take_one_of(lowering, "MOV IADD SHL", 0);
    bool vanishes = operand_is_zero(a) || operand_is_zero(b);
    bool by_one = b->kind == OPERAND_INTEGER && b->integer == 1;
    if (!addend || (!vanishes && !by_one))
        return multiply_and_add(lowering, adder, "lo_b32", read_word(lowering, a),
                                read_word(lowering, b), addend);
    if (!vanishes)
        add_term(adder, read_word(lowering, a), false);
    add_operand(lowering, adder, addend);
    bool copies =
        adder->term_count <= 1 && negated_terms(adder) == 0 && operands_left(lowering) == 0;
    if (copies)
        lowering->meaning->cost = COST_FREE;
    return sum_of_terms(lowering, adder);
}

/* With .WIDE or .HI the addend is a pair, and so are the sum and its carry. */
static void lower_product(Lowering *lowering, bool has_addend) {
    bool wide = take(lowering, "WIDE");
    bool high = !wide && take(lowering, "HI");
    const char *wide_kind = take(lowering, "U32") ? "wide_u32" : "wide_s32";
    const SassOperand *result = next_operand(lowering);
    Adder adder = start_adder(lowering, wide || high ? 64 : 32, has_addend && (wide || high));
    const SassOperand *a = next_operand(lowering);
    const SassOperand *b = next_operand(lowering);
    SassOperand *addend = has_addend ? next_operand(lowering) : NULL;
    MicroValue sum = wide || high
                         ? multiply_and_add(lowering, &adder, wide_kind, read_word(lowering, a),
                                            read_word(lowering, b), addend)
                         : narrow_product(lowering, &adder, a, b, addend);
    take_carries_in(lowering, &adder, 1);
    sum = apply_carries(lowering, &adder, sum);
    if (high)
        sum = emit(lowering, "high_b64", sum);
    write_integer(lowering, result, wide ? 64 : 32, sum);
}

static void lower_imad(Lowering *lowering) {
    lower_product(lowering, true);
}

static void lower_imul(Lowering *lowering) {
    lower_product(lowering, false);
}

static unsigned next_scale(Lowering *lowering) {
    const SassOperand *shift = next_operand(lowering);
    if (shift->kind != OPERAND_INTEGER || shift->integer < 0 || shift->integer > 31)
        refuse(lowering, "the shift %s", shift->text);
    return (unsigned)shift->integer % 32;
}

/* The high word of a pair, shifted left. The pair's own high word is the next operand, or with
 * .SX32 the sign of the low one. */
static MicroValue scaled_high_word(Lowering *lowering, MicroValue low) {
    if (take(lowering, "SX32"))
        return emit(lowering, "shr_s32", low, constant32(lowering, 32 - next_scale(lowering)));
    const SassOperand *high = next_operand(lowering);
    unsigned shift = next_scale(lowering);
    if (operand_is_zero(high))
        return emit(lowering, "shr_b32", low, constant32(lowering, 32 - shift));
    return emit(lowering, "shf_l_b32", low, read_word(lowering, high), constant32(lowering, shift));
}

/* LEA d, a, b, shift is (a << shift) + b. The sign of a applies after the shift. */
static void lower_lea(Lowering *lowering) {
    const SassOperand *result = next_operand(lowering);
    Adder adder = start_adder(lowering, 32, 1);
    SassOperand *index = next_operand(lowering);
    SassOperand *base = next_operand(lowering);
    MicroValue low = read_word(lowering, index);
    bool high = take(lowering, "HI");
    MicroValue sum = NO_VALUE;
    if (high || index->negated || index->inverted) {
        MicroValue scaled =
            high ? scaled_high_word(lowering, low)
                 : emit(lowering, "shl_b32", low, constant32(lowering, next_scale(lowering)));
        add_signed_term(lowering, &adder, scaled, index);
        add_operand(lowering, &adder, base);
        sum = sum_of_terms(lowering, &adder);
    } else {
        MicroValue factor = constant32(lowering, 1U << next_scale(lowering));
        sum = multiply_and_add(lowering, &adder, "lo_b32", low, factor, base);
    }
    take_carries_in(lowering, &adder, 1);
    write_word(lowering, result, apply_carries(lowering, &adder, sum));
}

static void lower_iabs(Lowering *lowering) {
    const SassOperand *result = next_operand(lowering);
    write_word(lowering, result, emit(lowering, "abs_s32", next_word(lowering)));
}

/* ISETP p, q, a, b, r joins r to the comparison for p, and to its opposite for q. With .EX, a and b
 * are high words, and a last operand has the comparison of the low ones. */
static void lower_isetp(Lowering *lowering) {
    static const char *const tests[] = {"eq", "ne", "lt", "le", "gt", "ge"};
    static const char *const joins[] = {"and_b32", "or_b32", "xor_b32"};
    static const struct {
        char sign;
        unsigned width;
    } types[] = {{'s', 32}, {'u', 32}, {'s', 64}, {'u', 64}};
    int test = take_one_of(lowering, "EQ NE LT LE GT GE", -1);
    int type = take_one_of(lowering, "S32 U32 S64 U64", 0);
    const char *join = joins[take_one_of(lowering, "AND OR XOR", -1)];
    bool extended = take(lowering, "EX");
    bool ordered = test >= 2;
    OpcodeName opcode = named("setp_%s%s_%c%u", extended ? "ex_" : "", tests[test],
                              ordered ? types[type].sign : 'b', types[type].width);

    const SassOperand *result = next_operand(lowering);
    const SassOperand *opposite = next_operand(lowering);
    MicroValue a = read_integer(lowering, next_operand(lowering), types[type].width);
    MicroValue b = read_integer(lowering, next_operand(lowering), types[type].width);
    MicroValue other = read_predicate(lowering, next_operand(lowering));
    MicroValue of_low_words =
        extended ? read_predicate(lowering, next_operand(lowering)) : NO_VALUE;
    MicroValue holds = emit(lowering, opcode.text, a, b, of_low_words);
    write_predicate(lowering, result, emit(lowering, join, holds, other));
    if (!operand_is_fixed_predicate(opposite))
        write_predicate(lowering, opposite,
                        emit(lowering, join, emit(lowering, "not_b32", holds), other));
}

const InstructionRule integer_rules[] = {
    {"IADD", lower_iadd, COST_INTEGER},   {"IADD3", lower_iadd3, COST_INTEGER},
    {"IMAD", lower_imad, COST_INTEGER},   {"IMUL", lower_imul, COST_INTEGER},
    {"LEA", lower_lea, COST_INTEGER},     {"IABS", lower_iabs, COST_INTEGER},
    {"ISETP", lower_isetp, COST_INTEGER}, {0},
};
