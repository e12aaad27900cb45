#include "harness/instructions/emit.h"

#include "base/bits.h"

void refuse(Lowering *lowering, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!lowering->refusal)
        lowering->refusal = g_steal_pointer(&reason);
}

bool take(Lowering *lowering, const char *modifier) {
    return take_one_of(lowering, modifier, 1) == 0;
}

static int index_among(const char *names, const char *name) {
    for (int index = 0; *names; index++) {
        size_t length = strcspn(names, " ");
        if (length == strlen(name) && strncmp(names, name, length) == 0)
            return index;
        names += length + (names[length] == ' ');
    }
    return -1;
}

int take_one_of(Lowering *lowering, const char *names, int otherwise) {
    SassInstruction *instruction = &lowering->instruction;
    for (unsigned i = 0; i < instruction->modifier_count; i++) {
        int index = index_among(names, instruction->modifiers[i]);
        if (index < 0)
            continue;
        instruction->modifier_count--;
        memmove(instruction->modifiers + i, instruction->modifiers + i + 1,
                (instruction->modifier_count - i) * sizeof *instruction->modifiers);
        return index;
    }
    if (otherwise < 0)
        refuse(lowering, "a form with none of %s", names);
    return MAX(otherwise, 0);
}

int take_rounding(Lowering *lowering) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    return modes[take_one_of(lowering, "RN RZ RM RP", 0)];
}

SassOperand *next_operand(Lowering *lowering) {
    if (operands_left(lowering) > 0)
        return &lowering->instruction.operands[lowering->operands_taken++];
    refuse(lowering, "a form with so few operands");
    return &lowering->missing;
}

SassOperand *next_operand_if(Lowering *lowering, OperandKind kind) {
    bool fits = operands_left(lowering) > 0 &&
                lowering->instruction.operands[lowering->operands_taken].kind == kind;
    return fits ? next_operand(lowering) : NULL;
}

bool take_suffix(SassOperand *operand, const char *suffix) {
    if (!g_str_equal(operand->suffix, suffix))
        return false;
    *operand->suffix = '\0';
    return true;
}

MicroValue emit_micro(Lowering *lowering, Micro micro) {
    LIST_ADD(lowering->meaning->micros, micro);
    return (MicroValue)lowering->meaning->micros.count;
}

MicroValue constant32(Lowering *lowering, uint32_t bits) {
    return emit_micro(lowering, (Micro){MICRO_CONSTANT, 4, .number = bits});
}

MicroValue constant64(Lowering *lowering, uint64_t bits) {
    return emit_micro(lowering, (Micro){MICRO_CONSTANT, 8, .number = bits});
}

static unsigned size_of(const Lowering *lowering, MicroValue value) {
    return value == NO_VALUE ? 0 : lowering->meaning->micros.at[value - 1].size;
}

MicroValue emit_opcode(Lowering *lowering, int rounding, const char *opcode,
                       const MicroValue sources[MAX_SOURCES]) {
    Micro micro = {MICRO_COMPUTE, .opcode = opcode_find(opcode), .rounding = rounding};
    if (!micro.opcode) {
        refuse(lowering, "the operation %s", opcode);
        return constant32(lowering, 0);
    }
    micro.size = micro.opcode->result_size;
    for (unsigned i = 0; i < MAX_SOURCES; i++) {
        micro.sources[i] = sources[i];
        unsigned expected = i < micro.opcode->arity ? micro.opcode->source_sizes[i] : 0;
        if (size_of(lowering, sources[i]) != expected)
            refuse(lowering, "%s with source %u of another size", opcode, i + 1);
    }
    return emit_micro(lowering, micro);
}

OpcodeName named(const char *format, ...) {
    OpcodeName name;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    return name;
}

static bool is_fixed(Register reg) {
    return reg == REGISTER_RZ || reg == REGISTER_URZ || reg == REGISTER_PT || reg == REGISTER_UPT;
}

MicroValue read_register(Lowering *lowering, Register reg) {
    if (is_fixed(reg))
        return constant32(lowering, reg < REGISTER_P0 ? 0 : UINT32_MAX);
    return emit_micro(lowering, (Micro){MICRO_READ, 4, .number = reg});
}

