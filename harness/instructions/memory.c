#include "harness/instructions/memory.h"

/* `window` is 0 for an instruction that takes global or generic addresses. */
typedef struct {
    uint64_t window;
    unsigned width; /* in bytes */
    bool extends_sign;
} MemoryForm;

static void take_width(Lowering *lowering, MemoryForm *form) {
    static const unsigned widths[] = {1, 1, 2, 2, 4, 8, 16, 32};
    int index = take_one_of(lowering, "S8 U8 S16 U16 32 64 128 256", 4);
    form->width = widths[index];
    form->extends_sign = index == 0 || index == 2;
}

/* Scopes, orderings and the policies of caches change nothing where one thread runs at a time. */
static void take_hints(Lowering *lowering) {
    const char *hints = "CONSTANT STRONG WEAK PRIVATE MMIO CTA SM GPU SYS U EF EL EU EN LU NA "
                        "EFL2 ELL2 ENL2 LTC64B LTC128B LTC256B";
    while (take_one_of(lowering, hints, INT_MAX) != INT_MAX) {
    }
}

static MemoryForm take_form(Lowering *lowering) {
    MemoryForm form = {0};
    const char *opcode = lowering->instruction.opcode;
    if (g_str_has_suffix(opcode, "S"))
        form.window = SHARED_WINDOW;
    else if (g_str_has_suffix(opcode, "L"))
        form.window = LOCAL_WINDOW;
    else if (!take(lowering, "E"))
        refuse(lowering, "32-bit global addresses");
    take_hints(lowering);
    take_width(lowering, &form);
    return form;
}

static SassOperand *next_address(Lowering *lowering) {
    SassOperand *operand = next_operand(lowering);
    if (operand->kind != OPERAND_ADDRESS)
        refuse(lowering, "the address %s", operand->text);
    return operand;
}

static MicroValue read_register_pair(Lowering *lowering, Register reg) {
    return read_pair(lowering, &(SassOperand){OPERAND_REGISTER, .reg = reg});
}

/* Without its offset. */
static MicroValue wide_address(Lowering *lowering, SassOperand *operand) {
    MicroValue base = NO_VALUE;
    if (take_suffix(operand, "U32")) {
        base = emit(lowering, "extend_u32", read_register(lowering, operand->reg));
    } else {
        take_suffix(operand, "64");
        base = read_register_pair(lowering, operand->reg);
    }
    return emit(lowering, "add_b64", base, read_register_pair(lowering, operand->uniform));
}

static MicroValue narrow_address(Lowering *lowering, SassOperand *operand) {
    MicroValue base = read_register(lowering, operand->reg);
    for (uint32_t shift = 2; shift <= 4; shift++)
        if (take_suffix(operand, named("X%u", 1U << shift).text))
            base = emit(lowering, "shl_b32", base, constant32(lowering, shift));
    return emit(lowering, "add_b32", base, read_register(lowering, operand->uniform));
}

static Micro location(Lowering *lowering, MemoryForm form, AccessKind kind) {
    SassOperand *operand = next_address(lowering);
    Micro micro = {MICRO_LOCATE, .width = form.width, .mode = kind};
    if (form.window) {
        micro.sources[0] = narrow_address(lowering, operand);
        micro.number = form.window | (uint32_t)operand->integer;
    } else {
        micro.sources[0] = wide_address(lowering, operand);
        micro.number = (uint64_t)operand->integer;
    }
    return micro;
}

static MicroValue extended(Lowering *lowering, MemoryForm form, MicroValue value) {
    if (!form.extends_sign)
        return value;
    return emit(lowering, named("extend_s%u", 8 * form.width).text, value);
}

/* A double in global memory moves whole. All else moves by words, of which some may be unused. */
static bool moves_whole(MemoryForm form) {
    return !form.window && form.width == 8;
}

/* An access of 256 bits has a group of registers for each half; a load names the high half's first.
 * A last operand may pick some of the words, which then have consecutive registers. */
