/* Floating-point instructions whose results IEEE 754 and the PTX manual fix. */
#include "harness/emulator/opcodes.h"

#include <tgmath.h>

/* f64 keeps NaN payloads. */
static inline f64 canonical_f64(f64 value) {
    return value;
}

/* .ftz judges underflow after rounding to 24 bits with an unbounded exponent. `doubled` is twice
 * the exact result, rounded, which near the smallest normal number has those 24 bits. */
static inline f32 flushed_result(f32 result, f32 doubled) {
    return canonical_f32(fabs(doubled) < 2 * FLT_MIN ? copysign(0.0f, result) : flushed(result));
}

static inline f32 multiply_flushing(f32 a, f32 b) {
    return flushed_result(a * b, 2 * a * b);
}

static inline f32 fma_flushing(f32 a, f32 b, f32 c) {
    /* Doubling a or c can overflow, but only where the result is nowhere near underflow. */
    return flushed_result(fma(a, b, c), fma(2 * a, b, 2 * c));
}

static inline f32 divide_flushing(f32 a, f32 b) {
    return flushed_result(a / b, 2 * a / b);
}

static inline f32 narrow_flushing(f64 value) {
    return flushed_result((f32)value, (f32)(2 * value));
}

/* Conversion to an integer saturates. The value has been rounded already. */
#define SATURATED(I, a, lowest, limit, highest, from_nan)                                          \
    ((a) != (a) ? (I)(from_nan) : (a) >= (limit) ? (highest) : (I)((a) > (lowest) ? (a) : (lowest)))

