/* f16 and bf16 instructions, computed in double and rounded once more. For a sum or a product the
 * first rounding, to 53 bits, cannot change the second. */
#include "harness/emulator/opcodes.h"
#include "reference/number/ball.h"

/* For fma it could, so the sum is rounded to odd. The product is exact. */
static inline f64 fma_to_odd(f64 a, f64 b, f64 c) {
    f64 sum = a * b + c;
    f64 error = sum_error(a * b, c);
    u64 bits = double_bits(sum);
    u64 odd = ((error < 0) == (sum < 0) ? bits : bits - 1) | 1;
    return bits_double(fabs(error) > 0 ? odd : bits);
}

// clang-format off
#define COMPARISON(X, H, name, condition) \
    OP2(X, setp_##name##_##H, INTEGER, s32, u32, u32, PREDICATE(condition(from_##H(a), from_##H(b)))) \
    OP2(X, set_##name##_u32_##H, INTEGER, s32, u32, u32, PREDICATE(condition(from_##H(a), from_##H(b)))) \
    OP2(X, set_##name##_##H##_##H, INTEGER, u32, u32, u32, condition(from_##H(a), from_##H(b)) ? to_##H(1) : 0)

#define EQUAL(a, b) ((a) == (b))
#define UNEQUAL(a, b) ((a) != (b))
#define WIDENED_TO(H, value) (to_##H((f64)(value)) + (fabs(from_##H(to_##H((f64)(value)))) < fabs((f64)(value))))
#define KEEPING_NAN(choose, a, b) ((a) != (a) || (b) != (b) ? (f64)NAN : choose(a, b))

#define OF_TYPE(X, H) \
    OP2(X, add_##H, FP16, u32, u32, u32, to_##H(from_##H(a) + from_##H(b))) \
    OP2(X, sub_##H, FP16, u32, u32, u32, to_##H(from_##H(a) - from_##H(b))) \
    OP2(X, mul_##H, FP16, u32, u32, u32, to_##H(from_##H(a) * from_##H(b))) \
    OP3(X, fma_##H, FP16, u32, u32, u32, u32, to_##H(fma_to_odd(from_##H(a), from_##H(b), from_##H(c)))) \
    OP1(X, neg_##H, FP16, u32, u32, to_##H(-from_##H(a))) \
    OP1(X, abs_##H, FP16, u32, u32, to_##H(fabs(from_##H(a)))) \
    OP2(X, min_##H, FP16, u32, u32, u32, to_##H(SMALLER(from_##H(a), from_##H(b)))) \
    OP2(X, max_##H, FP16, u32, u32, u32, to_##H(LARGER(from_##H(a), from_##H(b)))) \
    OP2(X, min_NaN_##H, FP16, u32, u32, u32, to_##H(KEEPING_NAN(SMALLER, from_##H(a), from_##H(b)))) \
    OP2(X, max_NaN_##H, FP16, u32, u32, u32, to_##H(KEEPING_NAN(LARGER, from_##H(a), from_##H(b)))) \
    COMPARISON(X, H, eq, EQUAL) \
    COMPARISON(X, H, neu, UNEQUAL) \
    COMPARISON(X, H, lt, isless) \
    COMPARISON(X, H, le, islessequal) \
    COMPARISON(X, H, gt, isgreater) \
    COMPARISON(X, H, ge, isgreaterequal) \
    COMPARISON(X, H, nan, isunordered) \
    COMPARISON(X, H, num, !isunordered) \
    COMPARISON(X, H, ne, islessgreater) \
    COMPARISON(X, H, equ, !islessgreater) \
    COMPARISON(X, H, ltu, !isgreaterequal) \
    COMPARISON(X, H, leu, !isgreater) \
    COMPARISON(X, H, gtu, !islessequal) \
    COMPARISON(X, H, geu, !isless) \
    OP1(X, sat_##H, FREE, u32, u32, from_##H(a) > 0 ? to_##H(MIN(from_##H(a), 1)) : 0) \
    OP1(X, relu_##H, FREE, u32, u32, from_##H(a) <= 0 ? 0 : a) \
    OP1(X, cvt_rz_##H##_f32, CONVERT, u32, f32, TRUNCATED_TO(H, a)) \
    OP1(X, cvt_rm_##H##_f32, CONVERT, u32, f32, a < 0 ? WIDENED_TO(H, a) : TRUNCATED_TO(H, a)) \
    OP1(X, cvt_rp_##H##_f32, CONVERT, u32, f32, a > 0 ? WIDENED_TO(H, a) : TRUNCATED_TO(H, a)) \
    OP1(X, cvt_##H##_u32, CONVERT, u32, u32, to_##H(a)) \
    OP1(X, cvt_f32_##H, CONVERT, f32, u32, canonical_f32((f32)from_##H(a))) \
    OP1(X, cvt_##H##_f32, CONVERT, u32, f32, to_##H((f64)a)) \
    OP1(X, cvt_##H##_f64, CONVERT, u32, f64, to_##H(a)) \
    OP1(X, cvt_##H##_s32, CONVERT, u32, s32, to_##H(a))

#define HALF_OPCODES(X) OF_TYPE(X, f16) OF_TYPE(X, bf16)
// clang-format on

DEFINE_OPCODES(half_opcodes, HALF_OPCODES);
