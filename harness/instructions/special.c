#include "harness/instructions/special.h"

/* The lanes of the warp that are below, up to, above, from, or just this one. */
static MicroValue lane_mask(Lowering *lowering, MicroValue lane, const char *name) {
    static const struct {
        const char *name;
        uint32_t shifted;
        bool inverted;
    } masks[] = {{"SR_EQMASK", 1, false},
                 {"SR_GEMASK", ~0U, false},
                 {"SR_GTMASK", ~1U, false},
                 {"SR_LTMASK", ~0U, true},
                 {"SR_LEMASK", ~1U, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(masks); i++) {
        if (!g_str_equal(name, masks[i].name))
            continue;
        MicroValue mask = emit(lowering, "shl_b32", constant32(lowering, masks[i].shifted), lane);
        return masks[i].inverted ? emit(lowering, "not_b32", mask) : mask;
    }
    refuse(lowering, "the special register %s", name);
    return lane;
}

static MicroValue special_register(Lowering *lowering, const char *name) {
    static const char *const indices[] = {
        [SPECIAL_THREAD_X] = "SR_TID.X",  [SPECIAL_THREAD_Y] = "SR_TID.Y",
        [SPECIAL_THREAD_Z] = "SR_TID.Z",  [SPECIAL_BLOCK_X] = "SR_CTAID.X",
        [SPECIAL_BLOCK_Y] = "SR_CTAID.Y", [SPECIAL_BLOCK_Z] = "SR_CTAID.Z"};
    /* Each block is a cluster of its own. */
    static const struct {
        const char *name;
        uint32_t value;
    } fixed[] = {{"SRZ", 0},
                 {"SR_CgaCtaId", 0},
                 {"SR_SWINLO", 0},
                 {"SR_SWINHI", SHARED_WINDOW >> 32},
                 {"SR_LWINLO", 0},
                 {"SR_LWINHI", LOCAL_WINDOW >> 32},
                 /* The end of the stack, which a debug build checks. */
                 {"SR_LMEMHIOFF", 0}};
    for (Special special = 0; special < G_N_ELEMENTS(indices); special++)
        if (g_strcmp0(name, indices[special]) == 0)
            return read_special(lowering, special);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        if (g_str_equal(name, fixed[i].name))
            return constant32(lowering, fixed[i].value);
    MicroValue lane = emit(lowering, "and_b32", read_special(lowering, SPECIAL_THREAD),
                           constant32(lowering, WARP_LANES - 1));
    return g_str_equal(name, "SR_LANEID") ? lane : lane_mask(lowering, lane, name);
}

static void lower_special(Lowering *lowering) {
    const SassOperand *result = next_operand(lowering);
    write_word(lowering, result, special_register(lowering, next_operand(lowering)->text));
}

/* Its other sources are clocks and counters. */
static void lower_clear(Lowering *lowering) {
    bool narrow = take(lowering, "32");
    const SassOperand *result = next_operand(lowering);
    const SassOperand *source = next_operand(lowering);
    if (!g_str_equal(source->text, "SRZ"))
        refuse(lowering, "the special register %s", source->text);
    for (unsigned word = 0; word < (narrow ? 1U : 2U); word++)
        write_word_at(lowering, result, word, constant32(lowering, 0));
}

const InstructionRule special_rules[] = {
    {"S2R", lower_special, COST_FREE},
    {"S2UR", lower_special, COST_FREE},
    {"CS2R", lower_clear, COST_FREE},
    {"CS2UR", lower_clear, COST_FREE},
    {0},
};
