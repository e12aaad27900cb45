#include "harness/emulator/emit.h"

#include <fenv.h>

static bool is_half(PtxType type) {
    return type.kind == 'f' && type.size == 2;
}

static bool converts(const Mnemonic *mnemonic) {
    return g_str_equal(mnemonic->base, "cvt");
}

/* The type that the opcode reads. A conversion first widens a 16-bit float, which is exact. */
static PtxType source_type(const Mnemonic *mnemonic) {
    PtxType type = mnemonic->types[mnemonic->type_count - 1];
    return converts(mnemonic) && is_half(type) ? ptx_type("f32") : type;
}

/* Integers under 32 bits use 32-bit opcodes, and opcodes for bits serve both signs. */
static char *opcode_type(PtxType type, bool as_bits) {
    if (as_bits)
        type = (PtxType){.kind = 'b', .size = type.size};
    type.size = type.kind == 'f' ? type.size : MAX(type.size, 4);
    return ptx_type_name(type);
}

/* The 16-bit floats round in software, so their opcodes name any mode other than nearest. */
static const char *modifiers_of(const Mnemonic *mnemonic) {
    PtxType type = mnemonic->types[0];
    if (is_half(type) && mnemonic->rounding != FE_TONEAREST)
        return *mnemonic->modifiers                ? "?"
               : mnemonic->rounding == FE_UPWARD   ? "_rp"
               : mnemonic->rounding == FE_DOWNWARD ? "_rm"
                                                   : "_rz";
    if (type.size < 4 && g_str_equal(mnemonic->modifiers, "_hi"))
        return "?";
    return type.size < 4 && g_str_equal(mnemonic->modifiers, "_wide") ? "_lo" : mnemonic->modifiers;
}

/* The .ftz form if there is one, else the plain one. */
static const Opcode *find_opcode(const Mnemonic *mnemonic) {
    PtxType type = mnemonic->types[0];
    bool as_bits = type.kind != 'f' || g_str_equal(mnemonic->base, "selp");
    g_autofree char *second =
        mnemonic->type_count == 2 ? opcode_type(source_type(mnemonic), false) : NULL;
    for (int attempt = mnemonic->ftz ? 0 : 1; attempt < (as_bits ? 3 : 2); attempt++) {
        g_autofree char *first = opcode_type(type, attempt == 2);
        g_autofree char *name =
            g_strconcat(mnemonic->base, modifiers_of(mnemonic), attempt == 0 ? "_ftz_" : "_", first,
                        second ? "_" : NULL, second, NULL);
        const Opcode *opcode = opcode_find(name);
        if (opcode)
            return attempt > 0 && mnemonic->ftz && is_half(type) && !converts(mnemonic) ? NULL
                                                                                        : opcode;
    }
    return NULL;
}

static Slot prepare_source(Lowering *lowering, const Mnemonic *mnemonic, const Opcode *opcode,
                           Slot source) {
    PtxType written = mnemonic->types[mnemonic->type_count - 1];
    PtxType type = source_type(mnemonic);
    if (type.size != written.size)
        source = emit_typed(lowering, "cvt_f32", written, source, SLOT_NONE);
    if (mnemonic->ftz && type.kind == 'f' && type.size == 4 && !strstr(opcode->name, "_ftz"))
        source = emit_step(lowering, "flush_f32", source, SLOT_NONE);
    if (*mnemonic->integral && type.kind == 'f' && type.size >= 4)
        source = emit_typed(lowering, mnemonic->integral, type, source, SLOT_NONE);
    if (type.kind != 'f' && (slot_size(lowering, source) < 4 || mnemonic->type_count == 2))
        source = emit_resize(lowering, source, type, type.size);
    return source;
}

/* A float saturates on its way into a narrow integer. */
static Slot clamp(Lowering *lowering, Slot value, PtxType type) {
    PtxType wide = {.kind = type.kind, .size = 4};
    uint32_t highest = (1U << (8 * type.size - (type.kind == 's'))) - 1;
    value =
        emit_typed(lowering, "min", wide, value, program_constant(lowering->program, 4, highest));
    return type.kind == 's' ? emit_typed(lowering, "max", wide, value,
                                         program_constant(lowering->program, 4, ~highest))
                            : value;
}

