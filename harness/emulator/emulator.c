/* Takes a kernel's PTX through the stages that make a Program of it. */
#include "harness/emulator/emulator.h"

#include "harness/emulator/decode.h"
#include "harness/emulator/flow.h"
#include "harness/emulator/optimize.h"

static void take_profile(Program *program, const Profile *profile) {
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++)
        sfu_table_fill(&program->sfu[function], function, profile->segments[function]);
    program->sfu_doubt = profile_doubt(profile);
}

Program *program_new(const char *ptx, const char *kernel, const Profile *profile, GError **error) {
    g_autoptr(Program) program = g_new(Program, 1);
    *program = (Program){
        .slots = g_array_new(FALSE, FALSE, sizeof(SlotInfo)),
        .instructions = g_array_new(FALSE, FALSE, sizeof(Instruction)),
        .prologue = g_array_new(FALSE, FALSE, sizeof(Instruction)),
        .blocks = g_array_new(FALSE, FALSE, sizeof(BasicBlock)),
        .label_count = LABEL_EXIT + 1,
        .parameter_sizes = g_array_new(FALSE, FALSE, sizeof(size_t)),
        .fusions = g_array_new(FALSE, FALSE, sizeof(Fused)),
        .variables = g_byte_array_new(),
        /* The loops of kernels/loops.cu give each thread elements of its own. */
        .may_race = !g_str_has_prefix(kernel, "ulpscope_"),
        .cell_shift = 2,
    };
    take_profile(program, profile ? profile : profile_built_in());
    while (program->slots->len < SLOT_FIRST_FREE)
        program_register(program, 4);
    if (!program_decode(program, ptx, kernel, error))
        return NULL;
    program_optimize(program);
    program_order(program);
    return g_steal_pointer(&program);
}

void program_free(Program *program) {
    g_array_unref(program->slots);
    g_array_unref(program->instructions);
    g_array_unref(program->prologue);
    g_array_unref(program->blocks);
    g_array_unref(program->parameter_sizes);
    g_array_unref(program->fusions);
    g_byte_array_unref(program->variables);
    g_free(program);
}

const char *program_doubt(const Program *program) {
    const char *race = program->race;
    return race ? race : program->doubt;
}

const GArray *program_fusions(const Program *program) {
    return program->fusions;
}

size_t program_parameter_size(const Program *program, size_t index) {
    const GArray *sizes = program->parameter_sizes;
    return index < sizes->len ? g_array_index(sizes, size_t, index) : 0;
}
