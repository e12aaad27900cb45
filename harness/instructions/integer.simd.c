/* The opcodes of moves, integer arithmetic and logic. Those named b32 or b64 serve both signs. */
#include "harness/instructions/opcodes.h"

/* Shifts by any count. */
static inline u32 shifted_left(u32 value, u32 count) {
    return count < 32 ? value << count : 0;
}

static inline u32 shifted_right(u32 value, u32 count) {
    return count < 32 ? value >> count : 0;
}

static inline u32 shifted_right_signed(u32 value, u32 count) {
    return (u32)((s32)value >> MIN(count, 31));
}

/* The high word of a pair that is shifted left, and the low word of one that is shifted right. A
 * count that would be negative wraps to a large one, and its term drops out. */
static inline u32 funnel_left(u32 low, u32 high, u32 count) {
    return shifted_left(high, count) | shifted_right(low, 32 - count) |
           shifted_left(low, count - 32);
}

static inline u32 funnel_right(u32 low, u32 high, u32 count) {
    return shifted_right(low, count) | shifted_left(high, 32 - count) |
           shifted_right(high, count - 32);
}

static inline u32 low_bits(u32 count) {
    return ~shifted_left(UINT32_MAX, count);
}

static inline u32 sign_extended(u32 value, u32 width) {
    u32 spare = 32 - MIN(width, 32);
    return shifted_right_signed(shifted_left(value, spare), spare);
}

/* AVX2 cannot count zeros, but a double holds any word exactly, and its exponent tells. */
static inline u32 leading_one(u32 bits) {
    return (u32)(double_bits(bits) >> 52) - 1023;
}

static inline u32 reversed(u32 bits) {
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(bits);
}

/* Each nibble of the selector picks a byte, or with its top bit set, that byte's sign. */
static inline u32 permuted_byte(u32 low, u32 high, u32 selector, u32 index) {
    u32 nibble = selector >> (4 * index);
    u32 byte = (nibble & 4 ? high : low) >> (8 * (nibble & 3)) & 0xff;
    return (nibble & 8 ? (byte >> 7) * 0xff : byte) << (8 * index);
}

static inline u32 permuted(u32 low, u32 high, u32 selector) {
    return permuted_byte(low, high, selector, 0) | permuted_byte(low, high, selector, 1) |
           permuted_byte(low, high, selector, 2) | permuted_byte(low, high, selector, 3);
}

static inline s64 clamped(s64 value, s64 least, s64 most) {
    return CLAMP(value, least, most);
}

/* The product of two polynomials over GF(2). */
static inline unsigned __int128 carryless_product(u64 a, u64 b) {
    unsigned __int128 product = 0;
    for (; b; b &= b - 1)
        product ^= (unsigned __int128)a << __builtin_ctzll(b);
    return product;
}

/* An element of a packed word, by its type and index. */
#define ELEMENT_u8(word, i) ((s32)((word) >> (8 * (i)) & 0xff))
#define ELEMENT_s8(word, i) ((s32)((word) << (24 - 8 * (i))) >> 24)
#define ELEMENT_u16(word, i) ((s32)((word) >> (16 * (i)) & 0xffff))
#define ELEMENT_s16(word, i) ((s32)((word) << (16 - 16 * (i))) >> 16)

#define LIMITS_u8 0, UINT8_MAX
#define LIMITS_s8 INT8_MIN, INT8_MAX
#define LIMITS_u16 0, UINT16_MAX
#define LIMITS_s16 INT16_MIN, INT16_MAX
#define LIMITS_u32 0, UINT32_MAX
#define LIMITS_s32 INT32_MIN, INT32_MAX
#define SATURATED(value, T) clamped(value, LIMITS_##T)

/* Functions of two elements of type T. */
#define SUM(x, y, T) ((x) + (y))
#define DIFFERENCE(x, y, T) ((x) - (y))
#define SATURATED_SUM(x, y, T) SATURATED((x) + (y), T)
#define SATURATED_DIFFERENCE(x, y, T) SATURATED((x) - (y), T)
#define LESSER(x, y, T) MIN(x, y)
#define GREATER(x, y, T) MAX(x, y)
#define DISTANCE(x, y, T) ((u32)MAX(x, y) - (u32)MIN(x, y))

/* F of the elements of a and b with that index, and the word that has each such result. */
#define OF_ELEMENTS(F, T, i) ((u32)F(ELEMENT_##T(a, i), ELEMENT_##T(b, i), T))
#define EACH_HALF(F, T) ((OF_ELEMENTS(F, T, 0) & 0xffff) | OF_ELEMENTS(F, T, 1) << 16)
#define EACH_BYTE(F, T)                                                                            \
    ((OF_ELEMENTS(F, T, 0) & 0xff) | (OF_ELEMENTS(F, T, 1) & 0xff) << 8 |                          \
     (OF_ELEMENTS(F, T, 2) & 0xff) << 16 | OF_ELEMENTS(F, T, 3) << 24)

