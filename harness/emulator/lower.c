#include "harness/emulator/lower.h"

#include <fenv.h>

/* A mnemonic, taken apart. */
typedef struct {
    const char *text;
    char base[16];
    char modifiers[48]; /* those not listed below, each after an underscore */
    PtxType types[2];
    int type_count;
    int rounding;
    bool rounds;
    char integral[4]; /* rni, rzi, rmi or rpi */
    bool ftz, sat;
    unsigned vector;
} Mnemonic;

static const struct {
    const char *name;
    int mode;
} roundings[] = {
    {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}};

static void read_modifier(Mnemonic *mnemonic, const char *word) {
    for (size_t i = 0; i < G_N_ELEMENTS(roundings); i++) {
        if (g_str_equal(word, roundings[i].name)) {
            mnemonic->rounding = roundings[i].mode;
            mnemonic->rounds = true;
            return;
        }
    }
    if (ptx_type(word).kind && mnemonic->type_count < 2) {
        mnemonic->types[mnemonic->type_count++] = ptx_type(word);
    } else if (g_strv_contains((const char *const[]){"rni", "rzi", "rmi", "rpi", NULL}, word)) {
        g_strlcpy(mnemonic->integral, word, sizeof mnemonic->integral);
    } else if (g_str_equal(word, "ftz")) {
        mnemonic->ftz = true;
    } else if (g_str_equal(word, "sat")) {
        mnemonic->sat = true;
    } else if (g_strv_contains((const char *const[]){"v2", "v4", NULL}, word)) {
        mnemonic->vector = (unsigned)(word[1] - '0');
    } else {
        g_strlcat(mnemonic->modifiers, "_", sizeof mnemonic->modifiers);
        g_strlcat(mnemonic->modifiers, word, sizeof mnemonic->modifiers);
    }
}

static Mnemonic read_mnemonic(const char *text) {
    Mnemonic mnemonic = {.text = text, .rounding = FE_TONEAREST, .vector = 1};
    g_auto(GStrv) words = g_strsplit(text, ".", 0);
    for (int i = 0; words[i]; i++) {
        if (i == 0)
            g_strlcpy(mnemonic.base, words[i], sizeof mnemonic.base);
        else
            read_modifier(&mnemonic, words[i]);
    }
    return mnemonic;
}

static bool unknown(const Lowering *lowering, const Mnemonic *mnemonic) {
    return fail(lowering->cursor.error, "the emulator does not know the PTX instruction '%s'",
                mnemonic->text);
}

static unsigned size_of(const Lowering *lowering, Slot slot) {
    return program_slot(lowering->program, slot)->size;
}

/* Only the last step of an instruction, which writes its destination, needs the guard. */
static void finish(Lowering *lowering, Instruction instruction) {
    instruction.guard = lowering->guard;
    g_array_append_val(lowering->program->instructions, instruction);
}

static void assign(Lowering *lowering, Slot destination, Slot value) {
    const char *opcode = size_of(lowering, destination) == 8 ? "mov_b64" : "mov_b32";
    finish(lowering, instruction_new(opcode, destination, value, SLOT_NONE, SLOT_NONE));
}

/* Emits an instruction into a new register. */
static Slot compute(Lowering *lowering, Instruction instruction) {
    instruction.result = program_register(lowering->program, instruction.opcode->result_size);
    g_array_append_val(lowering->program->instructions, instruction);
    return instruction.result;
}

static Slot step(Lowering *lowering, const char *opcode, Slot a, Slot b) {
    return compute(lowering, instruction_new(opcode, SLOT_NONE, a, b, SLOT_NONE));
}

/* A step such as rzi_f32 or extend_s16. */
static Slot typed_step(Lowering *lowering, const char *stem, PtxType type, Slot a, Slot b) {
    g_autofree char *name = ptx_type_name(type);
    g_autofree char *opcode = g_strconcat(stem, "_", name, NULL);
    return step(lowering, opcode, a, b);
}

/* The value that the low bits of a slot have in `type`, in a slot of 8 bytes if `size` is 8, and
 * else of 4. PTX lets a register be wider than the type of a load, store or conversion. */
static Slot resized(Lowering *lowering, Slot slot, PtxType type, unsigned size) {
    char kind = type.kind == 's' ? 's' : 'u';
    if (size_of(lowering, slot) == 8 && (type.size < 8 || size < 8))
        slot = step(lowering, "low_b64", slot, SLOT_NONE);
    if (type.size < 4)
        slot = typed_step(lowering, "extend", (PtxType){.kind = kind, .size = type.size}, slot,
                          SLOT_NONE);
    if (size == 8 && size_of(lowering, slot) < 8)
        slot = typed_step(lowering, "extend", (PtxType){.kind = kind, .size = 4}, slot, SLOT_NONE);
    return slot;
}

