#include "harness/emulator/combine.h"

static s64 as_signed(u64 bits, unsigned width) {
    return width == 8 ? (s64)bits : (s32)bits;
}

/* An atomic f32 addition flushes subnormals, whatever the flags (PTX ISA, "atom"). A double has
 * over twice the digits of a 16-bit float, so rounding their sum twice does no harm. */
static u64 add_floats(Combine combine, u64 a, u64 b) {
    switch (combine) {
    case COMBINE_ADD_F16:
        return to_f16(from_f16((u32)a) + from_f16((u32)b));
    case COMBINE_ADD_BF16:
        return to_bf16(from_bf16((u32)a) + from_bf16((u32)b));
    case COMBINE_ADD_F32:
        return float_bits(
            canonical_f32(flushed(flushed(bits_float((u32)a)) + flushed(bits_float((u32)b)))));
    default:
        return double_bits(bits_double(a) + bits_double(b));
    }
}

uint64_t combine_apply(Combine combine, unsigned width, uint64_t old, uint64_t value) {
    switch (combine) {
    case COMBINE_ADD:
        return old + value;
    case COMBINE_MIN_UNSIGNED:
        return MIN(old, value);
    case COMBINE_MAX_UNSIGNED:
        return MAX(old, value);
    case COMBINE_MIN_SIGNED:
        return as_signed(old, width) < as_signed(value, width) ? old : value;
    case COMBINE_MAX_SIGNED:
        return as_signed(old, width) > as_signed(value, width) ? old : value;
    case COMBINE_AND:
        return old & value;
    case COMBINE_OR:
        return old | value;
    case COMBINE_XOR:
        return old ^ value;
    case COMBINE_INCREMENT:
        return old >= value ? 0 : old + 1;
    case COMBINE_DECREMENT:
        return old == 0 || old > value ? value : old - 1;
    case COMBINE_EXCHANGE:
    case COMBINE_COMPARE_AND_SWAP:
        return value;
    default:
        return add_floats(combine, old, value);
    }
}

bool combine_is_nan(Combine combine, uint64_t bits) {
    switch (combine) {
    case COMBINE_ADD_F16:
        return isnan(from_f16((u32)bits));
    case COMBINE_ADD_BF16:
        return isnan(from_bf16((u32)bits));
    case COMBINE_ADD_F32:
        return isnan(bits_float((u32)bits));
    default:
        return isnan(bits_double(bits));
    }
}
