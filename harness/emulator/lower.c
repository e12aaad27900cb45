#include "harness/emulator/lower.h"

/* Also cvta, and the forms that split a register into {low, high} or join those. */
static bool lower_move(Lowering *lowering, const Mnemonic *mnemonic) {
    PtxCursor *cursor = &lowering->cursor;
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
        return refuse_mnemonic(lowering, mnemonic);
    if (!read_group(lowering, joins ? (PtxType){.kind = 'b', .size = type.size / 2} : type,
                    joins ? 2 : 1, sources))
        return false;
    Slot value = joins ? emit_typed(lowering, "join", whole, sources[0], sources[1]) : sources[0];
    if (splits)
        emit_move(lowering, destinations[1], emit_typed(lowering, "high", whole, value, SLOT_NONE));
    emit_move(lowering, destinations[0],
              splits ? emit_typed(lowering, "low", whole, value, SLOT_NONE) : value);
    return true;
}

static bool lower_conversion(Lowering *lowering, const Mnemonic *mnemonic) {
    PtxType to = mnemonic->types[0];
    PtxType from = mnemonic->types[1];
    if (mnemonic->type_count == 2 && (to.kind == 'f' || from.kind == 'f'))
        return lower_plain(lowering, mnemonic);
    if (mnemonic->type_count != 2 || mnemonic->sat || *mnemonic->modifiers)
        return refuse_mnemonic(lowering, mnemonic);
    Slot destination;
    Slot source;
    if (!read_destination(lowering, &destination) || !read_next_source(lowering, from, &source))
        return false;
    Slot value = emit_resize(lowering, source, from, to.size);
    emit_move(lowering, destination,
              emit_resize(lowering, value, to, slot_size(lowering, destination)));
    return true;
}

static Slot division_step(Lowering *lowering, const char *opcode, Slot a, Slot divisor) {
    Instruction instruction = instruction_new(opcode, SLOT_NONE, a, SLOT_NONE, SLOT_NONE);
    instruction.sources[1] = instruction.opcode->arity == 2 ? divisor : SLOT_NONE;
    instruction.divisor = divisor;
    return emit_value(lowering, instruction);
}

/* rcp.approx without .ftz is div.full of 1, down to the product that can fuse. */
static bool lower_division(Lowering *lowering, const Mnemonic *mnemonic) {
    PtxType type = mnemonic->types[0];
    bool approximate = g_str_equal(mnemonic->modifiers, "_approx");
    bool inverts = g_str_equal(mnemonic->base, "rcp");
    g_autofree char *scale =
        approximate && mnemonic->ftz
            ? g_strdup("mov_b32")
            : g_strdup_printf("scale%s%s_f32", inverts ? "_full" : mnemonic->modifiers,
                              mnemonic->ftz ? "_ftz" : "");
    if (type.kind != 'f' || type.size != 4 || !opcode_find(scale) ||
        (inverts && (mnemonic->ftz || !approximate)))
        return lower_plain(lowering, mnemonic);
    Slot destination;
    Slot a = program_constant(lowering->program, 4, float_bits(1));
    Slot b;
    if (!read_destination(lowering, &destination) ||
        !(inverts || read_next_source(lowering, type, &a)) || !read_next_source(lowering, type, &b))
        return false;
    Slot numerator = division_step(lowering, scale, a, b);
    Slot reciprocal =
        division_step(lowering, "rcp_approx_ftz_f32", division_step(lowering, scale, b, b), b);
    Instruction product = instruction_new(mnemonic->ftz ? "mul_ftz_f32" : "mul_f32", SLOT_NONE,
                                          numerator, reciprocal, SLOT_NONE);
    product.fusible = true;
    emit_move(lowering, destination, emit_value(lowering, product));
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
        return refuse_mnemonic(lowering, mnemonic);
    if (!read_destination(lowering, &destination) || !read_next_source(lowering, type, &a) ||
        !read_next_source(lowering, type, &b))
        return false;
    if (multiplies) {
        a = strstr(mnemonic->modifiers, "_hi") ? emit_typed(lowering, "mul_hi", type, a, b)
                                               : emit_step(lowering, "mul_lo_b32", a, b);
        if (!read_next_source(lowering, type, &b))
            return false;
    }
    lowering->carry = lowering->carry ? lowering->carry : program_register(lowering->program, 4);
    Slot carry = g_str_has_suffix(mnemonic->base, "c") ? lowering->carry
                                                       : program_constant(lowering->program, 4, 0);
    Slot wide = emit_value(
        lowering, instruction_new(*mnemonic->base == 's' ? "borrowing_b32" : "carrying_b32",
                                  SLOT_NONE, a, b, carry));
    if (strstr(mnemonic->modifiers, "_cc"))
        emit_move(lowering, lowering->carry, emit_step(lowering, "high_b64", wide, SLOT_NONE));
    emit_move(lowering, destination, emit_step(lowering, "low_b64", wide, SLOT_NONE));
    return true;
}

