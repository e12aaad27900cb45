/* The words in which an instruction's meaning is written: take its modifiers and operands, emit
 * micro-operations on them, and write the results.
 *
 * A modifier, an operand, or an operand's sign, bars or suffix that nothing takes makes the
 * instruction unknown, so a form that nobody has thought of is refused. After a refusal all of
 * these still give usable values, and there is nothing to check.
 *
 * Reads see the registers as they were before the instruction, and writes obey its guard. Moves
 * cost nothing, nor does work on constants, on parameters or on threadIdx alone, nor a value that
 * nothing uses; harness/emulator/simplify.c drops steps such as x + 0. */
#pragma once

#include "harness/instructions/micro.h"

typedef struct {
    const Image *image;
    SassInstruction instruction; /* loses what has been taken */
    unsigned operands_taken;
    Meaning *meaning;
    SassOperand missing; /* stands in for an operand that is not there */
    char *refusal;
} Lowering;

/* Says what it is about the instruction that the emulator does not know. */
void refuse(Lowering *lowering, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each takes the first such modifier, and says whether there was one. */
bool take(Lowering *lowering, const char *modifier);

/* Of the names, which are separated by spaces, gives the index of the one that the instruction has
 * first, or `otherwise`. A negative `otherwise` refuses, and gives 0. */
int take_one_of(Lowering *lowering, const char *names, int otherwise);

/* RN, RZ, RM or RP, as an FE_ mode. */
int take_rounding(Lowering *lowering);

SassOperand *next_operand(Lowering *lowering);

/* The next operand if it is of that kind, and else NULL. */
SassOperand *next_operand_if(Lowering *lowering, OperandKind kind);

static inline unsigned operands_left(const Lowering *lowering) {
    return lowering->instruction.operand_count - lowering->operands_taken;
}

/* For an operand's `negated`, `absolute` or `inverted`. */
static inline bool take_flag(bool *flag) {
    bool was_set = *flag;
    *flag = false;
    return was_set;
}

bool take_suffix(SassOperand *operand, const char *suffix);

/* A register, an immediate or a constant. Signs, bars and suffixes are the caller's to take. A
 * float immediate is read as f32 in a word, and as f64 in a pair of registers; an integer's sign
 * extends to a pair. `offset` counts registers or words from the one that the operand names. */
MicroValue read_word(Lowering *lowering, const SassOperand *operand);
MicroValue read_word_at(Lowering *lowering, const SassOperand *operand, unsigned offset);
MicroValue read_pair(Lowering *lowering, const SassOperand *operand);

/* This one takes the operand's `!`. */
MicroValue read_predicate(Lowering *lowering, SassOperand *operand);

MicroValue read_register(Lowering *lowering, Register reg);
MicroValue read_special(Lowering *lowering, Special special);

/* `width` bytes, at most 4, that are `offset` bytes after a constant operand, with zeros above. */
MicroValue read_constant(Lowering *lowering, const SassOperand *operand, unsigned offset,
                         unsigned width);

void write_word(Lowering *lowering, const SassOperand *operand, MicroValue value);
void write_word_at(Lowering *lowering, const SassOperand *operand, unsigned offset,
                   MicroValue value);
void write_pair(Lowering *lowering, const SassOperand *operand, MicroValue value);
void write_predicate(Lowering *lowering, const SassOperand *operand, MicroValue value);
void write_register(Lowering *lowering, Register reg, MicroValue value);

MicroValue constant32(Lowering *lowering, uint32_t bits);
MicroValue constant64(Lowering *lowering, uint64_t bits);

MicroValue emit_micro(Lowering *lowering, Micro micro);

/* The name of an opcode of opcodes.h, and its sources, which must have the sizes that it states. An
 * opcode that does not exist refuses the instruction, so a name may be put together from modifiers.
 * `rounding` is an FE_ mode. */
#define emit(lowering, opcode, ...) emit_rounded(lowering, FE_TONEAREST, opcode, __VA_ARGS__)
#define emit_rounded(lowering, rounding, opcode, ...)                                              \
    emit_opcode(lowering, rounding, opcode, (const MicroValue[MAX_SOURCES]){__VA_ARGS__})
MicroValue emit_opcode(Lowering *lowering, int rounding, const char *opcode,
                       const MicroValue sources[MAX_SOURCES]);

/* For a name that is put together, as in emit(lowering, named("setp_%s_f32", test).text, a, b). */
typedef struct {
    char text[64];
} OpcodeName;

OpcodeName named(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A row of a table of instructions. A table ends with an empty row. An opcode that is in none is
 * looked up again without a leading U, which marks its twin for uniform registers. */
typedef struct {
    const char *opcode;
    void (*lower)(Lowering *lowering);
    CostKind cost;
} InstructionRule;