void write_register(Lowering *lowering, Register reg, MicroValue value) {
    if (size_of(lowering, value) != 4)
        refuse(lowering, "a result of another size than its register");
    if (!is_fixed(reg))
        emit_micro(lowering, (Micro){MICRO_WRITE, .sources = {value}, .number = reg});
}

static Register register_after(Lowering *lowering, Register reg, unsigned offset) {
    unsigned last = reg <= REGISTER_RZ ? REGISTER_RZ : REGISTER_URZ;
    if (reg != last && reg + offset >= last)
        refuse(lowering, "a group of registers that runs past the last");
    return (Register)MIN(reg + offset, last);
}

static MicroValue refuse_operand(Lowering *lowering, const SassOperand *operand) {
    refuse(lowering, "the operand %s there", operand->text);
    return constant32(lowering, 0);
}

/* The encoding has an f32, or the upper half of an f64. */
static uint64_t float_immediate(Lowering *lowering, const SassOperand *operand, bool wide) {
    if (!isnan(operand->real))
        return wide ? double_bits(operand->real) : float_bits((float)operand->real);
    uint64_t bits = (uint64_t)lowering->instruction.immediate << (wide ? 32 : 0);
    if (!isnan(wide ? bits_double(bits) : (double)bits_float((uint32_t)bits)))
        refuse_operand(lowering, operand);
    return bits;
}

MicroValue read_word_at(Lowering *lowering, const SassOperand *operand, unsigned offset) {
    switch (operand->kind) {
    case OPERAND_REGISTER:
        return read_register(lowering, register_after(lowering, operand->reg, offset));
    case OPERAND_CONSTANT:
        return read_constant(lowering, operand, 4 * offset, 4);
    case OPERAND_INTEGER:
        return constant32(lowering, (uint32_t)((uint64_t)operand->integer >> (offset ? 32 : 0)));
    case OPERAND_FLOAT:
        if (offset == 0)
            return constant32(lowering, (uint32_t)float_immediate(lowering, operand, false));
        return refuse_operand(lowering, operand);
    default:
        return refuse_operand(lowering, operand);
    }
}

MicroValue read_word(Lowering *lowering, const SassOperand *operand) {
    return read_word_at(lowering, operand, 0);
}

MicroValue read_pair(Lowering *lowering, const SassOperand *operand) {
    if (operand->kind == OPERAND_FLOAT)
        return constant64(lowering, float_immediate(lowering, operand, true));
    MicroValue low = read_word_at(lowering, operand, 0);
    return emit(lowering, "join_b64", low, read_word_at(lowering, operand, 1));
}

MicroValue read_predicate(Lowering *lowering, SassOperand *operand) {
    if (operand->kind != OPERAND_PREDICATE)
        return refuse_operand(lowering, operand);
    MicroValue value = read_register(lowering, operand->reg);
    return take_flag(&operand->inverted) ? emit(lowering, "not_b32", value) : value;
}

void write_word_at(Lowering *lowering, const SassOperand *operand, unsigned offset,
                   MicroValue value) {
    if (operand->kind == OPERAND_REGISTER)
        write_register(lowering, register_after(lowering, operand->reg, offset), value);
    else
        refuse_operand(lowering, operand);
}

void write_word(Lowering *lowering, const SassOperand *operand, MicroValue value) {
    write_word_at(lowering, operand, 0, value);
}

void write_pair(Lowering *lowering, const SassOperand *operand, MicroValue value) {
    write_word_at(lowering, operand, 0, emit(lowering, "low_b64", value));
    write_word_at(lowering, operand, 1, emit(lowering, "high_b64", value));
}

void write_predicate(Lowering *lowering, const SassOperand *operand, MicroValue value) {
    if (operand->kind == OPERAND_PREDICATE)
        write_register(lowering, operand->reg, value);
    else
        refuse_operand(lowering, operand);
}

MicroValue read_special(Lowering *lowering, Special special) {
    return emit_micro(lowering, (Micro){MICRO_SPECIAL, 4, .number = special});
}
