/* Integer, logic and move instructions. Those named b32 or b64 serve both signs. */
#include "harness/emulator/opcodes.h"

static inline u64 low_bits(u32 count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* bfe: bits past the top of the value repeat the sign, or are zero. */
static inline u64 extract(u64 value, u32 position, u32 length, u32 width, bool is_signed) {
    u32 kept = position < width ? MIN(length, width - position) : 0;
    bool negative = is_signed && length > 0 && (value >> MIN(position + length - 1, width - 1) & 1);
    return (value >> (position & 63) & low_bits(kept)) | (negative ? ~low_bits(kept) : 0);
}

static inline u64 insert(u64 field, u64 base, u32 position, u32 length) {
    u64 mask = position < 64 ? low_bits(length) << (position & 63) : 0;
    return (base & ~mask) | (field << (position & 63) & mask);
}

static inline u64 joined(u32 low, u32 high) {
    return (u64)high << 32 | low;
}

static inline u64 reversed(u64 bits) {
    u64 result = 0;
    for (u64 i = 0; i < 64; i++)
        result |= (bits >> i & 1) << (63 - i);
    return result;
}

/* prmt: each nibble picks a byte, or with its top bit set, that byte's sign. */
static inline u32 permute(u64 bytes, u32 selector) {
    u32 result = 0;
    for (u32 i = 0; i < 4; i++) {
        u32 nibble = selector >> (4 * i);
        u32 byte = (u32)(bytes >> (8 * (nibble & 7))) & 0xff;
        result |= (nibble & 8 ? (byte >> 7) * 0xff : byte) << (8 * i);
    }
    return result;
}

/* lop3: the bits of a, b and c index the table. */
static inline u32 look_up(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (u32 i = 0; i < 8; i++)
        result |= -(table >> i & 1) & (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
    return result;
}

/* PTX leaves division by zero unspecified; here it gives all ones. */
// clang-format off
#define SIGNED_OR_NOT(X, T, U) \
    OP2(X, min_##T, INTEGER, T, T, T, MIN(a, b)) \
    OP2(X, max_##T, INTEGER, T, T, T, MAX(a, b)) \
    OP2(X, div_##T, DIVIDE, U, T, T, b == 0 ? (U)-1 : (T)-1 < 1 && b == (T)-1 ? -(U)a : (U)(a / b)) \
    OP2(X, rem_##T, DIVIDE, U, T, T, b == 0 ? (U)-1 : (T)-1 < 1 && b == (T)-1 ? 0 : (U)(a % b)) \
    OP3(X, sad_##T, INTEGER, U, T, T, U, (U)MAX(a, b) - (U)MIN(a, b) + c) \
    OP2(X, setp_lt_##T, INTEGER, s32, T, T, PREDICATE(a < b)) \
    OP2(X, setp_le_##T, INTEGER, s32, T, T, PREDICATE(a <= b)) \
    OP2(X, setp_gt_##T, INTEGER, s32, T, T, PREDICATE(a > b)) \
    OP2(X, setp_ge_##T, INTEGER, s32, T, T, PREDICATE(a >= b))

#define OF_WIDTH(X, N, U, S, WIDE_U, WIDE_S) \
    SIGNED_OR_NOT(X, U, U) \
    SIGNED_OR_NOT(X, S, U) \
    OP1(X, mov_b##N, FREE, U, U, a) \
    OP3(X, selp_b##N, INTEGER, U, U, U, u32, c ? a : b) \
    OP2(X, add_b##N, INTEGER, U, U, U, a + b) \
    OP2(X, sub_b##N, INTEGER, U, U, U, a - b) \
    OP1(X, neg_b##N, INTEGER, U, U, -a) \
    OP1(X, abs_s##N, INTEGER, U, U, (S)a < 0 ? -a : a) \
    OP2(X, mul_lo_b##N, INTEGER, U, U, U, a * b) \
    OP3(X, mad_lo_b##N, INTEGER, U, U, U, U, a * b + c) \
    OP2(X, mul_hi_u##N, INTEGER, U, U, U, (WIDE_U)a * b >> (N)) \
    OP2(X, mul_hi_s##N, INTEGER, U, S, S, (WIDE_S)a * b >> (N)) \
    OP3(X, mad_hi_u##N, INTEGER, U, U, U, U, (U)((WIDE_U)a * b >> (N)) + c) \
    OP3(X, mad_hi_s##N, INTEGER, U, S, S, U, (U)((WIDE_S)a * b >> (N)) + c) \
    OP2(X, and_b##N, INTEGER, U, U, U, a & b) \
    OP2(X, or_b##N, INTEGER, U, U, U, a | b) \
    OP2(X, xor_b##N, INTEGER, U, U, U, a ^ b) \
    OP1(X, not_b##N, INTEGER, U, U, ~a) \
    OP2(X, shl_b##N, INTEGER, U, U, u32, b < (N) ? a << (U)b : 0) \
    OP2(X, shr_b##N, INTEGER, U, U, u32, b < (N) ? a >> (U)b : 0) \
    OP2(X, shr_s##N, INTEGER, U, S, u32, a >> (S)MIN(b, (N) - 1)) \
    OP3(X, bfe_u##N, INTEGER, U, U, u32, u32, extract(a, b & 0xff, c & 0xff, N, false)) \
    OP3(X, bfe_s##N, INTEGER, U, U, u32, u32, extract(a, b & 0xff, c & 0xff, N, true)) \
    OP4(X, bfi_b##N, INTEGER, U, U, U, u32, u32, insert(a, b, c & 0xff, d & 0xff)) \
    OP1(X, clz_b##N, INTEGER, u32, U, a ? __builtin_clzll(a) - (64 - (N)) : (N)) \
    OP1(X, brev_b##N, INTEGER, U, U, reversed(a) >> (64 - (N))) \
    OP1(X, bfind_u##N, INTEGER, u32, U, a ? 63 - __builtin_clzll(a) : -1) \
    OP1(X, bfind_shiftamt_u##N, INTEGER, u32, U, a ? __builtin_clzll(a) - (64 - (N)) : -1) \
    OP1(X, popc_b##N, INTEGER, u32, U, __builtin_popcountll(a)) \
    OP2(X, setp_eq_b##N, INTEGER, s32, U, U, PREDICATE(a == b)) \
    OP2(X, setp_ne_b##N, INTEGER, s32, U, U, PREDICATE(a != b))

#define INTEGER_OPCODES(X) \
    OF_WIDTH(X, 32, u32, s32, u64, s64) \
    OF_WIDTH(X, 64, u64, s64, unsigned __int128, __int128) \
    OP2(X, mul_wide_u32, INTEGER, u64, u32, u32, (u64)a * b) \
    OP2(X, mul_wide_s32, INTEGER, u64, s32, s32, (s64)a * b) \
    OP3(X, mad_wide_u32, INTEGER, u64, u32, u32, u64, (u64)a * b + c) \
    OP3(X, mad_wide_s32, INTEGER, u64, s32, s32, u64, (u64)((s64)a * b) + c) \
    OP3(X, shf_l_wrap_b32, INTEGER, u32, u32, u32, u32, joined(a, b) << (u64)(c & 31) >> 32) \
    OP3(X, shf_r_wrap_b32, INTEGER, u32, u32, u32, u32, joined(a, b) >> (u64)(c & 31)) \
    OP3(X, shf_l_clamp_b32, INTEGER, u32, u32, u32, u32, joined(a, b) << (u64)MIN(c, 32) >> 32) \
    OP3(X, shf_r_clamp_b32, INTEGER, u32, u32, u32, u32, joined(a, b) >> (u64)MIN(c, 32)) \
    OP4(X, lop3_b32, INTEGER, u32, u32, u32, u32, u32, look_up(a, b, c, d)) \
    OP3(X, prmt_b32, INTEGER, u32, u32, u32, u32, permute(joined(a, b), c)) \
    /* Steps that the decoder splits other instructions into. */ \
    OP3(X, carrying_b32, INTEGER, u64, u32, u32, u32, (u64)a + b + (c & 1)) \
    OP3(X, borrowing_b32, INTEGER, u64, u32, u32, u32, (u64)a - b - (c & 1)) \
    OP1(X, extend_u8, FREE, u32, u32, a & 0xff) \
    OP1(X, extend_s8, FREE, s32, u32, (s32)(a << 24) >> 24) \
    OP1(X, extend_u16, FREE, u32, u32, a & 0xffff) \
    OP1(X, extend_s16, FREE, s32, u32, (s32)(a << 16) >> 16) \
    OP1(X, extend_u32, FREE, u64, u32, a) \
    OP1(X, extend_s32, FREE, s64, s32, a) \
    OP1(X, low_b64, FREE, u32, u64, a) \
    OP1(X, high_b64, FREE, u32, u64, a >> 32) \
    OP2(X, join_b64, FREE, u64, u32, u32, joined(a, b)) \
    OP1(X, low_b32, FREE, u32, u32, a & 0xffff) \
    OP1(X, high_b32, FREE, u32, u32, a >> 16) \
    OP2(X, join_b32, FREE, u32, u32, u32, b << 16 | (a & 0xffff))
// clang-format on

DEFINE_OPCODES(integer_opcodes, INTEGER_OPCODES);
