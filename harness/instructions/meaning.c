#include "harness/instructions/meaning.h"

#include "harness/instructions/approximate.h"
#include "harness/instructions/bit_field.h"
#include "harness/instructions/control.h"
#include "harness/instructions/convert.h"
#include "harness/instructions/float.h"
#include "harness/instructions/half.h"
#include "harness/instructions/integer.h"
#include "harness/instructions/logic.h"
#include "harness/instructions/memory.h"
#include "harness/instructions/move.h"
#include "harness/instructions/special.h"
#include "harness/instructions/video.h"
#include "harness/instructions/warp.h"

static const InstructionRule *find_rule(const char *opcode) {
    static const InstructionRule *const tables[] = {
        move_rules,    float_rules, integer_rules, logic_rules,       bit_field_rules,
        video_rules,   half_rules,  convert_rules, approximate_rules, memory_rules,
        control_rules, warp_rules,  special_rules};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const InstructionRule *rule = tables[i]; rule->opcode; rule++)
            if (g_str_equal(opcode, rule->opcode))
                return rule;
    return *opcode == 'U' ? find_rule(opcode + 1) : NULL;
}

/* What an instruction that is left out on purpose is for, or NULL. */
static const char *purpose_of(const char *opcode) {
    static const char *const families[][2] = {
        {"MMA|^(LDSM|STSM|MOVM|WARPGROUP|UTC|LDTM|STTM)", "tensor cores"},
        {"^(TEX|TLD|TXD|TXQ|TMML|SULD|SUST|SUATOM|SURED|SUQUERY)", "textures or surfaces"},
        {"^(LDGSTS|ARRIVES|SYNCS|UBLK|UTMA|STAS|REDAS)", "asynchronous copies"},
        {"^UCGABAR", "clusters of blocks"}};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_regex_match_simple(families[i][0], opcode, G_REGEX_RAW, 0))
            return families[i][1];
    return NULL;
}

static void refuse_what_is_left(Lowering *lowering) {
    const SassInstruction *instruction = &lowering->instruction;
    if (instruction->modifier_count > 0) {
        /* A rule that lacks a modifier may have misread the rest for that reason. */
        g_clear_pointer(&lowering->refusal, g_free);
        refuse(lowering, "the modifier %s", instruction->modifiers[0]);
    }
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const SassOperand *operand = &instruction->operands[i];
        if (i >= lowering->operands_taken || operand->negated || operand->absolute ||
            operand->inverted || *operand->suffix)
            refuse(lowering, "the operand %s there", operand->text);
    }
}

static void lower(Lowering *lowering, const InstructionRule *rule) {
    SassOperand *guard = &lowering->instruction.guard;
    lowering->meaning->cost = rule->cost;
    if (!operand_is_fixed_predicate(guard) || guard->inverted)
        lowering->meaning->guard = read_predicate(lowering, guard);
    FOR_EACH (address, lowering->image->warp_syncs) {
        if (*address == lowering->instruction.address)
            emit_micro(lowering, (Micro){.kind = MICRO_WARP_FENCE});
    }
    rule->lower(lowering);
    refuse_what_is_left(lowering);
}

static char *quoted(const Image *image, size_t index) {
    g_autofree char *text = g_utf8_make_valid(image->listing[index], -1);
    return g_strdup_printf("'%s'", g_strstrip(g_strdelimit(text, ";", ' ')));
}

bool meaning_read(Meaning *meaning, const Image *image, size_t index, GError **error) {
    *meaning = (Meaning){.cost = COST_FREE};
    Lowering lowering = {.image = image, .meaning = meaning, .missing = {.kind = OPERAND_NAME}};
    bool readable = sass_read(&lowering.instruction, image, index);
    const InstructionRule *rule = readable ? find_rule(lowering.instruction.opcode) : NULL;
    if (rule)
        lower(&lowering, rule);
    if (rule && !lowering.refusal)
        return true;
    g_autofree char *refusal = lowering.refusal;
    g_autofree char *text = quoted(image, index);
    if (rule)
        return fail(error, "the emulator does not know %s, in the instruction %s", refusal, text);
    const char *purpose = purpose_of(lowering.instruction.opcode);
    if (purpose)
        return fail(error, "the emulator does not run %s, which the instruction %s uses", purpose,
                    text);
    return fail(error, "the emulator does not know the instruction %s", text);
}

void meaning_clear(Meaning *meaning) {
    g_free(meaning->micros.at);
}
