/* The arithmetic of `atom.add` and `red.add`, on one value's bits. */
#pragma once

#include "harness/emulator/opcodes.h"

typedef enum { ADD_INTEGER, ADD_F16, ADD_BF16, ADD_F32, ADD_F64 } Addition;

/* In global memory an f32 addition flushes subnormals, whatever the flags (PTX ISA, "atom"). A
 * double has over twice the digits of a 16-bit float, so rounding their sum twice does no harm. */
static inline u64 addition_apply(Addition addition, u64 a, u64 b) {
    switch (addition) {
    case ADD_F16:
        return to_f16(from_f16((u32)a) + from_f16((u32)b));
    case ADD_BF16:
        return to_bf16(from_bf16((u32)a) + from_bf16((u32)b));
    case ADD_F32:
        return float_bits(
            canonical_f32(flushed(flushed(bits_float((u32)a)) + flushed(bits_float((u32)b)))));
    case ADD_F64:
        return double_bits(bits_double(a) + bits_double(b));
    default:
        return a + b;
    }
}

static inline bool addition_is_nan(Addition addition, u64 bits) {
    switch (addition) {
    case ADD_F16:
        return isnan(from_f16((u32)bits));
    case ADD_BF16:
        return isnan(from_bf16((u32)bits));
    case ADD_F32:
        return isnan(bits_float((u32)bits));
    default:
        return addition == ADD_F64 && isnan(bits_double(bits));
    }
}