#define PRODUCT(A, B, i) ((u32)(ELEMENT_##A(a, i) * ELEMENT_##B(b, i)))

// clang-format off
/* The ex form compares the high words of two pairs. Where they are equal, the low words decide, and
 * c is their verdict. */
#define COMPARISON(X, test, is, N, T32, T64) \
    OP2(X, setp_##test##_##N##32, s32, T32, T32, PREDICATE(a is b)) \
    OP2(X, setp_##test##_##N##64, s32, T64, T64, PREDICATE(a is b)) \
    OP3(X, setp_ex_##test##_##N##32, s32, T32, T32, s32, a == b ? c : PREDICATE(a is b))

#define SIGNED_OR_NOT(X, N) \
    COMPARISON(X, lt, <, N, N##32, N##64) \
    COMPARISON(X, le, <=, N, N##32, N##64) \
    COMPARISON(X, gt, >, N, N##32, N##64) \
    COMPARISON(X, ge, >=, N, N##32, N##64) \
    OP2(X, min_##N##32, u32, N##32, N##32, MIN(a, b)) \
    OP2(X, max_##N##32, u32, N##32, N##32, MAX(a, b)) \
    OP2(X, min_##N##64, u64, N##64, N##64, MIN(a, b)) \
    OP2(X, max_##N##64, u64, N##64, N##64, MAX(a, b)) \
    OP2(X, min_##N##16x2, u32, u32, u32, EACH_HALF(LESSER, N##16)) \
    OP2(X, max_##N##16x2, u32, u32, u32, EACH_HALF(GREATER, N##16)) \
    OP2(X, min_##N##8x4, u32, u32, u32, EACH_BYTE(LESSER, N##8)) \
    OP2(X, max_##N##8x4, u32, u32, u32, EACH_BYTE(GREATER, N##8)) \
    OP2(X, add_sat_##N##32, u32, N##32, N##32, SATURATED((s64)a + b, N##32)) \
    OP2(X, add_sat_##N##16x2, u32, u32, u32, EACH_HALF(SATURATED_SUM, N##16)) \
    OP2(X, add_sat_##N##8x4, u32, u32, u32, EACH_BYTE(SATURATED_SUM, N##8)) \
    OP2(X, sub_sat_##N##8x4, u32, u32, u32, EACH_BYTE(SATURATED_DIFFERENCE, N##8)) \
    OP3(X, sad_##N##32, u32, N##32, N##32, u32, DISTANCE(a, b, N##32) + c) \
    OP2(X, mul_wide_##N##32, u64, N##32, N##32, (N##64)a * b) \
    OP3(X, mad_wide_##N##32, u64, N##32, N##32, u64, (u64)((N##64)a * b) + c) \
    OP1(X, extend_##N##8, u32, u32, ELEMENT_##N##8(a, 0)) \
    OP1(X, extend_##N##16, u32, u32, ELEMENT_##N##16(a, 0)) \
    OP1(X, extend_##N##32, u64, N##32, a)

#define DOT_PRODUCTS(X, A, B) \
    OP3(X, dp2a_##A##16_##B##8, u32, u32, u32, u32, PRODUCT(A##16, B##8, 0) + PRODUCT(A##16, B##8, 1) + c) \
    OP3(X, dp4a_##A##8_##B##8, u32, u32, u32, u32, \
        PRODUCT(A##8, B##8, 0) + PRODUCT(A##8, B##8, 1) + PRODUCT(A##8, B##8, 2) + PRODUCT(A##8, B##8, 3) + c)

/* `carries` counts how often a sum wraps. Its last source is a small number. */
#define OF_WIDTH(X, N, U) \
    OP3(X, selp_b##N, U, U, U, u32, c ? a : b) \
    OP1(X, not_b##N, U, U, ~a) \
    OP2(X, add_b##N, U, U, U, a + b) \
    OP2(X, sub_b##N, U, U, U, a - b) \
    OP3(X, add3_b##N, U, U, U, U, a + b + c) \
    OP4(X, carries_b##N, u32, U, U, U, u32, (a + b < b) + (a + b + c < c) + (a + b + c + d < d))

#define LOGIC(X) \
    OP2(X, and_b32, u32, u32, u32, a & b) \
    OP2(X, or_b32, u32, u32, u32, a | b) \
    OP2(X, xor_b32, u32, u32, u32, a ^ b) \
    OP2(X, nand_b32, u32, u32, u32, ~(a & b)) \
    OP2(X, nor_b32, u32, u32, u32, ~(a | b)) \
    OP2(X, xnor_b32, u32, u32, u32, ~(a ^ b)) \
    OP2(X, and_not_b32, u32, u32, u32, a & ~b) \
    OP2(X, or_not_b32, u32, u32, u32, a | ~b) \
    OP3(X, and3_b32, u32, u32, u32, u32, a & b & c) \
    OP3(X, or3_b32, u32, u32, u32, u32, a | b | c) \
    OP3(X, xor3_b32, u32, u32, u32, u32, a ^ b ^ c) \
    OP3(X, and_or_b32, u32, u32, u32, u32, (a & b) | c) \
    OP3(X, and_xor_b32, u32, u32, u32, u32, (a & b) ^ c) \
    OP3(X, or_and_b32, u32, u32, u32, u32, (a | b) & c) \
    OP3(X, xor_and_b32, u32, u32, u32, u32, (a ^ b) & c) \
    OP3(X, and_not_or_b32, u32, u32, u32, u32, (a & ~b) | c) \
    OP3(X, select_bits_b32, u32, u32, u32, u32, (a & c) | (b & ~c))

#define BITS(X) \
    OP2(X, shl_b32, u32, u32, u32, shifted_left(a, b)) \
    OP2(X, shr_b32, u32, u32, u32, shifted_right(a, b)) \
    OP2(X, shr_s32, u32, u32, u32, shifted_right_signed(a, b)) \
    OP3(X, shf_l_b32, u32, u32, u32, u32, funnel_left(a, b, c)) \
    OP3(X, shf_r_b32, u32, u32, u32, u32, funnel_right(a, b, c)) \
    OP3(X, shf_r_s32, u32, u32, u32, u32, c < 32 ? funnel_right(a, b, c) : shifted_right_signed(b, c - 32)) \
    OP1(X, popc_b32, u32, u32, __builtin_popcount(a)) \
    OP1(X, bfind_u32, u32, u32, a ? leading_one(a) : UINT32_MAX) \
    OP1(X, bfind_shiftamt_u32, u32, u32, a ? 31 - leading_one(a) : UINT32_MAX) \
    OP1(X, brev_b32, u32, u32, reversed(a)) \
    OP2(X, bmsk_b32, u32, u32, u32, shifted_left(low_bits(b), a)) \
    OP2(X, szext_u32, u32, u32, u32, a & low_bits(b)) \
    OP2(X, szext_s32, u32, u32, u32, sign_extended(a, b)) \
    OP3(X, prmt_b32, u32, u32, u32, u32, permuted(a, b, c))

#define PARTS(X) \
    OP1(X, low_b64, u32, u64, a) \
    OP1(X, high_b64, u32, u64, a >> 32) \
    OP2(X, join_b64, u64, u32, u32, (u64)b << 32 | a) \
    OP1(X, low_b32, u32, u32, a & 0xffff) \
    OP1(X, high_b32, u32, u32, a >> 16) \
    OP2(X, join_b32, u32, u32, u32, (a & 0xffff) | b << 16) \
    OP2(X, join_low_high_b32, u32, u32, u32, (a & 0xffff) | (b & 0xffff0000)) \
    OP2(X, join_high_low_b32, u32, u32, u32, a >> 16 | b << 16) \
    OP2(X, join_high_high_b32, u32, u32, u32, a >> 16 | (b & 0xffff0000))

#define INTEGER_OPCODES(X) \
    OP1(X, mov_b32, u32, u32, a) \
    OP1(X, abs_s32, u32, u32, (s32)a < 0 ? -a : a) \
    OP2(X, mul_lo_b32, u32, u32, u32, a * b) \
    OP3(X, mad_lo_b32, u32, u32, u32, u32, a * b + c) \
    OP3(X, clmad_lo_b64, u64, u64, u64, u64, carryless_product(a, b) ^ c) \
    OP3(X, clmad_hi_b64, u64, u64, u64, u64, carryless_product(a, b) >> 64 ^ c) \
    OP2(X, sub_sat_s32, u32, s32, s32, SATURATED((s64)a - b, s32)) \
    OP2(X, add_b16x2, u32, u32, u32, EACH_HALF(SUM, u16)) \
    OP2(X, sub_b16x2, u32, u32, u32, EACH_HALF(DIFFERENCE, u16)) \
    OP2(X, add_b8x4, u32, u32, u32, EACH_BYTE(SUM, u8)) \
    OP2(X, sub_b8x4, u32, u32, u32, EACH_BYTE(DIFFERENCE, u8)) \
    OP2(X, absdiff_u8x4, u32, u32, u32, EACH_BYTE(DISTANCE, u8)) \
    COMPARISON(X, eq, ==, b, u32, u64) \
    COMPARISON(X, ne, !=, b, u32, u64) \
    SIGNED_OR_NOT(X, u) \
    SIGNED_OR_NOT(X, s) \
    DOT_PRODUCTS(X, u, u) \
    DOT_PRODUCTS(X, u, s) \
    DOT_PRODUCTS(X, s, u) \
    DOT_PRODUCTS(X, s, s) \
    OF_WIDTH(X, 32, u32) \
    OF_WIDTH(X, 64, u64) \
    LOGIC(X) \
    BITS(X) \
    PARTS(X)
// clang-format on

DEFINE_OPCODES(integer_opcodes, INTEGER_OPCODES);
