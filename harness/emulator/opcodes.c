#include "harness/emulator/opcodes.h"

const Opcode *opcode_find(const char *name) {
    const OpcodeTable *tables[] = {ISA_PICK(integer_opcodes), ISA_PICK(float_opcodes),
                                   ISA_PICK(half_opcodes), ISA_PICK(approximate_opcodes)};
    for (size_t table = 0; table < G_N_ELEMENTS(tables); table++)
        for (size_t i = 0; i < tables[table]->count; i++)
            if (g_str_equal(name, tables[table]->opcodes[i].name))
                return &tables[table]->opcodes[i];
    return NULL;
}
