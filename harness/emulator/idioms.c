/* Rewrites by ptxas, other than fusions, that change results. Each was read from its machine code.
 */
#include "harness/emulator/passes.h"

#include <fenv.h>

/* ptxas turns an approximate division by a constant into a multiplication by its reciprocal. */
void fold_divisions(Program *program) {
    FOR_EACH_INSTRUCTION(instruction, program) {
        const SlotInfo *divisor = program_slot(program, instruction->divisor);
        float reciprocal = 1 / bits_float((uint32_t)divisor->value);
        if (!divisor->constant || !isnormal(reciprocal) || !isnormal(1 / reciprocal))
            continue;
        Slot value = is_a(instruction, "rcp_")
                         ? program_constant(program, 4, float_bits(reciprocal))
                         : instruction->sources[0];
        *instruction = instruction_new("mov_b32", instruction->result, value, SLOT_NONE, SLOT_NONE);
    }
}

/* What a slot was flushed from, or SLOT_NONE. */
static Slot before_flush(const Program *program, const SlotUsage *usage, Slot slot) {
    const Instruction *definition = only_definition(program, usage, slot);
    return is_a(definition, "flush_") ? definition->sources[0] : SLOT_NONE;
}

static bool is_plus_zero(const Program *program, Slot slot) {
    return program_slot(program, slot)->constant && program_slot(program, slot)->value == 0;
}

/* `x > 0 ? x : 0` and its kin become a minimum or maximum that does not flush, even under .ftz, if
 * the comparison puts both zeros on the constant's side and has no other use. The forms that keep
 * NaN need sm_80. Such a minimum or maximum is the same selection without the flush. */
static void unflush_extremum(Program *program, const SlotUsage *usage, const Instruction *select) {
    Slot predicate = select->sources[2];
    if (!is_a(only_definition(program, usage, predicate), "setp_") || usage[predicate].uses != 1)
        return;
    Instruction *compare = usage[predicate].definition;
    int side = is_plus_zero(program, before_flush(program, usage, compare->sources[0]));
    Slot x = before_flush(program, usage, compare->sources[side]);
    int chosen = select->sources[1] == x;
    if (!x || !is_plus_zero(program, before_flush(program, usage, compare->sources[!side])) ||
        select->sources[chosen] != x || !is_plus_zero(program, select->sources[!chosen]))
        return;
    if (!is_a(compare, side ? "setp_lt" : "setp_gt") &&
        !is_a(compare, side ? "setp_ge" : "setp_le"))
        return;
    bool true_for_nan = strstr(compare->opcode->name, "u_") != NULL;
    bool keeps_nan = true_for_nan == (chosen == 0);
    if (!keeps_nan || program->arch >= 80)
        compare->sources[side] = x;
}

static void become_move(Instruction *instruction, Slot source) {
    *instruction = instruction_new("mov_b32", instruction->result, source, SLOT_NONE, SLOT_NONE);
}

/* The definition of a source that nothing else uses, or NULL. */
static Instruction *private_source(const Program *program, const SlotUsage *usage,
                                   const Instruction *user, int operand) {
    Instruction *definition = only_definition(program, usage, user->sources[operand]);
    return definition && definition < user && usage[definition->result].uses == 1 ? definition
                                                                                  : NULL;
}

/* Under .ftz, 1/2^x becomes 2^-x, and 1/(1/x) becomes x. */
bool cancel_reciprocals(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    g_autofree unsigned *blocks = number_blocks(program);
    bool found = false;
    FOR_EACH_INSTRUCTION(reciprocal, program) {
        Instruction *inner = is_a(reciprocal, "rcp_approx_ftz_f32")
                                 ? private_source(program, usage, reciprocal, 0)
                                 : NULL;
        bool rising = is_a(inner, "ex2_approx_ftz_f32");
        if (!(rising || is_a(inner, "ex2_of_negated") || is_a(inner, "rcp_approx_ftz_f32")) ||
            !share_block(program, blocks, inner, reciprocal))
            continue;
        if (is_a(inner, "rcp_"))
            become_move(inner, inner->sources[0]);
        else
            inner->opcode = opcode_find(rising ? "ex2_of_negated_f32" : "ex2_approx_ftz_f32");
        become_move(reciprocal, reciprocal->sources[0]);
        found = true;
    }
    return found;
}

static bool is_small_power_of_two(const SlotInfo *slot) {
    float value = bits_float((uint32_t)slot->value);
    return slot->constant && (slot->value & 0x7fffff) == 0 && value >= 0.125f && value <= 8 &&
           value != 1;
}

/* A product times 2, 4, 8 or their reciprocals becomes one instruction with one rounding. */
void merge_scalings(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    g_autofree unsigned *blocks = number_blocks(program);
    FOR_EACH_INSTRUCTION(outer, program) {
        if (!(is_a(outer, "mul_f32") || is_a(outer, "mul_ftz_f32")) ||
            outer->rounding != FE_TONEAREST)
            continue;
        int side = is_small_power_of_two(program_slot(program, outer->sources[0]));
        Instruction *inner = private_source(program, usage, outer, side);
        if (!inner || inner->opcode != outer->opcode || !inner->fusible ||
            !is_small_power_of_two(program_slot(program, outer->sources[!side])) ||
            !share_block(program, blocks, inner, outer))
            continue;
        inner->opcode = opcode_find(is_a(outer, "mul_ftz") ? "scaled_ftz_f32" : "scaled_f32");
        inner->sources[2] = outer->sources[!side];
        become_move(outer, inner->result);
    }
}

static bool reads_bits_of_tanh(const Program *program, const SlotUsage *usage,
                               const Instruction *instruction) {
    const Instruction *source = only_definition(program, usage, instruction->sources[0]);
    if (is_a(source, "extend_"))
        source = only_definition(program, usage, source->sources[0]);
    return is_a(source, "tanh_approx_f16") && !is_a(instruction, "selp") &&
           !strstr(instruction->opcode->name, "f16");
}

/* Notes whether an instruction's result is known when it is compiled, and says so. */
static bool is_foldable(const Program *program, bool *known, const Instruction *instruction) {
    bool all = instruction->action == DO_COMPUTE && is_stable(program, instruction->result);
    for (int i = 0; all && i < instruction->opcode->arity; i++)
        all = known[instruction->sources[i]] ||
              program_slot(program, instruction->sources[i])->constant;
    return known[instruction->result] = all;
}

/* Only a division leaves such a product in the code, and ptxas drops it. */
static bool multiplies_by_one(const Program *program, const Instruction *instruction) {
    bool found = false;
    for (int i = 0; is_a(instruction, "mul_") && instruction->opcode->cost == COST_FP32 && i < 2;
         i++) {
        const SlotInfo *factor = program_slot(program, instruction->sources[i]);
        found |= factor->constant && fabsf(bits_float((uint32_t)factor->value)) == 1;
    }
    return found;
}

void rewrite_idioms(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    g_autofree bool *known = g_new0(bool, program->slots->len);
    FOR_EACH_INSTRUCTION(instruction, program) {
        bool folded = is_foldable(program, known, instruction);
        instruction->fusible &= !folded && !multiplies_by_one(program, instruction);
        if (folded && instruction->opcode->cost == COST_SPECIAL)
            program->doubt = "it has an approximate instruction on a constant, which ptxas "
                             "computes in its own way";
        if (is_a(instruction, "selp_b32"))
            unflush_extremum(program, usage, instruction);
        if (instruction->cost == COST_INTEGER && reads_bits_of_tanh(program, usage, instruction))
            program->doubt = "ptxas 13.0 takes the sign bit of tanh.approx.f16 to be clear";
    }
}
