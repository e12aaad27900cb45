#include "harness/emulator/emit.h"

static bool read_address(Lowering *lowering, Instruction *access) {
    PtxCursor *cursor = &lowering->cursor;
    return cursor_expect(cursor, "[") &&
           read_source(lowering, ptx_type("u64"), &access->sources[0]) &&
           (!cursor_accept(cursor, "+") ||
            cursor_number(cursor, ptx_type("s64"), &access->offset)) &&
           cursor_expect(cursor, "]");
}

/* The last operand of an access with .L2::cache_hint. */
static bool skip_cache_policy(Lowering *lowering, const Mnemonic *mnemonic) {
    Slot policy;
    return !strstr(mnemonic->text, "::cache_hint") || !cursor_accept(&lowering->cursor, ",") ||
           read_source(lowering, ptx_type("b64"), &policy);
}

/* The cells in which races are looked for must tell the narrowest shared writes apart. */
static void narrow_cells(Program *program, unsigned size) {
    program->cell_shift = MIN(program->cell_shift, g_bit_nth_lsf(size, -1));
}

/* Emits the next part of an access, and gives what it read. */
static Slot access_part(Lowering *lowering, Instruction *access, Slot stored) {
    access->sources[1] = stored;
    if (access->action != DO_STORE)
        access->result = program_register(lowering->program, MAX(access->size, 4));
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
    PtxCursor *cursor = &lowering->cursor;
    PtxType type = mnemonic->types[0];
    if (mnemonic->paired[0] ||
        !g_regex_match_simple("^(_(param|global|local|const))*$", mnemonic->modifiers, 0, 0))
        return refuse_mnemonic(lowering, mnemonic);
    bool load = *mnemonic->base == 'l';
    Instruction access = {.action = load ? DO_LOAD : DO_STORE,
                          .cost = strstr(mnemonic->modifiers, "param") ? COST_FREE : COST_MEMORY,
                          .size = MIN(type.size, 4),
                          .alignment = type.size * mnemonic->vector};
    if (!load && !strstr(mnemonic->modifiers, "param") && !strstr(mnemonic->modifiers, "local"))
        narrow_cells(lowering->program, access.size);
    Slot slots[4];
    if (!(load ? read_group(lowering, (PtxType){0}, mnemonic->vector, slots) &&
                     cursor_expect(cursor, ",") && read_address(lowering, &access)
               : read_address(lowering, &access) && cursor_expect(cursor, ",") &&
                     read_group(lowering, type, mnemonic->vector, slots)) ||
        !skip_cache_policy(lowering, mnemonic))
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

static Addition addition_of(PtxType type) {
    if (type.kind != 'f')
        return ADD_INTEGER;
    if (type.size == 2)
        return type.brain ? ADD_BF16 : ADD_F16;
    return type.size == 4 ? ADD_F32 : ADD_F64;
}

/* Each half of a pair is an atomic addition of its own (PTX ISA, "atom"). */
bool lower_atomic(Lowering *lowering, const Mnemonic *mnemonic) {
    PtxCursor *cursor = &lowering->cursor;
    PtxType type = mnemonic->types[0];
    bool paired = mnemonic->paired[0];
    if (!g_regex_match_simple("^(_global)?_add(_noftz)?$", mnemonic->modifiers, 0, 0) ||
        mnemonic->vector > 1 || (type.kind != 'f' && type.size < 4))
        return refuse_mnemonic(lowering, mnemonic);
    Instruction access = {.action = DO_ATOMIC,
                          .cost = COST_MEMORY,
                          .size = type.size,
                          .alignment = paired ? 4 : type.size,
                          .addition = addition_of(type)};
    narrow_cells(lowering->program, access.size);
    Slot destination = SLOT_NONE;
    Slot term = SLOT_NONE;
    if ((*mnemonic->base == 'a' &&
         !(read_destination(lowering, &destination) && cursor_expect(cursor, ","))) ||
        !read_address(lowering, &access) ||
        !read_next_source(lowering, paired ? ptx_type("b32") : type, &term) ||
        !skip_cache_policy(lowering, mnemonic))
        return false;
    Slot old = access_part(lowering, &access, emit_resize(lowering, term, type, type.size));
    if (paired)
        old = emit_step(
            lowering, "join_b32", old,
            access_part(lowering, &access, emit_step(lowering, "high_b32", term, SLOT_NONE)));
    if (destination)
        emit_move(lowering, destination, old);
    return true;
}
