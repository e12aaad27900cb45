#include "harness/emulator/program.h"

#include "harness/emulator/unit.h"

#include <fenv.h>

Slot program_register(Program *program, unsigned size) {
    SlotInfo slot = {.size = size};
    g_array_append_val(program->slots, slot);
    return program->slots->len - 1;
}

Slot program_constant(Program *program, unsigned size, uint64_t value) {
    SlotInfo slot = {.size = size, .constant = true, .value = value};
    g_array_append_val(program->slots, slot);
    return program->slots->len - 1;
}

Instruction instruction_new(const char *opcode, Slot result, Slot a, Slot b, Slot c) {
    const Opcode *found = opcode_find(opcode);
    g_assert(found);
    return (Instruction){.action = DO_COMPUTE,
                         .cost = found->cost,
                         .result = result,
                         .sources = {a, b, c},
                         .opcode = found,
                         .rounding = FE_TONEAREST};
}

Program *program_new(const char *ptx, const char *kernel, GError **error) {
    unit_prepare();
    g_autoptr(Program) program = g_new(Program, 1);
    *program = (Program){
        .slots = g_array_new(FALSE, FALSE, sizeof(SlotInfo)),
        .instructions = g_array_new(FALSE, FALSE, sizeof(Instruction)),
        .prologue = g_array_new(FALSE, FALSE, sizeof(Instruction)),
        .blocks = g_array_new(FALSE, FALSE, sizeof(Block)),
        .label_count = LABEL_EXIT + 1,
        .parameter_sizes = g_array_new(FALSE, FALSE, sizeof(size_t)),
        .fusions = g_array_new(FALSE, FALSE, sizeof(Fused)),
        .variables = g_byte_array_new(),
        /* The loops of kernels/loops.cu give each thread elements of its own. */
        .may_race = !g_str_has_prefix(kernel, "ulpscope_"),
        .cell_shift = 2,
    };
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