static Slot apply(Lowering *lowering, const Mnemonic *mnemonic, const Opcode *opcode,
                  const Slot *sources) {
    PtxType result = mnemonic->types[0];
    bool from_float = source_type(mnemonic).kind == 'f';
    Instruction instruction = instruction_new(opcode->name, SLOT_NONE, 0, 0, 0);
    instruction.rounding = is_half(result) ? FE_TONEAREST : mnemonic->rounding;
    instruction.fusible =
        from_float && !mnemonic->rounds &&
        g_strv_contains((const char *const[]){"mul", "add", "sub", NULL}, mnemonic->base);
    for (int i = 0; i < opcode->arity; i++)
        instruction.sources[i] = prepare_source(lowering, mnemonic, opcode, sources[i]);
    Slot value = emit_value(lowering, instruction);
    if (result.kind == 'f' && (mnemonic->sat || mnemonic->relu))
        value = emit_typed(lowering, mnemonic->sat ? "sat" : "relu", result, value, SLOT_NONE);
    if (converts(mnemonic) && from_float && result.size < 4 &&
        (result.kind == 's' || result.kind == 'u'))
        value = clamp(lowering, value, result);
    return value;
}

/* Each half is an instruction of its own, at the cost of one. A conversion into a pair has the
 * sources of the high half and of the low one. A comparison may have two destinations. */
static void apply_to_pair(Lowering *lowering, const Mnemonic *mnemonic, const Opcode *opcode,
                          const Slot *sources, const Slot *destinations) {
    Slot halves[2];
    for (int high = 0; high < 2; high++) {
        Slot parts[MAX_SOURCES] = {sources[!high]};
        for (int i = 0; !converts(mnemonic) && i < opcode->arity; i++)
            parts[i] = emit_step(lowering, high ? "high_b32" : "low_b32", sources[i], SLOT_NONE);
        unsigned first = lowering->program->instructions->len;
        halves[high] = apply(lowering, mnemonic, opcode, parts);
        for (unsigned i = first; high && i < lowering->program->instructions->len; i++)
            program_instruction(lowering->program, i)->cost = COST_FREE;
    }
    if (destinations[1])
        emit_move(lowering, destinations[1], halves[1]);
    emit_move(lowering, destinations[0],
              g_str_equal(mnemonic->base, "setp")
                  ? halves[0]
                  : emit_step(lowering, "join_b32", halves[0], halves[1]));
}

bool lower_plain(Lowering *lowering, const Mnemonic *mnemonic) {
    const Opcode *opcode = find_opcode(mnemonic);
    PtxType result = mnemonic->types[0];
    PtxType type = source_type(mnemonic);
    bool paired = mnemonic->paired[0] || mnemonic->paired[1];
    if (!opcode || (mnemonic->relu && !is_half(result)) ||
        (converts(mnemonic) && mnemonic->paired[1]) ||
        (mnemonic->sat && type.kind != 'f' && result.kind != 'f'))
        return refuse_mnemonic(lowering, mnemonic);
    Slot destinations[2] = {SLOT_NONE};
    if (!read_destination(lowering, &destinations[0]) ||
        (paired && cursor_accept(&lowering->cursor, "|") &&
         !read_destination(lowering, &destinations[1])))
        return false;
    Slot sources[MAX_SOURCES] = {SLOT_NONE};
    for (int i = 0; i < (paired && converts(mnemonic) ? 2 : opcode->arity); i++)
        if (!read_next_source(lowering,
                              (PtxType){.kind = type.kind, .size = opcode->source_sizes[i]},
                              &sources[i]))
            return false;
    if (paired) {
        apply_to_pair(lowering, mnemonic, opcode, sources, destinations);
        return true;
    }
    Slot value = apply(lowering, mnemonic, opcode, sources);
    if (mnemonic->type_count == 2)
        value = emit_resize(lowering, value, result, slot_size(lowering, destinations[0]));
    emit_move(lowering, destinations[0], value);
    return true;
}
