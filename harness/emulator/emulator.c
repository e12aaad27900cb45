/* Takes a kernel's machine code through the stages that make a Program of it. */
#include "harness/emulator/emulator.h"

#include "harness/emulator/liveness.h"
#include "harness/emulator/order.h"
#include "harness/emulator/schedule.h"

/* The built-in profile is an H100's. Public studies found its bits on all others that were tried.
 */
static const char *sfu_doubt(const Image *image, const Profile *profile) {
    bool measured = image->arch < 100 || image->arch / 10 == 12;
    if (profile)
        return profile_doubt(profile);
    return measured ? profile_doubt(profile_built_in())
                    : "nobody has measured the special function unit of sm_100 and its kin, so an "
                      "H100's stands in for it";
}

static void survey_step(Program *program, const Step *step, const Profile *profile) {
    const Micro *micro = &step->micro;
    if (micro->kind == MICRO_COMPUTE && micro->opcode->uses_sfu)
        program_add_doubt(program, sfu_doubt(program->image, profile));
    program->orders_memory |= micro->kind == MICRO_WARP_FENCE;
    program->has_stack |= micro->kind == MICRO_SPECIAL && micro->number == SPECIAL_STACK_TOP;
    if (micro->kind != MICRO_STORE && micro->kind != MICRO_ATOMIC)
        return;
    /* Threads swap a word to change one half of it. */
    bool swaps = micro->kind == MICRO_ATOMIC && micro->mode == COMBINE_COMPARE_AND_SWAP;
    program->cell_shift = MIN(program->cell_shift, swaps ? 1 : g_bit_nth_msf(micro->width, -1));
}

static void survey(Program *program, const Flow *flow, const Profile *profile) {
    program->costs = g_new(CostKind, image_instruction_count(flow->image));
    for (size_t i = 0; i < image_instruction_count(flow->image); i++)
        program->costs[i] = flow->meanings[i].cost;
    program->cell_shift = 2;
    FOR_EACH (step, program->prologue)
        survey_step(program, step, profile);
    for (size_t i = 0; i < flow->blocks.count; i++) {
        const BasicBlock *block = &flow->blocks.at[i];
        FOR_EACH (step, program->steps[i].steps)
            survey_step(program, step, profile);
        program->orders_memory |= block->ending == END_BARRIER || block->ending == END_WARP_SYNC;
        if (block->ending != END_BARRIER)
            continue;
        program->has_barriers = true;
        program->steps[i].barrier = flow->meanings[block_last_instruction(block)].transfer.barrier;
    }
}

static bool is_built_in(const Profile *profile) {
    const Profile *built_in = profile_built_in();
    return !profile ||
           (g_str_equal(profile->source, built_in->source) &&
            profile_is_verified(profile) == profile_is_verified(built_in) &&
            memcmp(profile->segments, built_in->segments, sizeof profile->segments) == 0);
}

Program *program_new(const Image *image, ProgramOptions options, Culprit *culprit, GError **error) {
    Culprit refused = {NO_ADDRESS, NO_ADDRESS};
    g_auto(Flow) flow;
    bool read = flow_read(&flow, image, &refused.address, error);
    if (culprit)
        *culprit = refused;
    if (!read)
        return NULL;
    blocks_order(&flow.blocks);
    g_auto(KernelValues) values;
    values_find(&values, &flow, options.one_block);
    liveness_find(&values);

    Program *program = g_new0(Program, 1);
    program->image = image;
    program->one_block = options.one_block;
    schedule_steps(program, &values);
    const Profile *own = is_built_in(options.profile) ? NULL : options.profile;
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++)
        sfu_table_fill(&program->sfu[function], function,
                       (own ? own : profile_built_in())->segments[function]);
    survey(program, &flow, own);
    program->blocks = flow.blocks;
    flow.blocks = (BasicBlocks){};
    return program;
}

void program_free(Program *program) {
    for (size_t i = 0; i < program->blocks.count; i++)
        g_free(program->steps[i].steps.at);
    g_free(program->steps);
    g_free(program->prologue.at);
    g_free(program->block_places.at);
    g_free(program->costs);
    blocks_clear(&program->blocks);
    g_free(program);
}

const char *program_doubt(const Program *program) {
    return program->doubt;
}

CostKind program_cost(const Program *program, size_t index) {
    return program->costs[index];
}