/* Hints, pauses, and orderings among threads or grids. Where the order of threads does matter,
 * races.c finds that. `bar.red` and `discard` are not here, since they change values. */
static bool changes_no_value(const Mnemonic *mnemonic) {
    return g_regex_match_simple(
        "^(griddepcontrol|prefetchu?|applypriority|createpolicy|fence|membar|nanosleep|pmevent|"
        "setmaxnreg|bar(rier)?(\\.(cta|warp|cluster))?\\.(sync|arrive|wait)|"
        "cp\\.async(\\.bulk)?\\.(prefetch|commit_group|wait_group|wait_all))(\\.|$)",
        mnemonic->text, G_REGEX_RAW, 0);
}

/* ptxas 13.0 fuses across hints to caches, nanosleep and griddepcontrol.wait, but not across most
 * fences, pmevent or griddepcontrol.launch_dependents. A cache policy is opaque, so any value will
 * do for one. */
static bool lower_to_nothing(Lowering *lowering, const Mnemonic *mnemonic) {
    PtxCursor *cursor = &lowering->cursor;
    if (!g_regex_match_simple("prefetch|priority|policy|nanosleep|griddepcontrol.wait",
                              mnemonic->text, G_REGEX_RAW, 0))
        emit(lowering,
             (Instruction){.action = DO_NOTHING, .cost = COST_FREE, .may_end_block = true});
    if (g_str_equal(mnemonic->base, "createpolicy")) {
        Slot policy;
        if (!read_destination(lowering, &policy))
            return false;
        emit_move(lowering, policy, program_constant(lowering->program, 8, 0));
    }
    while (!cursor_at_end(cursor) && *cursor_peek(cursor) != ';')
        cursor_next(cursor);
    return true;
}

/* NVRTC passes inline PTX on unchecked, unless it makes machine code too (PTX ISA, "Target ISA
 * notes" of tanh and ex2). */
static int first_arch(const Mnemonic *mnemonic) {
    PtxType type = mnemonic->types[0];
    if (!g_str_equal(mnemonic->base, "tanh") &&
        !(g_str_equal(mnemonic->base, "ex2") && type.size == 2))
        return 0;
    return type.brain ? 90 : 75;
}

static bool lower_by_mnemonic(Lowering *lowering) {
    static const struct {
        const char *base;
        bool (*lower)(Lowering *, const Mnemonic *);
    } special[] = {{"ld", lower_access},     {"st", lower_access},      {"mov", lower_move},
                   {"cvta", lower_move},     {"cvt", lower_conversion}, {"div", lower_division},
                   {"rcp", lower_division},  {"addc", lower_carrying},  {"subc", lower_carrying},
                   {"madc", lower_carrying}, {"atom", lower_atomic},    {"red", lower_atomic},
                   {"ldu", lower_access}};
    Mnemonic mnemonic = mnemonic_read(cursor_next(&lowering->cursor));
    if (lowering->program->arch < first_arch(&mnemonic))
        return fail(lowering->cursor.error, "sm_%d has no instruction '%s', which needs sm_%d",
                    lowering->program->arch, mnemonic.text, first_arch(&mnemonic));
    if (changes_no_value(&mnemonic))
        return lower_to_nothing(lowering, &mnemonic);
    if (mnemonic.type_count == 0)
        return refuse_mnemonic(lowering, &mnemonic);
    for (size_t i = 0; i < G_N_ELEMENTS(special); i++)
        if (g_str_equal(mnemonic.base, special[i].base))
            return special[i].lower(lowering, &mnemonic);
    return (strstr(mnemonic.modifiers, "_cc") ? lower_carrying : lower_plain)(lowering, &mnemonic);
}

bool lower_instruction(Lowering *lowering) {
    unsigned line = cursor_line(&lowering->cursor);
    unsigned first = lowering->program->instructions->len;
    if (!lower_by_mnemonic(lowering)) {
        g_prefix_error(lowering->cursor.error, "line %u: ", line);
        return false;
    }
    for (unsigned i = first; i < lowering->program->instructions->len; i++)
        program_instruction(lowering->program, i)->line = line;
    return true;
}
