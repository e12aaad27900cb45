/* What the rules for floats share: formats, signed sources, rounding and comparisons.
 *
 * A value of a format narrower than f32 is widened to f32 when it is read, worked on there, and
 * narrowed once. Its bits are called its code. */
#pragma once

#include "harness/instructions/emit.h"

typedef enum {
    FLOAT_F16,
    FLOAT_BF16,
    FLOAT_F32,
    FLOAT_F64,
    FLOAT_TF32,
    FLOAT_E5M2,
    FLOAT_E4M3,
    FLOAT_E3M2,
    FLOAT_E2M3,
    FLOAT_E2M1,
    FLOAT_E8
} FloatType;

/* The modifiers of the first four, and of all, for take_one_of. */
#define ARITHMETIC_TYPES "F16 BF16 F32 F64"
#define FLOAT_TYPES ARITHMETIC_TYPES " TF32 E5M2 E4M3 E3M2 E2M3 E2M1 E8"

typedef struct {
    const char *name; /* in opcodes */
    unsigned bits;    /* that a code takes up */
    float largest;    /* of the narrow ones */
} FloatTraits;

extern const FloatTraits float_traits[];

static inline bool is_16_bit(FloatType type) {
    return float_traits[type].bits == 16;
}

/* The type in which values of this one are worked on. */
static inline FloatType working_type(FloatType type) {
    return type == FLOAT_F64 ? FLOAT_F64 : FLOAT_F32;
}

/* A source whose bars and sign are yet to be applied, since an opcode may do that in passing. */
typedef struct {
    MicroValue value;
    FloatType type; /* f32 or f64 */
    bool absolute, negated;
} FloatSource;

/* A 16-bit source is the low half of its operand, or with .H1 the high one. */
FloatSource read_float(Lowering *lowering, SassOperand *operand, FloatType type);

/* Takes the operand's bars and sign, for a value that has been read from it. */
FloatSource with_signs(SassOperand *operand, MicroValue value, FloatType type);

/* The first leaves the sign out. */
MicroValue apply_bars(Lowering *lowering, FloatSource source);
MicroValue apply_signs(Lowering *lowering, FloatSource source);

/* The next operand, with its signs applied. */
MicroValue next_float(Lowering *lowering, FloatType type);

/* A value of f32 or f64, or the code of another type. */
void write_float(Lowering *lowering, const SassOperand *operand, FloatType type, MicroValue value);

MicroValue constant_f32(Lowering *lowering, float value);
MicroValue flush_f32(Lowering *lowering, MicroValue value);

/* The low or the high half of a word, widened. */
MicroValue widen_half(Lowering *lowering, FloatType type, MicroValue word, bool high);

/* From f32 to the code of a narrow type. */
MicroValue narrow(Lowering *lowering, FloatType type, int rounding, MicroValue value);

/* The opcode's f32 result, or if that is inexact, its neighbour whose last bit is 1. Narrowing this
 * gives what narrowing the exact result would. */
MicroValue emit_rounded_to_odd(Lowering *lowering, const char *opcode,
                               const MicroValue sources[MAX_SOURCES]);

/* LT, GEU, NAN and so on, as opcodes name them. */
const char *take_comparison(Lowering *lowering);
MicroValue compare_floats(Lowering *lowering, const char *comparison, FloatSource a, FloatSource b);

/* A comparison's last operand, and the opcode that joins its result to that. */
typedef struct {
    const char *opcode;
    MicroValue predicate;
} Junction;

Junction next_junction(Lowering *lowering);

static inline MicroValue join_predicate(Lowering *lowering, Junction junction, MicroValue result) {
    return emit(lowering, junction.opcode, result, junction.predicate);
}

/* The minimum or the maximum of f32 values, as FMNMX and HMNMX2 choose it. */
typedef struct {
    bool flushes, keeps_nan, xors_signs;
    bool is_maximum;
} Extremum;

/* Takes the modifiers, and the next operand: PT for the minimum, and !PT for the maximum. */
Extremum next_extremum(Lowering *lowering);

/* The sources have been flushed, if they are to be. */
MicroValue choose_extremum(Lowering *lowering, Extremum extremum, FloatSource a, FloatSource b);
