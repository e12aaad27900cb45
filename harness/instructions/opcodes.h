/* The arithmetic that instructions are made of. Each opcode is a loop over LANES values of 32 or 64
 * bits, and never traps, whatever they are.
 *
 * An opcode is named as PTX would name it, with underscores and without a rounding mode, which the
 * machine sets around the loop. A predicate is a 32-bit 0 or -1. */
#pragma once

#include "base/bits.h"
#include "base/isa.h"
#include "harness/instructions/sfu.h"
#include "reference/number/minifloat.h"

#include <fenv.h>
#include <math.h>

/* LANES threads make a wave, and run together. */
enum { LANES = 256, WARP_LANES = 32, MAX_SOURCES = 4 };

/* The result may be one of the sources. An opcode that uses the SFU has one source, and gets its
 * program's array of an SfuTable for each SfuFunction in the place of the second. */
typedef void (*LaneLoop)(void *result, const void *const *sources);

typedef struct {
    const char *name;
    LaneLoop loop;
    bool uses_sfu;
    uint8_t result_size;
    uint8_t arity;
    uint8_t source_sizes[MAX_SOURCES];
} Opcode;

typedef struct {
    const Opcode *opcodes;
    size_t count;
} OpcodeTable;

ISA_DECLARE(OpcodeTable, integer_opcodes);
ISA_DECLARE(OpcodeTable, float_opcodes);
ISA_DECLARE(OpcodeTable, convert_opcodes);
ISA_DECLARE(OpcodeTable, approximate_opcodes);

/* Gives NULL for an unknown name. Any thread may call this. */
const Opcode *opcode_find(const char *name);

/* What follows is for the files that define opcodes. Each has a list macro whose entries read
 * OP2(X, name, result type, type of a, type of b, expression in a and b). */

typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;
typedef float f32;
typedef double f64;

#define OP1(X, name, R, A, value) X(name, 1, R, A, A, A, A, value)
#define OP2(X, name, R, A, B, value) X(name, 2, R, A, B, A, A, value)
#define OP3(X, name, R, A, B, C, value) X(name, 3, R, A, B, C, A, value)
#define OP4(X, name, R, A, B, C, D, value) X(name, 4, R, A, B, C, D, value)

#ifdef __clang__
#define INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

#define DEFINE_LOOP(name, arity, R, A, B, C, D, value)                                             \
    __attribute__((flatten)) static void name(void *result, const void *const *sources) {          \
        const void *first = sources[0];                                                            \
        const void *second = sources[1];                                                           \
        const void *third = sources[2];                                                            \
        const void *fourth = sources[3];                                                           \
        INDEPENDENT_LANES for (size_t lane = 0; lane < LANES; lane++) {                            \
            G_GNUC_UNUSED A a = ((const A *)first)[lane];                                          \
            G_GNUC_UNUSED B b = ((const B *)second)[lane];                                         \
            G_GNUC_UNUSED C c = ((const C *)third)[lane];                                          \
            G_GNUC_UNUSED D d = ((const D *)fourth)[lane];                                         \
            ((R *)result)[lane] = (R)(value);                                                      \
        }                                                                                          \
    }

#define DEFINE_ENTRY(name, arity, R, A, B, C, D, value)                                            \
    {#name, name, false, sizeof(R), arity, {sizeof(A), sizeof(B), sizeof(C), sizeof(D)}},

#define DEFINE_OPCODES(table, LIST)                                                                \
    LIST(DEFINE_LOOP)                                                                              \
    static const Opcode opcodes[] = {LIST(DEFINE_ENTRY)};                                          \
    const OpcodeTable ISA_NAME(table) = {opcodes, G_N_ELEMENTS(opcodes)}

#define PREDICATE(condition) ((condition) ? -1 : 0)

/* Every f32 NaN that the GPU computes has these bits. */
static inline f32 canonical_f32(f32 value) {
    return value != value ? bits_float(0x7fffffff) : value;
}

static inline f32 flushed(f32 value) {
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

/* The 16-bit floats, in the low half of a lane. */
static inline f64 from_f16(u32 bits) {
    return minifloat_widen(bits, 11, -14);
}

static inline f64 from_bf16(u32 bits) {
    return minifloat_widen(bits, 8, -126);
}

static inline u32 to_f16(f64 value) {
    return (u32)minifloat_narrow(value, 11, -14);
}

static inline u32 to_bf16(f64 value) {
    return (u32)minifloat_narrow(value, 8, -126);
}
