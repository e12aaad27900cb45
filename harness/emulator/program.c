#include "harness/emulator/program.h"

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