// clang-format off
#define COMPARISON(X, F, name, condition) \
    OP2(X, setp_##name##_##F, INTEGER, s32, F, F, PREDICATE(condition)) \
    OP2(X, set_##name##_f32_##F, INTEGER, f32, F, F, (condition) ? 1 : 0)

#define OF_TYPE(X, F, COST, NAN_TO_32) \
    OP2(X, add_##F, COST, F, F, F, canonical_##F(a + b)) \
    OP2(X, sub_##F, COST, F, F, F, canonical_##F(a - b)) \
    OP2(X, mul_##F, COST, F, F, F, canonical_##F(a * b)) \
    OP3(X, fma_##F, COST, F, F, F, F, canonical_##F(fma(a, b, c))) \
    OP2(X, div_##F, DIVIDE, F, F, F, canonical_##F(a / b)) \
    OP1(X, rcp_##F, DIVIDE, F, F, canonical_##F(1 / a)) \
    OP1(X, sqrt_##F, DIVIDE, F, F, canonical_##F(sqrt(a))) \
    OP1(X, abs_##F, COST, F, F, canonical_##F(fabs(a))) \
    OP1(X, neg_##F, COST, F, F, canonical_##F(-a)) \
    OP2(X, min_##F, COST, F, F, F, canonical_##F(SMALLER(a, b))) \
    OP2(X, max_##F, COST, F, F, F, canonical_##F(LARGER(a, b))) \
    OP2(X, copysign_##F, INTEGER, F, F, F, copysign(b, a)) \
    COMPARISON(X, F, eq, a == b) \
    COMPARISON(X, F, ne, (a < b) | (a > b)) \
    COMPARISON(X, F, lt, a < b) \
    COMPARISON(X, F, le, a <= b) \
    COMPARISON(X, F, gt, a > b) \
    COMPARISON(X, F, ge, a >= b) \
    COMPARISON(X, F, equ, !((a < b) | (a > b))) \
    COMPARISON(X, F, neu, a != b) \
    COMPARISON(X, F, ltu, !(a >= b)) \
    COMPARISON(X, F, leu, !(a > b)) \
    COMPARISON(X, F, gtu, !(a <= b)) \
    COMPARISON(X, F, geu, !(a < b)) \
    COMPARISON(X, F, num, (a == a) & (b == b)) \
    COMPARISON(X, F, nan, (a != a) | (b != b)) \
    OP1(X, cvt_##F##_##F, CONVERT, F, F, canonical_##F(a)) \
    OP1(X, cvt_##F##_s32, CONVERT, F, s32, a) \
    OP1(X, cvt_##F##_u32, CONVERT, F, u32, a) \
    OP1(X, cvt_##F##_s64, CONVERT, F, s64, a) \
    OP1(X, cvt_##F##_u64, CONVERT, F, u64, a) \
    OP1(X, cvt_s32_##F, CONVERT, s32, F, SATURATED(s32, a, (F)-0x1p31, (F)0x1p31, INT32_MAX, NAN_TO_32)) \
    OP1(X, cvt_u32_##F, CONVERT, u32, F, SATURATED(u32, a, 0, (F)0x1p32, UINT32_MAX, NAN_TO_32)) \
    OP1(X, cvt_s64_##F, CONVERT, s64, F, SATURATED(s64, a, (F)-0x1p63, (F)0x1p63, INT64_MAX, INT64_MIN)) \
    OP1(X, cvt_u64_##F, CONVERT, u64, F, SATURATED(u64, a, 0, (F)0x1p64, UINT64_MAX, INT64_MIN)) \
    /* Steps that the decoder splits other instructions into. */ \
    OP1(X, rni_##F, FREE, F, F, nearbyint(a)) \
    OP1(X, rzi_##F, FREE, F, F, trunc(a)) \
    OP1(X, rmi_##F, FREE, F, F, floor(a)) \
    OP1(X, rpi_##F, FREE, F, F, ceil(a)) \
    OP1(X, sat_##F, FREE, F, F, a > 0 ? MIN(a, 1) : 0)

#define FLOAT_OPCODES(X) \
    OF_TYPE(X, f32, FP32, 0) \
    OF_TYPE(X, f64, FP64, INT32_MIN) \
    OP2(X, min_NaN_f32, FP32, f32, f32, f32, canonical_f32(a != a || b != b ? NAN : SMALLER(a, b))) \
    OP2(X, max_NaN_f32, FP32, f32, f32, f32, canonical_f32(a != a || b != b ? NAN : LARGER(a, b))) \
    OP1(X, cvt_f64_f32, CONVERT, f64, f32, a) \
    OP1(X, cvt_f32_f64, CONVERT, f32, f64, canonical_f32((f32)a)) \
    /* Other .ftz instructions cannot underflow, so the decoder only flushes their sources. */ \
    OP1(X, flush_f32, FREE, f32, f32, flushed(a)) \
    OP2(X, add_ftz_f32, FP32, f32, f32, f32, canonical_f32(flushed(flushed(a) + flushed(b)))) \
    OP2(X, sub_ftz_f32, FP32, f32, f32, f32, canonical_f32(flushed(flushed(a) - flushed(b)))) \
    OP2(X, mul_ftz_f32, FP32, f32, f32, f32, multiply_flushing(flushed(a), flushed(b))) \
    OP3(X, fma_ftz_f32, FP32, f32, f32, f32, f32, fma_flushing(flushed(a), flushed(b), flushed(c))) \
    OP3(X, scaled_f32, FP32, f32, f32, f32, f32, canonical_f32((f32)((f64)a * (f64)b * (f64)c))) \
    OP3(X, scaled_ftz_f32, FP32, f32, f32, f32, f32, narrow_flushing((f64)flushed(a) * (f64)flushed(b) * (f64)c)) \
    OP2(X, div_ftz_f32, DIVIDE, f32, f32, f32, divide_flushing(flushed(a), flushed(b))) \
    OP1(X, rcp_ftz_f32, DIVIDE, f32, f32, divide_flushing(1, flushed(a))) \
    OP1(X, cvt_ftz_f32_f64, CONVERT, f32, f64, narrow_flushing(a))
// clang-format on

DEFINE_OPCODES(float_opcodes, FLOAT_OPCODES);
