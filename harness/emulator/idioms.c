/* Rewrites by ptxas, other than fusions, that change results. Each was read from its machine code.
 */
#include "harness/emulator/passes.h"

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
        program->doubt = "it divides approximately by a constant, which ptxas may rewrite";
    }
}

static const Instruction *only_definition(const Program *program, const Usage *usage, Slot slot) {
    return is_stable(program, slot) ? usage[slot].definition : NULL;
}

/* What a slot was flushed from, or SLOT_NONE. */
static Slot before_flush(const Program *program, const Usage *usage, Slot slot) {
    const Instruction *definition = only_definition(program, usage, slot);
    return is_a(definition, "flush_") ? definition->sources[0] : SLOT_NONE;
}

static bool is_plus_zero(const Program *program, Slot slot) {
    return program_slot(program, slot)->constant && program_slot(program, slot)->value == 0;
}

/* `x > 0 ? x : 0` and its kin become a minimum or maximum that does not flush, even under .ftz, if
 * the comparison puts both zeros on the constant's side and has no other use. The forms that keep
 * NaN need sm_80. Such a minimum or maximum is the same selection without the flush. */
static void unflush_extremum(Program *program, const Usage *usage, const Instruction *select) {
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

/* Under .ftz, a product and a small power of two can become one instruction, which does not
 * overflow or flush in between. */
static bool is_scaled_product(const Program *program, const Usage *usage,
                              const Instruction *multiply) {
    for (int i = 0; i < 2; i++) {
        const SlotInfo *scale = program_slot(program, multiply->sources[i]);
        float size = fabsf(bits_float((uint32_t)scale->value));
        if (scale->constant && (scale->value & 0x7fffff) == 0 && size >= 0.125f && size <= 8 &&
            is_a(only_definition(program, usage, multiply->sources[!i]), "mul_ftz"))
            return true;
    }
    return false;
}

static bool reads_bits_of_tanh(const Program *program, const Usage *usage,
                               const Instruction *instruction) {
    const Instruction *source = only_definition(program, usage, instruction->sources[0]);
    if (is_a(source, "extend_"))
        source = only_definition(program, usage, source->sources[0]);
    return is_a(source, "tanh_approx_f16") && !is_a(instruction, "selp") &&
           !strstr(instruction->opcode->name, "f16");
}

void rewrite_idioms(Program *program) {
    g_autofree Usage *usage = survey(program);
    FOR_EACH_INSTRUCTION(instruction, program) {
        if (is_a(instruction, "selp_b32"))
            unflush_extremum(program, usage, instruction);
        if (instruction->cost == COST_INTEGER && reads_bits_of_tanh(program, usage, instruction))
            program->doubt = "ptxas 13.0 takes the sign bit of tanh.approx.f16 to be clear";
        if (is_a(instruction, "mul_ftz") && is_scaled_product(program, usage, instruction))
            program->doubt = "ptxas may merge a product with a power of two";
    }
}