static void lower_eight_words(Lowering *lowering, MemoryForm form, AccessKind kind) {
    const SassOperand *groups[2];
    if (kind == ACCESS_STORE)
        emit_micro(lowering, location(lowering, form, kind));
    for (unsigned i = 0; i < 2; i++)
        groups[kind == ACCESS_LOAD ? 1 - i : i] = next_operand(lowering);
    if (kind == ACCESS_LOAD)
        emit_micro(lowering, location(lowering, form, kind));
    const SassOperand *mask = next_operand_if(lowering, OPERAND_INTEGER);
    unsigned used[2] = {};
    for (unsigned offset = 0; offset < form.width; offset += 4) {
        if (mask && !(mask->integer >> offset / 4 & 1))
            continue;
        unsigned half = offset / 16;
        Micro access = {MICRO_LOAD, .number = offset, .width = 4};
        if (kind == ACCESS_LOAD) {
            access.size = 4;
            write_word_at(lowering, groups[half], used[half]++, emit_micro(lowering, access));
        } else {
            access.kind = MICRO_STORE;
            access.sources[0] = read_word_at(lowering, groups[half], used[half]++);
            emit_micro(lowering, access);
        }
    }
}

static void lower_load(Lowering *lowering) {
    MemoryForm form = take_form(lowering);
    if (form.width == 32) {
        lower_eight_words(lowering, form, ACCESS_LOAD);
        return;
    }
    const SassOperand *result = next_operand(lowering);
    emit_micro(lowering, location(lowering, form, ACCESS_LOAD));
    if (moves_whole(form)) {
        write_pair(lowering, result, emit_micro(lowering, (Micro){MICRO_LOAD, 8, .width = 8}));
        return;
    }
    for (unsigned offset = 0; offset < form.width; offset += 4) {
        Micro load = {MICRO_LOAD, 4, .number = offset, .width = MIN(form.width, 4)};
        write_word_at(lowering, result, offset / 4,
                      extended(lowering, form, emit_micro(lowering, load)));
    }
}

static void lower_store(Lowering *lowering) {
    MemoryForm form = take_form(lowering);
    if (form.width == 32) {
        lower_eight_words(lowering, form, ACCESS_STORE);
        return;
    }
    emit_micro(lowering, location(lowering, form, ACCESS_STORE));
    const SassOperand *source = next_operand(lowering);
    if (moves_whole(form)) {
        MicroValue pair = read_pair(lowering, source);
        emit_micro(lowering, (Micro){MICRO_STORE, .sources = {pair}, .width = 8});
        return;
    }
    for (unsigned offset = 0; offset < form.width; offset += 4) {
        MicroValue word = read_word_at(lowering, source, offset / 4);
        emit_micro(lowering, (Micro){MICRO_STORE, .sources = {word}, .number = offset,
                                     .width = MIN(form.width, 4)});
    }
}

static void lower_load_constant(Lowering *lowering) {
    MemoryForm form = {0};
    take_width(lowering, &form);
    const SassOperand *result = next_operand(lowering);
    const SassOperand *source = next_operand(lowering);
    if (source->kind != OPERAND_CONSTANT)
        refuse(lowering, "the constant %s", source->text);
    if (source->reg == REGISTER_RZ && source->uniform == REGISTER_URZ)
        lowering->meaning->cost = COST_FREE;
    for (unsigned offset = 0; offset < form.width; offset += 4) {
        MicroValue word = read_constant(lowering, source, offset, MIN(form.width, 4));
        write_word_at(lowering, result, offset / 4, extended(lowering, form, word));
    }
}

/* An atomic operation on each of the elements that fill the form's width. */
typedef struct {
    MemoryForm form;
    Combine combine;
    unsigned element;   /* in bytes */
    bool tells_success; /* CAST gives whether it swapped, and not the old value */
} AtomicForm;

static void take_float_addition(Lowering *lowering, AtomicForm *atomic) {
    static const struct {
        const char *name;
        Combine combine;
        unsigned element, width;
    } types[] = {{"F32", COMBINE_ADD_F32, 4, 4},     {"F32x2", COMBINE_ADD_F32, 4, 8},
                 {"F32x4", COMBINE_ADD_F32, 4, 16},  {"F64", COMBINE_ADD_F64, 8, 8},
                 {"F16x2", COMBINE_ADD_F16, 2, 4},   {"F16x4", COMBINE_ADD_F16, 2, 8},
                 {"F16x8", COMBINE_ADD_F16, 2, 16},  {"BF16x2", COMBINE_ADD_BF16, 2, 4},
                 {"BF16x4", COMBINE_ADD_BF16, 2, 8}, {"BF16x8", COMBINE_ADD_BF16, 2, 16}};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (!take(lowering, types[i].name))
            continue;
        atomic->combine = types[i].combine;
        atomic->element = types[i].element;
        atomic->form.width = types[i].width;
        take_one_of(lowering, "RN", -1);
        if (atomic->combine == COMBINE_ADD_F32)
            take_one_of(lowering, "FTZ", -1);
    }
}