static bool read_source(Lowering *lowering, PtxType type, Slot *slot) {
    Cursor *cursor = &lowering->cursor;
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

static bool read_destination(Lowering *lowering, Slot *slot) {
    if (cursor_accept(&lowering->cursor, "_")) {
        *slot = program_register(lowering->program, 4);
        return true;
    }
    const char *name = cursor_peek(&lowering->cursor);
    return read_source(lowering, ptx_type("b32"), slot) &&
           ((*slot >= SLOT_FIRST_FREE && !program_slot(lowering->program, *slot)->constant) ||
            fail(lowering->cursor.error, "'%s' in the PTX cannot be written", name));
}

static bool read_next_source(Lowering *lowering, PtxType type, Slot *slot) {
    return cursor_expect(&lowering->cursor, ",") && read_source(lowering, type, slot);
}

/* One operand, or several in braces. A type without a kind asks for destinations. */
static bool read_group(Lowering *lowering, PtxType type, unsigned count, Slot *slots) {
    Cursor *cursor = &lowering->cursor;
    bool braces = cursor_accept(cursor, "{");
    for (unsigned i = 0; i < count; i++)
        if ((i > 0 && !cursor_expect(cursor, ",")) ||
            !(type.kind ? read_source(lowering, type, &slots[i])
                        : read_destination(lowering, &slots[i])))
            return false;
    return !braces || cursor_expect(cursor, "}");
}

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
    finish(lowering, *access);
    access->offset += access->size;
    access->alignment = access->size;
    access->cost = COST_FREE;
    return access->result;
}

static bool lower_access(Lowering *lowering, const Mnemonic *mnemonic) {
    Cursor *cursor = &lowering->cursor;
    PtxType type = mnemonic->types[0];
    if (!g_regex_match_simple("^(_(param|global|local|const|nc|volatile))*$", mnemonic->modifiers,
                              0, 0))
        return unknown(lowering, mnemonic);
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

    for (unsigned i = 0; !load && i < mnemonic->vector; i++) {
        access_part(lowering, &access, resized(lowering, slots[i], type, 4));
        if (type.size == 8)
            access_part(lowering, &access, step(lowering, "high_b64", slots[i], SLOT_NONE));
    }
    /* A destination may be the address register, so all parts are read before any is assigned. */
    Slot values[4];
    for (unsigned i = 0; load && i < mnemonic->vector; i++) {
        values[i] = access_part(lowering, &access, SLOT_NONE);
        if (type.size == 8)
            values[i] =
                step(lowering, "join_b64", values[i], access_part(lowering, &access, SLOT_NONE));
    }
    for (unsigned i = 0; load && i < mnemonic->vector; i++)
        assign(lowering, slots[i], resized(lowering, values[i], type, size_of(lowering, slots[i])));
    return true;
}

/* Also cvta, and the forms that split a register into {low, high} or join those. */
static bool lower_move(Lowering *lowering, const Mnemonic *mnemonic) {
    Cursor *cursor = &lowering->cursor;
    PtxType type = mnemonic->types[0];
    PtxType whole = {.kind = 'b', .size = MAX(type.size, 4)};
    bool splits = *cursor_peek(cursor) == '{';
    Slot destinations[2];
    Slot sources[2];
    if (!read_group(lowering, (PtxType){0}, splits ? 2 : 1, destinations) ||
        !cursor_expect(cursor, ","))
        return false;
    bool joins = *cursor_peek(cursor) == '{';
    if ((splits || joins) && type.size < 4)
        return unknown(lowering, mnemonic);
    if (!read_group(lowering, joins ? (PtxType){.kind = 'b', .size = type.size / 2} : type,
                    joins ? 2 : 1, sources))
        return false;
    Slot value = joins ? typed_step(lowering, "join", whole, sources[0], sources[1]) : sources[0];
    if (splits)
        assign(lowering, destinations[1], typed_step(lowering, "high", whole, value, SLOT_NONE));
    assign(lowering, destinations[0],
           splits ? typed_step(lowering, "low", whole, value, SLOT_NONE) : value);
    return true;
}

/* The opcode for a mnemonic and the given types: the .ftz form if there is one, else the plain one.
 * Integers under 32 bits use 32-bit opcodes, and opcodes for bits serve both signs. */
