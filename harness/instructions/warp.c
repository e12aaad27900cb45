#include "harness/instructions/warp.h"

static MicroValue ballot(Lowering *lowering, MicroValue predicate) {
    MicroValue members = read_register(lowering, REGISTER_MEMBERS);
    return emit_micro(lowering, (Micro){MICRO_BALLOT, 4, .sources = {predicate, members}});
}

static MicroValue is_zero(Lowering *lowering, MicroValue value) {
    return emit(lowering, "setp_eq_b32", value, constant32(lowering, 0));
}

static MicroValue masked(Lowering *lowering, MicroValue value, uint32_t mask) {
    return emit(lowering, "and_b32", value, constant32(lowering, mask));
}

/* As the PTX manual gives shfl.sync: the last operand has the bits that stay within a segment, and
 * the bound of a lane's place in it. A thread whose partner is beyond that keeps its own value. */
static void lower_shuffle(Lowering *lowering) {
    enum { UP, DOWN, BUTTERFLY, INDEX };
    static const char *const steps[] = {"sub_b32", "add_b32", "xor_b32"};
    int mode = take_one_of(lowering, "UP DOWN BFLY IDX", -1);
    const SassOperand *in_range = next_operand(lowering);
    const SassOperand *result = next_operand(lowering);
    MicroValue value = read_word(lowering, next_operand(lowering));
    MicroValue step = masked(lowering, read_word(lowering, next_operand(lowering)), WARP_LANES - 1);
    MicroValue shape = read_word(lowering, next_operand(lowering));

    MicroValue lane = masked(lowering, read_special(lowering, SPECIAL_THREAD), WARP_LANES - 1);
    MicroValue segment = emit(lowering, "shr_b32", shape, constant32(lowering, 8));
    MicroValue inside = masked(lowering, emit(lowering, "not_b32", segment), WARP_LANES - 1);
    MicroValue start = emit(lowering, "and_b32", lane, segment);
    MicroValue bound = emit(lowering, "or_b32", start, emit(lowering, "and_b32", shape, inside));
    MicroValue partner =
        mode == INDEX ? emit(lowering, "or_b32", start, emit(lowering, "and_b32", step, inside))
                      : emit(lowering, steps[mode], lane, step);
    MicroValue valid = emit(lowering, mode == UP ? "setp_ge_s32" : "setp_le_s32", partner, bound);
    partner = emit(lowering, "selp_b32", partner, lane, valid);
    write_predicate(lowering, in_range, valid);
    write_word(lowering, result,
               emit_micro(lowering, (Micro){MICRO_SHUFFLE, 4, .sources = {value, partner}}));
}

static void lower_vote(Lowering *lowering) {
    enum { ANY, ALL, EQUAL };
    int mode = take_one_of(lowering, "ANY ALL EQ", -1);
    const SassOperand *lanes = next_operand_if(lowering, OPERAND_REGISTER);
    const SassOperand *result = next_operand(lowering);
    MicroValue predicate = read_predicate(lowering, next_operand(lowering));
    MicroValue ayes = ballot(lowering, predicate);
    MicroValue none = is_zero(lowering, ayes);
    MicroValue all = is_zero(lowering, ballot(lowering, emit(lowering, "not_b32", predicate)));
    const MicroValue results[] = {[ANY] = emit(lowering, "not_b32", none),
                                  [ALL] = all,
                                  [EQUAL] = emit(lowering, "or_b32", none, all)};
    if (lanes)
        write_word(lowering, lanes, ayes);
    write_predicate(lowering, result, results[mode]);
}

static MicroValue match(Lowering *lowering, const SassOperand *operand, bool wide) {
    MicroValue value = wide ? read_pair(lowering, operand)
                            : emit(lowering, "extend_u32", read_word(lowering, operand));
    MicroValue members = read_register(lowering, REGISTER_MEMBERS);
    return emit_micro(lowering, (Micro){MICRO_MATCH, 4, .sources = {value, members}});
}

static MicroValue are_all(Lowering *lowering, MicroValue lanes) {
    return emit(lowering, "setp_eq_b32", lanes, ballot(lowering, constant32(lowering, UINT32_MAX)));
}

static void lower_match(Lowering *lowering) {
    bool of_all = take_one_of(lowering, "ANY ALL", -1) == 1;
    bool wide = take(lowering, "U64");
    const SassOperand *agree = of_all ? next_operand_if(lowering, OPERAND_PREDICATE) : NULL;
    const SassOperand *result = next_operand(lowering);
    MicroValue lanes = match(lowering, next_operand(lowering), wide);
    MicroValue all = are_all(lowering, lanes);
    write_word(lowering, result, of_all ? emit(lowering, "and_b32", lanes, all) : lanes);
    if (agree)
        write_predicate(lowering, agree, all);
}

static void lower_reduce(Lowering *lowering) {
    static const Combine combines[][2] = {{COMBINE_AND, COMBINE_AND},
                                          {COMBINE_OR, COMBINE_OR},
                                          {COMBINE_XOR, COMBINE_XOR},
                                          {COMBINE_ADD, COMBINE_ADD},
                                          {COMBINE_MIN_UNSIGNED, COMBINE_MIN_SIGNED},
                                          {COMBINE_MAX_UNSIGNED, COMBINE_MAX_SIGNED}};
    int operation = take_one_of(lowering, "AND OR XOR SUM MIN MAX", 0);
    Micro micro = {MICRO_REDUCE, 4, .width = 4, .mode = combines[operation][take(lowering, "S32")]};
    const SassOperand *result = next_operand(lowering);
    micro.sources[0] = read_word(lowering, next_operand(lowering));
    micro.sources[1] = read_register(lowering, REGISTER_MEMBERS);
    write_word(lowering, result, emit_micro(lowering, micro));
}

/* ptxas uses the uniform register only where the threads agree. The predicate says that they
 * differ. */
static void lower_make_uniform(Lowering *lowering) {
    const SassOperand *differ = next_operand_if(lowering, OPERAND_PREDICATE);
    const SassOperand *result = next_operand(lowering);
    const SassOperand *source = next_operand(lowering);
    write_word(lowering, result, read_word(lowering, source));
    if (differ)
        write_predicate(
            lowering, differ,
            emit(lowering, "not_b32", are_all(lowering, match(lowering, source, false))));
}

const InstructionRule warp_rules[] = {
    {"SHFL", lower_shuffle, COST_MEMORY},    {"VOTE", lower_vote, COST_INTEGER},
    {"VOTEU", lower_vote, COST_INTEGER},     {"MATCH", lower_match, COST_INTEGER},
    {"REDUX", lower_reduce, COST_INTEGER},   {"CREDUX", lower_reduce, COST_INTEGER},
    {"R2UR", lower_make_uniform, COST_FREE}, {0},
};