static AtomicForm take_atomic(Lowering *lowering) {
    enum { CAST = 10 };
    static const Combine combines[] = {COMBINE_ADD,
                                       COMBINE_MIN_UNSIGNED,
                                       COMBINE_MAX_UNSIGNED,
                                       COMBINE_AND,
                                       COMBINE_OR,
                                       COMBINE_XOR,
                                       COMBINE_INCREMENT,
                                       COMBINE_DECREMENT,
                                       COMBINE_EXCHANGE,
                                       COMBINE_COMPARE_AND_SWAP,
                                       [CAST] = COMBINE_COMPARE_AND_SWAP};
    AtomicForm atomic = {.form = take_form(lowering)};
    int index = take_one_of(lowering, "ADD MIN MAX AND OR XOR INC DEC EXCH CAS CAST", -1);
    atomic.combine = combines[index];
    atomic.tells_success = index == CAST;
    if (atomic.tells_success)
        take(lowering, "SPIN");
    int sign = take_one_of(lowering, "S32 S64", INT_MAX);
    if (sign == 1)
        atomic.form.width = 8;
    if (sign != INT_MAX && atomic.combine == COMBINE_MIN_UNSIGNED)
        atomic.combine = COMBINE_MIN_SIGNED;
    if (sign != INT_MAX && atomic.combine == COMBINE_MAX_UNSIGNED)
        atomic.combine = COMBINE_MAX_SIGNED;
    atomic.element = atomic.form.width;
    if (atomic.element != 4 && atomic.element != 8)
        refuse(lowering, "atomic operations on %u bits", 8 * atomic.element);
    if (atomic.combine == COMBINE_ADD)
        take_float_addition(lowering, &atomic);
    return atomic;
}

static MicroValue emit_atomic(Lowering *lowering, AtomicForm atomic, unsigned offset,
                              MicroValue value, MicroValue compared) {
    return emit_micro(lowering, (Micro){MICRO_ATOMIC,
                                        MAX(atomic.element, 4),
                                        {value, compared},
                                        .number = offset,
                                        .width = atomic.element,
                                        .mode = atomic.combine});
}

static MicroValue read_element(Lowering *lowering, AtomicForm atomic, const SassOperand *operand) {
    return atomic.element == 8 ? read_pair(lowering, operand) : read_word(lowering, operand);
}

static MicroValue are_equal(Lowering *lowering, MicroValue a, MicroValue b, unsigned size) {
    if (size == 4)
        return emit(lowering, "setp_eq_b32", a, b);
    MicroValue low =
        are_equal(lowering, emit(lowering, "low_b64", a), emit(lowering, "low_b64", b), 4);
    MicroValue high =
        are_equal(lowering, emit(lowering, "high_b64", a), emit(lowering, "high_b64", b), 4);
    return emit(lowering, "and_b32", low, high);
}

static void swap_if_equal(Lowering *lowering, AtomicForm atomic, const SassOperand *result) {
    MicroValue compared = read_element(lowering, atomic, next_operand(lowering));
    MicroValue value = read_element(lowering, atomic, next_operand(lowering));
    MicroValue old = emit_atomic(lowering, atomic, 0, value, compared);
    if (!atomic.tells_success) {
        (atomic.element == 8 ? write_pair : write_word)(lowering, result, old);
        return;
    }
    MicroValue swapped = are_equal(lowering, old, compared, atomic.element);
    if (result->kind == OPERAND_PREDICATE) {
        write_predicate(lowering, result, swapped);
        return;
    }
    write_word(lowering, result, emit(lowering, "and_b32", swapped, constant32(lowering, 1)));
    if (atomic.element == 8)
        write_word_at(lowering, result, 1, constant32(lowering, 0));
}

static void combine_elements(Lowering *lowering, AtomicForm atomic, const SassOperand *result,
                             const SassOperand *source) {
    if (atomic.element == 8) {
        MicroValue pair = read_pair(lowering, source);
        write_pair(lowering, result, emit_atomic(lowering, atomic, 0, pair, NO_VALUE));
        return;
    }
    for (unsigned offset = 0; offset < atomic.form.width; offset += 4) {
        MicroValue word = read_word_at(lowering, source, offset / 4);
        MicroValue old = emit_atomic(lowering, atomic, offset, word, NO_VALUE);
        if (atomic.element == 2) {
            MicroValue high = emit(lowering, "high_b32", word);
            old = emit(lowering, "join_b32", old,
                       emit_atomic(lowering, atomic, offset + 2, high, NO_VALUE));
        }
        write_word_at(lowering, result, offset / 4, old);
    }
}