static char *opcode_type(PtxType type, bool as_bits) {
    if (as_bits)
        type = (PtxType){.kind = 'b', .size = type.size};
    type.size = type.kind == 'f' ? type.size : MAX(type.size, 4);
    return ptx_type_name(type);
}

static const Opcode *find_opcode(const Mnemonic *mnemonic) {
    PtxType type = mnemonic->types[0];
    bool as_bits = type.kind != 'f' || g_str_equal(mnemonic->base, "selp");
    const char *modifiers = mnemonic->modifiers;
    if (type.size < 4 && g_str_equal(modifiers, "_wide"))
        modifiers = "_lo";
    /* The 16-bit floats round only to nearest here, and do not flush. */
    bool half = type.size == 2 && type.kind == 'f';
    if ((type.size < 4 &&
         (g_str_equal(modifiers, "_hi") || (!half && mnemonic->types[1].kind == 'f'))) ||
        (half &&
         (mnemonic->rounding != FE_TONEAREST || mnemonic->sat || (mnemonic->ftz && !*modifiers))))
        return NULL;
    g_autofree char *second =
        mnemonic->type_count == 2 ? opcode_type(mnemonic->types[1], false) : NULL;
    for (int attempt = mnemonic->ftz ? 0 : 1; attempt < (as_bits ? 3 : 2); attempt++) {
        g_autofree char *first = opcode_type(type, attempt == 2);
        g_autofree char *name = g_strconcat(mnemonic->base, modifiers, attempt == 0 ? "_ftz_" : "_",
                                            first, second ? "_" : NULL, second, NULL);
        if (opcode_find(name))
            return opcode_find(name);
    }
    return NULL;
}

static Slot prepare_source(Lowering *lowering, const Mnemonic *mnemonic, const Opcode *opcode,
                           PtxType type, Slot source) {
    bool single = type.kind == 'f' && type.size == 4;
    if (mnemonic->ftz && single && !strstr(opcode->name, "_ftz"))
        source = step(lowering, "flush_f32", source, SLOT_NONE);
    if (*mnemonic->integral && type.kind == 'f')
        source = typed_step(lowering, mnemonic->integral, type, source, SLOT_NONE);
    if (type.kind != 'f' && (size_of(lowering, source) < 4 || mnemonic->type_count == 2))
        source = resized(lowering, source, type, type.size);
    return source;
}

/* Any instruction of the form `op d, a, b...` that has an opcode. */
static bool lower_plain(Lowering *lowering, const Mnemonic *mnemonic) {
    const Opcode *opcode = find_opcode(mnemonic);
    PtxType result_type = mnemonic->types[0];
    PtxType type = mnemonic->types[mnemonic->type_count - 1];
    if (!opcode || (*mnemonic->integral && type.size < 4) ||
        (mnemonic->sat && type.kind != 'f' && result_type.kind != 'f'))
        return unknown(lowering, mnemonic);
    Instruction instruction = instruction_new(opcode->name, SLOT_NONE, 0, 0, 0);
    instruction.rounding = mnemonic->rounding;
    instruction.fusible =
        type.kind == 'f' && !mnemonic->rounds &&
        g_strv_contains((const char *const[]){"mul", "add", "sub", NULL}, mnemonic->base);
    Slot destination;
    if (!read_destination(lowering, &destination))
        return false;
    for (int i = 0; i < opcode->arity; i++) {
        Slot source;
        if (!read_next_source(
                lowering, (PtxType){.kind = type.kind, .size = opcode->source_sizes[i]}, &source))
            return false;
        instruction.sources[i] = prepare_source(lowering, mnemonic, opcode, type, source);
    }
    Slot value = compute(lowering, instruction);
    if (mnemonic->sat && result_type.kind == 'f')
        value = typed_step(lowering, "sat", result_type, value, SLOT_NONE);
    if (mnemonic->type_count == 2)
        value = resized(lowering, value, result_type, size_of(lowering, destination));
    assign(lowering, destination, value);
    return true;
}

static bool lower_conversion(Lowering *lowering, const Mnemonic *mnemonic) {
    PtxType to = mnemonic->types[0];
    PtxType from = mnemonic->types[1];
    if (mnemonic->type_count == 2 && (to.kind == 'f' || from.kind == 'f'))
        return lower_plain(lowering, mnemonic);
    if (mnemonic->type_count != 2 || mnemonic->sat || *mnemonic->modifiers)
        return unknown(lowering, mnemonic);
    Slot destination;
    Slot source;
    if (!read_destination(lowering, &destination) || !read_next_source(lowering, from, &source))
        return false;
    Slot value = resized(lowering, source, from, to.size);
    assign(lowering, destination, resized(lowering, value, to, size_of(lowering, destination)));
    return true;
}

