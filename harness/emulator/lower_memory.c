#include "harness/emulator/emit.h"

static bool read_address(Lowering *lowering, Instruction *access) {
    Cursor *cursor = &lowering->cursor;
    return cursor_expect(cursor, "[") &&
           read_source(lowering, ptx_type("u64"), &access->sources[0]) &&
           (!cursor_accept(cursor, "+") ||
            cursor_number(cursor, ptx_type("s64"), &access->offset)) &&
           cursor_expect(cursor, "]");
}

/* Emits the next 1, 2 or 4 bytes of an access, and gives what a load read. */
static Slot access_part(Lowering *lowering, Instruction *access, Slot stored) {
    access->sources[1] = stored;
    if (access->action == DO_LOAD)
        access->result = program_register(lowering->program, 4);
    emit(lowering, *access);
    access->offset += access->size;
    access->alignment = access->size;
    access->cost = COST_FREE;
    return access->result;
}

static Slot load_value(Lowering *lowering, Instruction *access, unsigned size) {
    Slot low = access_part(lowering, access, SLOT_NONE);
    return size < 8
               ? low
               : emit_step(lowering, "join_b64", low, access_part(lowering, access, SLOT_NONE));
}

static void store_value(Lowering *lowering, Instruction *access, PtxType type, Slot value) {
    access_part(lowering, access, emit_resize(lowering, value, type, 4));
    if (type.size == 8)
        access_part(lowering, access, emit_step(lowering, "high_b64", value, SLOT_NONE));
}

bool lower_access(Lowering *lowering, const Mnemonic *mnemonic) {
    Cursor *cursor = &lowering->cursor;
    PtxType type = mnemonic->types[0];
    if (mnemonic->paired[0] ||
        !g_regex_match_simple("^(_(param|global|local|const))*$", mnemonic->modifiers, 0, 0))
        return refuse_mnemonic(lowering, mnemonic);
    bool load = g_str_equal(mnemonic->base, "ld");
    Instruction access = {.action = load ? DO_LOAD : DO_STORE,
                          .cost = strstr(mnemonic->modifiers, "param") ? COST_FREE : COST_MEMORY,
                          .size = MIN(type.size, 4),
                          .alignment = type.size * mnemonic->vector};
    Slot slots[4];
    if (!(load ? read_group(lowering, (PtxType){0}, mnemonic->vector, slots) &&
                     cursor_expect(cursor, ",") && read_address(lowering, &access)
               : read_address(lowering, &access) && cursor_expect(cursor, ",") &&
                     read_group(lowering, type, mnemonic->vector, slots)))
        return false;

    for (unsigned i = 0; !load && i < mnemonic->vector; i++)
        store_value(lowering, &access, type, slots[i]);
    /* A destination may be the address register, so all parts are read before any is assigned. */
    Slot values[4];
    for (unsigned i = 0; load && i < mnemonic->vector; i++)
        values[i] = load_value(lowering, &access, type.size);
    for (unsigned i = 0; load && i < mnemonic->vector; i++)
        emit_move(lowering, slots[i],
                  emit_resize(lowering, values[i], type, slot_size(lowering, slots[i])));
    return true;
}

/* In global memory an f32 addition flushes subnormals, whatever the flags (PTX ISA, "atom"). */
bool lower_atomic(Lowering *lowering, const Mnemonic *mnemonic) {
    Cursor *cursor = &lowering->cursor;
    PtxType type = mnemonic->types[0];
    bool paired = mnemonic->paired[0];
    if (!g_regex_match_simple("^(_global)?_add(_noftz)?$", mnemonic->modifiers, 0, 0) ||
        mnemonic->vector > 1 || (type.kind != 'f' && type.size < 4))
        return refuse_mnemonic(lowering, mnemonic);
    unsigned size = paired ? 4 : type.size;
    Instruction load = {
        .action = DO_LOAD, .cost = COST_MEMORY, .size = MIN(size, 4), .alignment = size};
    Slot destination = SLOT_NONE;
    Slot term = SLOT_NONE;
    if ((*mnemonic->base == 'a' &&
         !(read_destination(lowering, &destination) && cursor_expect(cursor, ","))) ||
        !read_address(lowering, &load) || !read_next_source(lowering, type, &term))
        return false;
    Instruction store = load;
    store.action = DO_STORE;
    Slot old = load_value(lowering, &load, size);
    PtxType sum_type = type.kind == 'f' ? type : (PtxType){.kind = 'b', .size = size};
    Slot sum = emit_typed(lowering, type.kind == 'f' && type.size == 4 ? "add_ftz" : "add",
                          sum_type, old, term);
    if (paired)
        sum = emit_step(lowering, "join_b32", sum,
                        emit_typed(lowering, "add", type,
                                   emit_step(lowering, "high_b32", old, SLOT_NONE),
                                   emit_step(lowering, "high_b32", term, SLOT_NONE)));
    store_value(lowering, &store, (PtxType){.kind = 'b', .size = size}, sum);
    if (destination)
        emit_move(lowering, destination, old);
    return true;
}
