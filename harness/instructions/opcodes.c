#include "harness/instructions/opcodes.h"

static GHashTable *index_opcodes(void) {
    const OpcodeTable *tables[] = {ISA_PICK(integer_opcodes), ISA_PICK(float_opcodes),
                                   ISA_PICK(convert_opcodes), ISA_PICK(approximate_opcodes)};
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t table = 0; table < G_N_ELEMENTS(tables); table++) {
        for (size_t i = 0; i < tables[table]->count; i++) {
            const Opcode *opcode = &tables[table]->opcodes[i];
            g_hash_table_insert(by_name, (char *)opcode->name, (Opcode *)opcode);
        }
    }
    return by_name;
}

const Opcode *opcode_find(const char *name) {
    static GHashTable *indexes[ISA_COUNT];
    GHashTable **by_name = &indexes[isa_current()];
    if (g_once_init_enter(by_name))
        g_once_init_leave(by_name, index_opcodes());
    return g_hash_table_lookup(*by_name, name);
}