static Slot division_step(Lowering *lowering, const char *opcode, Slot a, Slot divisor) {
    Instruction instruction = instruction_new(opcode, SLOT_NONE, a, SLOT_NONE, SLOT_NONE);
    instruction.sources[1] = instruction.opcode->arity == 2 ? divisor : SLOT_NONE;
    instruction.divisor = divisor;
    return compute(lowering, instruction);
}

static bool lower_division(Lowering *lowering, const Mnemonic *mnemonic) {
    PtxType type = mnemonic->types[0];
    g_autofree char *scale =
        g_strdup_printf("scale%s%s_f32", mnemonic->modifiers, mnemonic->ftz ? "_ftz" : "");
    if (type.kind != 'f' || type.size != 4 || !opcode_find(scale))
        return lower_plain(lowering, mnemonic);
    Slot destination;
    Slot a;
    Slot b;
    if (!read_destination(lowering, &destination) || !read_next_source(lowering, type, &a) ||
        !read_next_source(lowering, type, &b))
        return false;
    Slot numerator = division_step(lowering, scale, a, b);
    Slot reciprocal =
        division_step(lowering, "rcp_approx_ftz_f32", division_step(lowering, scale, b, b), b);
    Instruction product = instruction_new(mnemonic->ftz ? "mul_ftz_f32" : "mul_f32", SLOT_NONE,
                                          numerator, reciprocal, SLOT_NONE);
    product.fusible = true;
    assign(lowering, destination, compute(lowering, product));
    return true;
}

/* add.cc, addc, sub.cc, subc, mad.cc and madc on 32 bits, done in 64 so that the carry shows. */
static bool lower_carrying(Lowering *lowering, const Mnemonic *mnemonic) {
    PtxType type = mnemonic->types[0];
    bool multiplies = g_str_has_prefix(mnemonic->base, "mad");
    Slot destination;
    Slot a;
    Slot b;
    if (type.size != 4 || type.kind == 'f' ||
        !(multiplies || g_str_has_prefix(mnemonic->base, "add") ||
          g_str_has_prefix(mnemonic->base, "sub")))
        return unknown(lowering, mnemonic);
    if (!read_destination(lowering, &destination) || !read_next_source(lowering, type, &a) ||
        !read_next_source(lowering, type, &b))
        return false;
    if (multiplies) {
        a = strstr(mnemonic->modifiers, "_hi") ? typed_step(lowering, "mul_hi", type, a, b)
                                               : step(lowering, "mul_lo_b32", a, b);
        if (!read_next_source(lowering, type, &b))
            return false;
    }
    lowering->carry = lowering->carry ? lowering->carry : program_register(lowering->program, 4);
    Slot carry = g_str_has_suffix(mnemonic->base, "c") ? lowering->carry
                                                       : program_constant(lowering->program, 4, 0);
    Slot wide =
        compute(lowering, instruction_new(*mnemonic->base == 's' ? "borrowing_b32" : "carrying_b32",
                                          SLOT_NONE, a, b, carry));
    if (strstr(mnemonic->modifiers, "_cc"))
        assign(lowering, lowering->carry, step(lowering, "high_b64", wide, SLOT_NONE));
    assign(lowering, destination, step(lowering, "low_b64", wide, SLOT_NONE));
    return true;
}

bool lower_instruction(Lowering *lowering) {
    static const struct {
        const char *base;
        bool (*lower)(Lowering *, const Mnemonic *);
    } special[] = {{"ld", lower_access},     {"st", lower_access},      {"mov", lower_move},
                   {"cvta", lower_move},     {"cvt", lower_conversion}, {"div", lower_division},
                   {"addc", lower_carrying}, {"subc", lower_carrying},  {"madc", lower_carrying}};
    Mnemonic mnemonic = read_mnemonic(cursor_next(&lowering->cursor));
    if (mnemonic.type_count == 0)
        return unknown(lowering, &mnemonic);
    for (size_t i = 0; i < G_N_ELEMENTS(special); i++)
        if (g_str_equal(mnemonic.base, special[i].base))
            return special[i].lower(lowering, &mnemonic);
    return (strstr(mnemonic.modifiers, "_cc") ? lower_carrying : lower_plain)(lowering, &mnemonic);
}
