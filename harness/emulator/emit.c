#include "harness/emulator/emit.h"

bool refuse_mnemonic(const Lowering *lowering, const Mnemonic *mnemonic) {
    return fail(lowering->cursor.error, "the emulator does not know the PTX instruction '%s'",
                mnemonic->text);
}

unsigned slot_size(const Lowering *lowering, Slot slot) {
    return program_slot(lowering->program, slot)->size;
}

void emit(Lowering *lowering, Instruction instruction) {
    instruction.guard = lowering->guard;
    g_array_append_val(lowering->program->instructions, instruction);
}

void emit_move(Lowering *lowering, Slot destination, Slot value) {
    const char *opcode = slot_size(lowering, destination) == 8 ? "mov_b64" : "mov_b32";
    emit(lowering, instruction_new(opcode, destination, value, SLOT_NONE, SLOT_NONE));
}

Slot emit_value(Lowering *lowering, Instruction instruction) {
    instruction.result = program_register(lowering->program, instruction.opcode->result_size);
    g_array_append_val(lowering->program->instructions, instruction);
    return instruction.result;
}

Slot emit_step(Lowering *lowering, const char *opcode, Slot a, Slot b) {
    return emit_value(lowering, instruction_new(opcode, SLOT_NONE, a, b, SLOT_NONE));
}

Slot emit_typed(Lowering *lowering, const char *stem, PtxType type, Slot a, Slot b) {
    g_autofree char *name = ptx_type_name(type);
    g_autofree char *opcode = g_strconcat(stem, "_", name, NULL);
    return emit_step(lowering, opcode, a, b);
}

Slot emit_resize(Lowering *lowering, Slot slot, PtxType type, unsigned size) {
    char kind = type.kind == 's' ? 's' : 'u';
    if (slot_size(lowering, slot) == 8 && (type.size < 8 || size < 8))
        slot = emit_step(lowering, "low_b64", slot, SLOT_NONE);
    if (type.size < 4)
        slot = emit_typed(lowering, "extend", (PtxType){.kind = kind, .size = type.size}, slot,
                          SLOT_NONE);
    if (size == 8 && slot_size(lowering, slot) < 8)
        slot = emit_typed(lowering, "extend", (PtxType){.kind = kind, .size = 4}, slot, SLOT_NONE);
    return slot;
}

bool read_source(Lowering *lowering, PtxType type, Slot *slot) {
    PtxCursor *cursor = &lowering->cursor;
    if (cursor_at_number(cursor)) {
        uint64_t bits = 0;
        bool read = cursor_number(cursor, type, &bits);
        *slot = program_constant(lowering->program, type.size, bits);
        return read;
    }
    const char *name = cursor_next(cursor);
    *slot = lowering->resolve(lowering->context, name);
    return *slot != SLOT_NONE ||
           fail(cursor->error, "the emulator does not know '%s' in the PTX", name);
}

bool read_destination(Lowering *lowering, Slot *slot) {
    if (cursor_accept(&lowering->cursor, "_")) {
        *slot = program_register(lowering->program, 4);
        return true;
    }
    const char *name = cursor_peek(&lowering->cursor);
    return read_source(lowering, ptx_type("b32"), slot) &&
           ((*slot >= SLOT_FIRST_FREE && !program_slot(lowering->program, *slot)->constant) ||
            fail(lowering->cursor.error, "'%s' in the PTX cannot be written", name));
}

bool read_next_source(Lowering *lowering, PtxType type, Slot *slot) {
    return cursor_expect(&lowering->cursor, ",") && read_source(lowering, type, slot);
}

bool read_group(Lowering *lowering, PtxType type, unsigned count, Slot *slots) {
    PtxCursor *cursor = &lowering->cursor;
    bool braces = cursor_accept(cursor, "{");
    for (unsigned i = 0; i < count; i++)
        if ((i > 0 && !cursor_expect(cursor, ",")) ||
            !(type.kind ? read_source(lowering, type, &slots[i])
                        : read_destination(lowering, &slots[i])))
            return false;
    return !braces || cursor_expect(cursor, "}");
}