static MicroValue is_in_window(Lowering *lowering, Micro place, uint64_t window) {
    MicroValue address =
        emit(lowering, "add_b64", place.sources[0], constant64(lowering, place.number));
    return emit(lowering, "setp_eq_b32", emit(lowering, "high_b64", address),
                constant32(lowering, (uint32_t)(window >> 32)));
}

static MicroValue is_global(Lowering *lowering, Micro place) {
    MicroValue shared = is_in_window(lowering, place, SHARED_WINDOW);
    MicroValue local = is_in_window(lowering, place, LOCAL_WINDOW);
    return emit(lowering, "not_b32", emit(lowering, "or_b32", shared, local));
}

/* Shared memory lacks most atomic operations on floats and on 64 bits. So ATOM tells whether it was
 * done, and ptxas follows it with a loop for the threads in which it was not. */
static void lower_atomic(Lowering *lowering) {
    static const SassOperand one = {OPERAND_INTEGER, .integer = 1};
    bool counts = take(lowering, "POPC");
    AtomicForm atomic = take_atomic(lowering);
    const SassOperand *done = atomic.form.window ? NULL : next_operand(lowering);
    const SassOperand *result = next_operand(lowering);
    Micro place = location(lowering, atomic.form, ACCESS_ATOMIC);
    if (done && !operand_is_fixed_predicate(done)) {
        place.sources[1] = is_global(lowering, place);
        write_predicate(lowering, done, place.sources[1]);
    }
    emit_micro(lowering, place);
    if (counts && atomic.combine == COMBINE_INCREMENT && operand_is_zero(result)) {
        atomic.combine = COMBINE_ADD;
        combine_elements(lowering, atomic, result, &one);
    } else if (counts) {
        refuse(lowering, "the modifier POPC there");
    } else if (atomic.combine == COMBINE_COMPARE_AND_SWAP) {
        swap_if_equal(lowering, atomic, result);
    } else {
        combine_elements(lowering, atomic, result, next_operand(lowering));
    }
}

static void lower_reduction(Lowering *lowering) {
    static const SassOperand nowhere = {OPERAND_REGISTER, .reg = REGISTER_RZ};
    AtomicForm atomic = take_atomic(lowering);
    if (atomic.combine == COMBINE_COMPARE_AND_SWAP)
        refuse(lowering, "a swap with no result");
    emit_micro(lowering, location(lowering, atomic.form, ACCESS_ATOMIC));
    combine_elements(lowering, atomic, &nowhere, next_operand(lowering));
}

/* D is the shared memory of a cluster, which here has one block. */
static void lower_query_space(Lowering *lowering) {
    MemoryForm form = take_form(lowering);
    int space = take_one_of(lowering, "G L S D", -1);
    const SassOperand *result = next_operand(lowering);
    if (!operand_is_zero(next_operand(lowering)))
        refuse(lowering, "a result in a register");
    Micro place = location(lowering, form, ACCESS_LOAD);
    uint64_t window = space == 1 ? LOCAL_WINDOW : SHARED_WINDOW;
    write_predicate(lowering, result,
                    space == 0 ? is_global(lowering, place)
                               : is_in_window(lowering, place, window));
}

const InstructionRule memory_rules[] = {
    {"LD", lower_load, COST_MEMORY},
    {"LDG", lower_load, COST_MEMORY},
    {"LDS", lower_load, COST_MEMORY},
    {"LDL", lower_load, COST_MEMORY},
    {"ST", lower_store, COST_MEMORY},
    {"STG", lower_store, COST_MEMORY},
    {"STS", lower_store, COST_MEMORY},
    {"STL", lower_store, COST_MEMORY},
    {"LDC", lower_load_constant, COST_MEMORY},
    {"LDCU", lower_load_constant, COST_MEMORY},
    {"ATOM", lower_atomic, COST_MEMORY},
    {"ATOMG", lower_atomic, COST_MEMORY},
    {"ATOMS", lower_atomic, COST_MEMORY},
    {"RED", lower_reduction, COST_MEMORY},
    {"REDG", lower_reduction, COST_MEMORY},
    {"QSPC", lower_query_space, COST_INTEGER},
    {0},
};
