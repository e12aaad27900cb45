/* Integer instructions of PTX and intrinsics of CUDA, each with its result in plain C, as the PTX
 * manual and CUDA's math API describe it. For test_integer_instructions.c.
 *
 * The inputs A, B and C have 64 bits. a, b and c are their low words, and x and y are the low
 * halves of a and b. In C, a leading s makes one signed. N, which is %4 in PTX, is a constant byte.
 */
#pragma once

#include "tests/integer_models.h"

#define JOINED ((u64)b << 32 | a)
#define LOW24(word, width) ((s64)bit_field(word, 64, 0, 24, (width) < 0))

// clang-format off

/* X(name, PTX, C). The PTX of a WORD case sets r, and that of a PAIR case sets R. It may use the
 * words t and u, the pairs T and U, the halves h and k, and the predicates p and q. */
#define COMPARISON_CASES(WORD, test, is) \
    WORD(test##_s32, "setp." #test ".s32 p,a,b; selp.b32 r,c,7,p;", sa is sb ? c : 7) \
    WORD(test##_u32, "set." #test ".u32.u32 r,a,b;", -(a is b)) \
    WORD(test##_s64, "set." #test ".u32.s64 r,A,B;", -(sA is sB)) \
    WORD(test##_u64, "setp." #test ".u64 p,A,B; selp.b32 r,1,0,p;", A is B)

#define COMBINATION_CASES(WORD, how, with) \
    WORD(how##_b32, #how ".b32 r,a,b;", a with b) \
    WORD(how##_setp, "setp.lt.s32 q,c,0; setp.gt." #how ".s32 p|q,a,b,!q; selp.b32 t,1,0,p; selp.b32 u,6,4,q; add.u32 r,t,u;", \
         4 + ((sa > sb) with (sc >= 0)) + 2 * ((sa <= sb) with (sc >= 0))) \
    WORD(how##_setp64, "setp.lt.s32 q,c,0; setp.le." #how ".u64 p,A,B,q; selp.b32 r,a,c,p;", ((A <= B) with (sc < 0)) ? a : c) \
    WORD(how##_pred, "setp.lt.s32 p,a,b; setp.lt.u32 q,b,c; selp.b32 t,1,0,p; selp.b32 u,t,2,q; not.pred q,q; " #how ".pred p,p,q; selp.b32 r,u,c,p;", \
         ((sa < sb) with (b >= c)) ? (b < c ? sa < sb : 2) : c)

#define FIXED_PERMUTATION(WORD, selector) \
    WORD(prmt_##selector, "prmt.b32 t,a,b," #selector "; prmt.b32 u,c,0," #selector "; xor.b32 r,t,u;", \
         picked_bytes(a, b, selector) ^ picked_bytes(c, 0, selector))

/* The length of szext is a sum because, for sm_75, ptxas turns one that is a parameter into a
 * constant of a bank that does not exist. */
#define PTX_CASES(WORD, PAIR) \
    WORD(add, "add.u32 r,a,b;", a + b) \
    WORD(add3, "add.u32 t,a,b; sub.u32 r,t,c;", a + b - c) \
    WORD(sub3, "add.u32 t,a,b; sub.u32 r,c,t;", c - a - b) \
    WORD(neg, "neg.s32 r,a;", -a) \
    WORD(abs, "abs.s32 r,a;", labs(sa)) \
    WORD(add_sat, "add.sat.s32 r,a,b;", saturated((s64)sa + sb, -32)) \
    WORD(sub_sat, "sub.sat.s32 r,a,b;", saturated((s64)sa - sb, -32)) \
    WORD(carry, "add.cc.u32 t,a,b; addc.cc.u32 u,c,t; addc.u32 r,u,0;", c + a + b + (a + b < a) + (((u64)c + (a + b) + (a + b < a)) >> 32)) \
    WORD(borrow, "sub.cc.u32 t,a,b; subc.cc.u32 u,c,t; subc.u32 r,u,0;", c - (a - b) - (a < b) - ((s64)c - (a - b) - (a < b) < 0)) \
    PAIR(add64, "add.u64 R,A,B;", A + B) \
    PAIR(sub64, "sub.u64 R,A,B;", A - B) \
    PAIR(add3_64, "add.u64 T,A,B; add.u64 R,T,C;", A + B + C) \
    PAIR(sub3_64, "sub.u64 T,A,B; sub.u64 R,T,C;", A - B - C) \
    PAIR(neg64, "neg.s64 R,A;", -A) \
    PAIR(abs64, "abs.s64 R,A;", sA < 0 ? -A : A) \
    PAIR(carry64, "add.cc.u64 T,A,B; addc.u64 R,C,T;", C + A + B + (A + B < A)) \
    PAIR(borrow64, "sub.cc.u64 T,A,B; subc.u64 R,C,T;", C - (A - B) - (A < B)) \
    WORD(mul, "mul.lo.u32 r,a,b;", a * b) \
    WORD(mad, "mad.lo.s32 r,a,b,c;", a * b + c) \
    WORD(mul_sub, "mul.lo.s32 t,a,b; sub.s32 r,t,c;", a * b - c) \
    WORD(mul_hi_u, "mul.hi.u32 r,a,b;", (u64)a * b >> 32) \
    WORD(mul_hi_s, "mul.hi.s32 r,a,b;", (s64)sa * sb >> 32) \
    WORD(mad_hi_u, "mad.hi.u32 r,a,b,c;", ((u64)a * b >> 32) + c) \
    WORD(mad_hi_s, "mad.hi.s32 r,a,b,c;", ((s64)sa * sb >> 32) + c) \
    WORD(mad_hi_sat, "mad.hi.sat.s32 r,a,b,c;", saturated(((s64)sa * sb >> 32) + sc, -32)) \
    WORD(mad_lo_cc, "mad.lo.cc.u32 t,a,b,c; madc.hi.u32 r,a,b,t;", (((u64)a * b + c) >> 32) + (a * b + c)) \
    WORD(mad_hi_cc, "mad.hi.cc.s32 t,a,b,c; madc.lo.u32 r,a,b,t;", (u64)a * b + (u64)(u32)((s64)sa * sb >> 32) + c + (((u64)(u32)((s64)sa * sb >> 32) + c) >> 32)) \
    WORD(madc_cc, "add.cc.u32 t,a,c; madc.hi.cc.u32 u,a,b,c; addc.u32 r,u,0;", (((u64)a * b >> 32) + c + (a + c < a)) * 0x100000001 >> 32) \
    PAIR(mul_wide_u, "mul.wide.u32 R,a,b;", (u64)a * b) \
    PAIR(mul_wide_s, "mul.wide.s32 R,a,b;", (s64)sa * sb) \
    PAIR(mad_wide_u, "mad.wide.u32 R,a,b,C;", (u64)a * b + C) \
    PAIR(mad_wide_s, "mad.wide.s32 R,a,b,C;", (u64)((s64)sa * sb) + C) \
    PAIR(wide_sub, "mul.wide.s32 T,a,b; sub.s64 R,T,C;", (u64)((s64)sa * sb) - C) \
    PAIR(mad64, "mad.lo.u64 R,A,B,C;", A * B + C) \
    PAIR(mul_hi_u64, "mul.hi.u64 R,A,B;", (u128)A * B >> 64) \
    PAIR(mad_hi_s64, "mad.hi.s64 R,A,B,C;", ((s128)sA * sB >> 64) + C) \
    PAIR(mad_cc64, "mad.lo.cc.u64 T,A,B,C; madc.hi.u64 R,A,B,T;", (((u128)A * B + C) >> 64) + (A * B + C)) \
    WORD(mul24_lo, "mul24.lo.s32 r,a,b;", LOW24(a, -24) * LOW24(b, -24)) \
    WORD(mul24_hi, "mul24.hi.s32 r,a,b;", LOW24(a, -24) * LOW24(b, -24) >> 16) \
    WORD(mad24_hi, "mad24.hi.u32 r,a,b,c;", (LOW24(a, 24) * LOW24(b, 24) >> 16) + c) \
    WORD(div_u, "max.u32 t,b,1; div.u32 r,a,t;", a / MAX(b, 1)) \
    WORD(div_s, "or.b32 t,b,2; and.b32 t,t,-2; div.s32 r,a,t;", sa / ((sb | 2) & -2)) \
    WORD(rem_s, "max.s32 t,b,1; rem.s32 r,a,t;", sa % MAX(sb, 1)) \
    WORD(div_7, "div.s32 t,a,7; rem.u32 u,b,7; div.s32 r,c,16; add.u32 t,t,u; xor.b32 r,r,t;", ((u32)(sa / 7) + b % 7) ^ (u32)(sc / 16)) \
    PAIR(div_u64, "max.u64 T,B,1; div.u64 R,A,T;", A / MAX(B, 1)) \
    PAIR(rem_s64, "max.s64 T,B,1; rem.s64 R,A,T;", sA % MAX(sB, 1)) \
    PAIR(rem_high_word, "max.s64 T,0x7300000000,1; rem.s64 R,A,T;", sA % 0x7300000000) \
    PAIR(convert_high_word, "cvt.rp.f64.s64 T,0xf000100000000000; xor.b64 R,T,A;", double_bits((double)(s64)0xf000100000000000) ^ A) \
    PAIR(div_7_64, "div.s64 T,A,7; rem.u64 U,B,1000; div.s64 R,C,32; add.u64 T,T,U; xor.b64 R,R,T;", ((u64)(sA / 7) + B % 1000) ^ (u64)(sC / 32)) \
    WORD(min_s, "min.s32 r,a,b;", MIN(sa, sb)) \
    WORD(max_u, "max.u32 r,a,b;", MAX(a, b)) \
    WORD(min3_u, "min.u32 t,a,b; min.u32 r,t,c;", MIN(MIN(a, b), c)) \
    WORD(max3_s, "max.s32 t,a,b; max.s32 r,t,c;", MAX(MAX(sa, sb), sc)) \
    WORD(sub_max, "sub.s32 t,a,b; max.s32 r,t,c;", MAX((s32)(a - b), sc)) \
    WORD(min_or_max, "setp.lt.s32 p,c,0; min.s32 t,a,b; max.s32 u,a,b; selp.b32 r,t,u,p;", sc < 0 ? MIN(sa, sb) : MAX(sa, sb)) \
    PAIR(min_s64, "min.s64 R,A,B;", MIN(sA, sB)) \
    PAIR(max_u64, "max.u64 R,A,B;", MAX(A, B)) \
    WORD(sad_u, "sad.u32 r,a,b,c;", labs((s64)a - b) + c) \
    WORD(sad_s, "sad.s32 r,a,b,c;", labs((s64)sa - sb) + c) \
    PAIR(sad_s64, "sad.s64 R,A,B,C;", (sA < sB ? B - A : A - B) + C) \
    WORD(scaled, "shl.b32 t,a,5; add.u32 r,t,b;", 32 * a + b) \
    WORD(scaled_sub, "shl.b32 t,a,23; sub.u32 r,b,t;", b - (a << 23)) \
    WORD(scaled_down, "shr.u32 t,a,5; add.u32 u,t,b; shr.s32 t,c,9; add.u32 r,t,u;", (a >> 5) + b + (u32)(sc >> 9)) \
    PAIR(scaled64, "shl.b64 T,A,3; add.u64 R,T,B;", 8 * A + B) \
    PAIR(scaled_sub64, "shl.b64 T,A,3; sub.u64 R,B,T;", B - 8 * A) \
    PAIR(scaled_less64, "shl.b64 T,A,3; sub.u64 R,T,B;", 8 * A - B) \
    PAIR(scaled_index, "cvt.s64.s32 T,a; shl.b64 T,T,2; add.u64 U,T,B; cvt.s64.s32 T,c; add.u64 R,U,T;", (u64)(4L * sa + sc) + B) \
    COMPARISON_CASES(WORD, eq, ==) \
    COMPARISON_CASES(WORD, ne, !=) \
    COMPARISON_CASES(WORD, lt, <) \
    COMPARISON_CASES(WORD, le, <=) \
    COMPARISON_CASES(WORD, gt, >) \
    COMPARISON_CASES(WORD, ge, >=) \
    COMBINATION_CASES(WORD, and, &) \
    COMBINATION_CASES(WORD, or, |) \
    COMBINATION_CASES(WORD, xor, ^) \
    WORD(test_bits, "and.b32 t,a,b; setp.ne.u32 p,t,0; selp.b32 r,c,t,p;", a & b ? c : 0) \
    WORD(flags, "and.b32 t,a,2; setp.ne.u32 p,t,0; @p add.u32 r,r,b; and.b32 t,a,4; setp.ne.u32 p,t,0; @p xor.b32 r,r,c; " \
                "and.b32 t,a,8; setp.eq.u32 p,t,0; @p add.u32 r,r,c; and.b32 t,a,32; setp.ne.u32 p,t,0; @p xor.b32 r,r,b;", \
         (((a & 2 ? b : 0) ^ (a & 4 ? c : 0)) + (a & 8 ? 0 : c)) ^ (a & 32 ? b : 0)) \
    WORD(slct, "slct.b32.s32 r,a,b,c;", sc >= 0 ? a : b) \
    PAIR(selp64, "setp.lt.s32 p,c,0; selp.b64 R,A,B,p;", sc < 0 ? A : B) \
    PAIR(selp_f64, "setp.lt.s32 p,c,0; selp.f64 R,A,B,p;", sc < 0 ? A : B) \
    WORD(selp_f32, "setp.lt.s32 p,c,0; selp.f32 r,a,b,p;", sc < 0 ? a : b) \
    WORD(selp_signs, "setp.lt.s32 p,c,0; and.b32 t,a,0xbfffffff; and.b32 u,b,0xbfffffff; neg.f32 t,t; abs.f32 u,u; selp.f32 r,t,u,p;", \
         sc < 0 ? (a & 0xbfffffff) ^ 0x80000000 : b & 0x3fffffff) \
    WORD(selp_nan, "setp.lt.s32 p,c,0; selp.f32 r,0fff801234,a,p;", sc < 0 ? 0xff801234 : a) \
    WORD(lop3, "lop3.b32 r,a,b,c,%4;", by_truth_table(a, b, c, N)) \
    WORD(cnot, "cnot.b32 r,a;", !a) \
    PAIR(logic64, "not.b64 T,A; and.b64 U,T,B; xor.b64 R,U,C;", (~A & B) ^ C) \
    WORD(shl, "shl.b32 r,a,b;", b < 32 ? a << b : 0) \
    WORD(shr_u, "shr.u32 r,a,b;", b < 32 ? a >> b : 0) \
    WORD(shr_s, "shr.s32 r,a,b;", sa >> MIN(b, 31)) \
    WORD(shl_wrap, "and.b32 t,b,31; shl.b32 r,a,t;", a << b % 32) \
    WORD(shr_wrap, "and.b32 t,b,31; shr.s32 r,a,t;", sa >> b % 32) \
    PAIR(shl64, "shl.b64 R,A,b;", b < 64 ? A << b : 0) \
    PAIR(shr_u64, "shr.u64 R,A,b;", b < 64 ? A >> b : 0) \
    PAIR(shr_s64, "shr.s64 R,A,b;", sA >> MIN(b, 63)) \
    PAIR(shift_wrap64, "and.b32 t,b,63; shl.b64 T,A,t; shr.s64 U,C,t; xor.b64 R,T,U;", A << b % 64 ^ (u64)(sC >> b % 64)) \
    WORD(shf_l_wrap, "shf.l.wrap.b32 r,a,c,b;", ((u64)c << 32 | a) << b % 32 >> 32) \
    WORD(shf_r_wrap, "shf.r.wrap.b32 r,a,c,b;", ((u64)c << 32 | a) >> b % 32) \
    WORD(shf_l_clamp, "shf.l.clamp.b32 r,a,c,b;", ((u64)c << 32 | a) << MIN(b, 32) >> 32) \
    WORD(shf_r_clamp, "shf.r.clamp.b32 r,a,c,b;", ((u64)c << 32 | a) >> MIN(b, 32)) \
    WORD(popc, "popc.b32 r,a;", ones(a)) \
    WORD(popc_not, "not.b64 T,A; popc.b64 r,T;", ones(~A)) \
    WORD(clz, "clz.b32 r,a;", 32 - bit_length(a)) \
    WORD(clz64, "clz.b64 r,A;", 64 - bit_length(A)) \
    WORD(bfind_not, "not.b32 t,a; bfind.u32 r,t;", bit_length(~a) - 1) \
    WORD(bfind_s, "bfind.s32 r,a;", bit_length(sa < 0 ? ~a : a) - 1) \
    WORD(bfind_s64, "bfind.s64 r,A;", bit_length(sA < 0 ? ~A : A) - 1) \
    WORD(bfind_shift_u, "bfind.shiftamt.u32 r,a;", shift_amount(bit_length(a), 32)) \
    WORD(bfind_shift_s, "bfind.shiftamt.s32 r,a;", shift_amount(bit_length(sa < 0 ? ~a : a), 32)) \
    WORD(bfind_shift64, "bfind.shiftamt.u64 r,A;", shift_amount(bit_length(A), 64)) \
    WORD(brev, "brev.b32 r,a;", mirrored(a, 32)) \
    PAIR(brev64, "brev.b64 R,A;", mirrored(A, 64)) \
    WORD(fns, "and.b32 t,b,31; shr.s32 u,c,28; fns.b32 r,a,t,u;", nth_set_bit(a, sb & 31, sc >> 28)) \
    WORD(bfe_u, "bfe.u32 r,a,b,c;", bit_field(a, 32, b & 255, c & 255, false)) \
    WORD(bfe_s, "bfe.s32 r,a,b,c;", bit_field(a, 32, b & 255, c & 255, true)) \
    WORD(bfe_fixed, "bfe.s32 t,a,3,9; bfe.u32 u,b,7,11; add.u32 r,t,u;", bit_field(a, 32, 3, 9, true) + (b >> 7 & 2047)) \
    PAIR(bfe_s64, "and.b32 t,b,255; and.b32 u,c,255; bfe.s64 R,A,t,u;", bit_field(A, 64, b & 255, c & 255, true)) \
    WORD(bfi, "shr.u32 t,b,8; bfi.b32 r,a,c,b,t;", bits_inserted(a, c, 32, b & 255, b >> 8 & 255)) \
    PAIR(bfi64, "and.b32 t,b,63; and.b32 u,c,127; bfi.b64 R,A,C,t,u;", bits_inserted(A, C, 64, b & 63, c & 127)) \
    WORD(bmsk_clamp, "bmsk.clamp.b32 r,a,b;", bits_inserted(UINT32_MAX, 0, 32, MIN(a, 32), MIN(b, 32))) \
    WORD(bmsk_wrap, "bmsk.wrap.b32 r,a,b;", bits_inserted(UINT32_MAX, 0, 32, a % 32, b % 32)) \
    WORD(szext_clamp_s, "add.u32 t,b,1; szext.clamp.s32 r,a,t;", bit_field(a, 32, 0, MIN(b + 1, 32), true)) \
    WORD(szext_clamp_u, "add.u32 t,b,1; szext.clamp.u32 r,a,t;", bit_field(a, 32, 0, MIN(b + 1, 32), false)) \
    WORD(szext_wrap_s, "add.u32 t,b,1; szext.wrap.s32 r,a,t;", bit_field(a, 32, 0, (b + 1) % 32, true)) \
    WORD(szext_wrap_u, "add.u32 t,b,1; szext.wrap.u32 r,a,t;", bit_field(a, 32, 0, (b + 1) % 32, false)) \
    WORD(prmt, "prmt.b32 r,a,c,b;", picked_bytes(a, c, b)) \
    FIXED_PERMUTATION(WORD, 0x8880) \
    FIXED_PERMUTATION(WORD, 0x9910) \
    FIXED_PERMUTATION(WORD, 0x7770) \
    FIXED_PERMUTATION(WORD, 0x7710) \
    FIXED_PERMUTATION(WORD, 0x7732) \
    FIXED_PERMUTATION(WORD, 0x5410) \
    FIXED_PERMUTATION(WORD, 0x7610) \
    FIXED_PERMUTATION(WORD, 0x5432) \
    FIXED_PERMUTATION(WORD, 0x3276) \
    FIXED_PERMUTATION(WORD, 0x7214) \
    WORD(prmt_f4e, "prmt.b32.f4e r,a,b,c;", picked_by_mode(a, b, c, 0x6543543243213210)) \
    WORD(prmt_b4e, "prmt.b32.b4e r,a,b,c;", picked_by_mode(a, b, c, 0x0123701267015670)) \
    WORD(prmt_rc8, "prmt.b32.rc8 r,a,b,c;", picked_by_mode(a, b, c, 0x3333222211110000)) \
    WORD(prmt_ecl, "prmt.b32.ecl r,a,b,c;", picked_by_mode(a, b, c, 0x3333322232113210)) \
    WORD(prmt_ecr, "prmt.b32.ecr r,a,b,c;", picked_by_mode(a, b, c, 0x3210221011100000)) \
    WORD(prmt_rc16, "prmt.b32.rc16 r,a,b,c;", picked_by_mode(a, b, c, 0x3232101032321010)) \
    WORD(dp4a_us, "dp4a.u32.s32 r,a,b,c;", dot(a, 8, b, -8) + c) \
    WORD(dp4a_su, "dp4a.s32.u32 r,a,b,c;", dot(a, -8, b, 8) + c) \
    WORD(dp2a_lo_us, "dp2a.lo.u32.s32 r,a,b,c;", dot(a, 16, b, -8) + c) \
    WORD(dp2a_hi_su, "dp2a.hi.s32.u32 r,a,b,c;", dot(a, -16, b >> 16, 8) + c) \
    WORD(cvt_s8, "cvt.s32.s8 r,a;", element(a, -8, 0)) \
    WORD(cvt_s16, "cvt.s32.s16 r,x;", element(a, -16, 0)) \
    WORD(sat_u8, "cvt.sat.u8.s32 r,a;", saturated(sa, 8)) \
    WORD(sat_s8, "cvt.sat.s8.s32 r,a;", saturated(sa, -8)) \
    WORD(sat_u16, "cvt.sat.u16.s32 r,a;", saturated(sa, 16)) \
    WORD(sat_s16, "cvt.sat.s16.s32 r,a;", saturated(sa, -16)) \
    WORD(sat_s8_u32, "cvt.sat.s8.u32 r,a;", saturated(a, -8)) \
    WORD(sat_u8_s16, "cvt.sat.u8.s16 r,x;", saturated(element(a, -16, 0), 8)) \
    WORD(sat_u32, "cvt.sat.u32.s32 r,a;", saturated(sa, 32)) \
    WORD(sat_s32_s64, "cvt.sat.s32.s64 r,A;", saturated(sA, -32)) \
    WORD(pack_u16, "cvt.pack.sat.u16.s32 r,a,b;", packed(sa, sb, 0, 16)) \
    WORD(pack_s16, "cvt.pack.sat.s16.s32 r,a,b;", packed(sa, sb, 0, -16)) \
    WORD(pack_u8, "cvt.pack.sat.u8.s32.b32 r,a,b,c;", packed(sa, sb, c, 8)) \
    WORD(pack_s8, "cvt.pack.sat.s8.s32.b32 r,a,b,c;", packed(sa, sb, c, -8)) \
    WORD(pack_high, "shr.u32 t,c,16; cvt.pack.sat.s8.s32.b32 r,a,b,t;", packed(sa, sb, c >> 16, -8)) \
    WORD(pack_u4, "cvt.pack.sat.u4.s32.b32 r,a,b,c;", packed(sa, sb, c, 4)) \
    WORD(pack_s4, "cvt.pack.sat.s4.s32.b32 r,a,b,c;", packed(sa, sb, c, -4)) \
    WORD(pack_u2, "cvt.pack.sat.u2.s32.b32 r,a,b,c;", packed(sa, sb, c, 2)) \
    WORD(pack_s2, "cvt.pack.sat.s2.s32.b32 r,a,b,c;", packed(sa, sb, c, -2)) \
    WORD(halves, "add.u16 h,x,y; mul.lo.u16 k,x,y; mov.b32 r,{h,k};", (a + b) % 65536 + (a * b << 16)) \
    WORD(halves_s, "min.s16 h,x,y; abs.s16 k,x; mov.b32 r,{h,k};", (u16)MIN((s16)a, (s16)b) + (labs((s16)a) << 16)) \
    WORD(halves_shift, "shr.s16 h,x,3; mul.hi.u16 k,x,y; mov.b32 r,{h,k};", (u16)((s16)a >> 3) + (a % 65536 * (b % 65536) & 0xffff0000)) \
    WORD(halves_div, "max.u16 k,y,1; div.u16 h,x,k; mul.wide.s16 r,h,x;", (s16)((u16)a / MAX((u16)b, 1)) * (s16)a) \
    WORD(vadd, "vadd.s32.u32.s32.sat r,a.b1,b.h1;", element(a, 8, 1) + element(b, -16, 1)) \
    WORD(vsub, "vsub.u32.u32.u32.sat r,a,b;", saturated((s64)a - b, 32)) \
    WORD(vabsdiff, "vabsdiff.s32.s32.s32.add r,a,b,c;", labs((s64)sa - sb) + c) \
    WORD(vmax, "vmax.s32.s32.s32.min r,a.h0,b.b2,c;", MIN(MAX(element(a, -16, 0), element(b, -8, 2)), sc)) \
    WORD(vshr, "vshr.u32.u32.u32.clamp.add r,a,b,c;", ((u64)a >> MIN(b, 32)) + c) \
    WORD(vmad, "vmad.s32.s32.u32.shr7 r,a.h0,b.b0,c;", (element(a, -16, 0) * element(b, 8, 0) + sc) >> 7) \
    WORD(vset, "vset.s32.u32.lt r,a,b;", (s64)sa < (s64)b) \
    WORD(vabsdiff4_merge, "vabsdiff4.u32.u32.u32 t,a,b,c; and.b32 r,t,0xff0000ff;", distances(a & 255, b & 255, 8) | distances(a >> 24, b >> 24, 8) << 24) \
    WORD(vabsdiff4_add, "vabsdiff4.u32.u32.u32.add r,a,b,c;", distances(a, b, 8) + c)

/* EACH(function, arguments, width, C) gives each element of the result from the elements i, j and k
 * of a, b and c. The width w is negative where they are signed. */
#define SIGNED_OR_NOT(EACH, name, n, width, value) \
    EACH(__v##name##s##n, "a, b", -(width), value) \
    EACH(__v##name##u##n, "a, b", width, value)

#define SIMD_COMPARISONS(EACH, n, width, name, truth) \
    EACH(__v##name##eq##n, "a, b", width, (truth) * (i == j)) \
    EACH(__v##name##ne##n, "a, b", width, (truth) * (i != j)) \
    SIGNED_OR_NOT(EACH, name##lt, n, width, (truth) * (i < j)) \
    SIGNED_OR_NOT(EACH, name##le, n, width, (truth) * (i <= j)) \
    SIGNED_OR_NOT(EACH, name##gt, n, width, (truth) * (i > j)) \
    SIGNED_OR_NOT(EACH, name##ge, n, width, (truth) * (i >= j))

#define SIMD_CASES(WORD, EACH, n, width) \
    EACH(__vabs##n, "a", -(width), labs(i)) \
    EACH(__vabsss##n, "a", -(width), saturated(labs(i), w)) \
    EACH(__vneg##n, "a", -(width), -i) \
    EACH(__vnegss##n, "a", -(width), saturated(-i, w)) \
    EACH(__vadd##n, "a, b", width, i + j) \
    EACH(__vaddss##n, "a, b", -(width), saturated(i + j, w)) \
    EACH(__vaddus##n, "a, b", width, saturated(i + j, w)) \
    EACH(__vsub##n, "a, b", width, i - j) \
    EACH(__vsubss##n, "a, b", -(width), saturated(i - j, w)) \
    EACH(__vsubus##n, "a, b", width, saturated(i - j, w)) \
    EACH(__vhaddu##n, "a, b", width, (i + j) / 2) \
    SIGNED_OR_NOT(EACH, avg, n, width, (i + j + (i + j >= 0)) >> 1) \
    SIGNED_OR_NOT(EACH, absdiff, n, width, labs(i - j)) \
    SIGNED_OR_NOT(EACH, min, n, width, MIN(i, j)) \
    SIGNED_OR_NOT(EACH, max, n, width, MAX(i, j)) \
    SIMD_COMPARISONS(EACH, n, width, cmp, -1) \
    SIMD_COMPARISONS(EACH, n, width, set, 1) \
    WORD(vsads##n, "__vsads" #n "(a, b)", distances(a, b, -(width))) \
    WORD(vsadu##n, "__vsadu" #n "(a, b)", distances(a, b, width))

#define WRAPPED_SUM element((u32)(i + j), w, 0)

#define DPX_OF_TYPE(EACH, name, PICK, type, width) \
    EACH(__vi##name##3_##type, "a, b, c", width, PICK(PICK(i, j), k)) \
    EACH(__viadd##name##_##type, "a, b, c", width, PICK(WRAPPED_SUM, k))

#define DPX_RELU(EACH, name, PICK, type, width) \
    EACH(__vi##name##_##type##_relu, "a, b", width, MAX(PICK(i, j), 0)) \
    EACH(__vi##name##3_##type##_relu, "a, b, c", width, MAX(PICK(PICK(i, j), k), 0)) \
    EACH(__viadd##name##_##type##_relu, "a, b, c", width, MAX(PICK(WRAPPED_SUM, k), 0))

/* These also say whether they picked the first element, which they do in a tie. */
#define DPX_TELLING(WORD, EACH, name, PICK, is, sign, unit) \
    EACH(__vib##name##_##sign##32, "a, b, &p", 32 * (unit), PICK(i, j)) \
    EACH(__vib##name##_##sign##16x2, "a, b, &p, &q", 16 * (unit), PICK(i, j)) \
    WORD(name##_##sign##32_tells, "(__vib" #name "_" #sign "32(a, b, &p), p)", element(a, 32 * (unit), 0) is element(b, 32 * (unit), 0))

/* ptxas 13.0 gives the same code for (constant, x) as for (x, constant), so these two predicates
 * follow the manual only where both operands vary by thread. */
#define DPX_HALVES_TELLING(WORD, name, is, sign, unit) \
    WORD(name##_##sign##16_tells, "(__vib" #name "_" #sign "16x2(a, b, &p, &q), 2 * p + q)", \
         2 * (element(a, 16 * (unit), 1) is element(b, 16 * (unit), 1)) + (element(a, 16 * (unit), 0) is element(b, 16 * (unit), 0)))

#define DPX_PREDICATE_CASES(WORD) \
    DPX_HALVES_TELLING(WORD, min, <=, s, -1) \
    DPX_HALVES_TELLING(WORD, min, <=, u, 1) \
    DPX_HALVES_TELLING(WORD, max, >=, s, -1) \
    DPX_HALVES_TELLING(WORD, max, >=, u, 1)

#define DPX_CASES(WORD, EACH, name, PICK, is) \
    DPX_OF_TYPE(EACH, name, PICK, s32, -32) \
    DPX_OF_TYPE(EACH, name, PICK, u32, 32) \
    DPX_OF_TYPE(EACH, name, PICK, s16x2, -16) \
    DPX_OF_TYPE(EACH, name, PICK, u16x2, 16) \
    DPX_RELU(EACH, name, PICK, s32, -32) \
    DPX_RELU(EACH, name, PICK, s16x2, -16) \
    DPX_TELLING(WORD, EACH, name, PICK, is, s, -1) \
    DPX_TELLING(WORD, EACH, name, PICK, is, u, 1)

/* X(name, an expression in CUDA, C). */
#define CUDA_CASES(WORD, PAIR, EACH) \
    WORD(cuda_brev, "__brev(a)", mirrored(a, 32)) \
    PAIR(cuda_brevll, "__brevll(A)", mirrored(A, 64)) \
    WORD(cuda_byte_perm, "__byte_perm(a, b, c)", picked_bytes(a, b, c & 0x7777)) \
    WORD(cuda_clz, "__clz(a)", 32 - bit_length(a)) \
    WORD(cuda_clzll, "__clzll(A)", 64 - bit_length(A)) \
    WORD(cuda_ffs, "__ffs(a)", bit_length(a & -a)) \
    WORD(cuda_ffsll, "__ffsll(A)", bit_length(A & -A)) \
    WORD(cuda_fns, "__fns(a, b & 31, (int)c >> 28)", nth_set_bit(a, sb & 31, sc >> 28)) \
    WORD(cuda_popc, "__popc(a)", ones(a)) \
    WORD(cuda_popcll, "__popcll(A)", ones(A)) \
    WORD(cuda_funnel_l, "__funnelshift_l(a, b, c)", JOINED << c % 32 >> 32) \
    WORD(cuda_funnel_lc, "__funnelshift_lc(a, b, c)", JOINED << MIN(c, 32) >> 32) \
    WORD(cuda_funnel_r, "__funnelshift_r(a, b, c)", JOINED >> c % 32) \
    WORD(cuda_funnel_rc, "__funnelshift_rc(a, b, c)", JOINED >> MIN(c, 32)) \
    WORD(cuda_hadd, "__hadd((int)a, (int)b)", ((s64)sa + sb) >> 1) \
    WORD(cuda_rhadd, "__rhadd(a, b)", ((s64)sa + sb + 1) >> 1) \
    WORD(cuda_uhadd, "__uhadd(a, b)", ((u64)a + b) >> 1) \
    WORD(cuda_urhadd, "__urhadd(a, b)", ((u64)a + b + 1) >> 1) \
    WORD(cuda_mul24, "__mul24(a, b)", LOW24(a, -24) * LOW24(b, -24)) \
    WORD(cuda_umul24, "__umul24(a, b)", LOW24(a, 24) * LOW24(b, 24)) \
    WORD(cuda_mulhi, "__mulhi(a, b)", (s64)sa * sb >> 32) \
    WORD(cuda_umulhi, "__umulhi(a, b)", (u64)a * b >> 32) \
    PAIR(cuda_mul64hi, "__mul64hi(A, B)", (s128)sA * sB >> 64) \
    PAIR(cuda_umul64hi, "__umul64hi(A, B)", (u128)A * B >> 64) \
    WORD(cuda_sad, "__sad(a, b, c)", labs((s64)sa - sb) + c) \
    WORD(cuda_usad, "__usad(a, b, c)", labs((s64)a - b) + c) \
    WORD(cuda_abs, "abs((int)a | 1)", labs(sa | 1)) \
    PAIR(cuda_labs, "labs((long)A | 1)", labs(sA | 1)) \
    PAIR(cuda_llabs, "llabs((long long)A | 1)", labs(sA | 1)) \
    WORD(cuda_min, "min((int)a, (int)b)", MIN(sa, sb)) \
    WORD(cuda_max, "max((int)a, (int)b)", MAX(sa, sb)) \
    WORD(cuda_umin, "umin(a, b)", MIN(a, b)) \
    WORD(cuda_umax, "umax(a, b)", MAX(a, b)) \
    PAIR(cuda_llmin, "llmin(A, B)", MIN(sA, sB)) \
    PAIR(cuda_llmax, "llmax(A, B)", MAX(sA, sB)) \
    PAIR(cuda_ullmin, "ullmin(A, B)", MIN(A, B)) \
    PAIR(cuda_ullmax, "ullmax(A, B)", MAX(A, B)) \
    WORD(spilled_predicates, "[&] { bool below[20]; u32 r = 0; for (int i = 0; i < 20; i++) below[i] = a * (2 * i + 1) < b;" \
         " for (volatile u32 n = 0; n < c % 3; n = n + 1) for (int i = 0; i < 20; i++) if (below[i]) r = 3 * r + i; return r; }()", \
         hash_of_comparisons(a, b, c % 3)) \
    SIMD_CASES(WORD, EACH, 2, 16) \
    SIMD_CASES(WORD, EACH, 4, 8)

/* From CUDA 12 on. */
#define CUDA_12_CASES(WORD, EACH) \
    DPX_CASES(WORD, EACH, min, MIN, <=) \
    DPX_CASES(WORD, EACH, max, MAX, >=)

/* NVRTC 12.1 lacks these, and 12.9 has them. */
#define CUDA_12_9_CASES(CUDA, WORD) \
    CUDA(cuda_dp4a_s, "__dp4a((int)a, (int)b, (int)c)", dot(a, -8, b, -8) + c) \
    CUDA(cuda_dp4a_u, "__dp4a(a, b, c)", dot(a, 8, b, 8) + c) \
    CUDA(cuda_dp2a_lo_s, "__dp2a_lo((int)a, (int)b, (int)c)", dot(a, -16, b, -8) + c) \
    CUDA(cuda_dp2a_lo_u, "__dp2a_lo(a, b, c)", dot(a, 16, b, 8) + c) \
    CUDA(cuda_dp2a_hi_s, "__dp2a_hi((int)a, (int)b, (int)c)", dot(a, -16, b >> 16, -8) + c) \
    CUDA(cuda_dp2a_hi_u, "__dp2a_hi(a, b, c)", dot(a, 16, b >> 16, 8) + c) \
    WORD(lop3_or, "setp.lt.s32 q,c,0; lop3.or.b32 t|p,a,b,c,0x28,q; selp.b32 r,t,7,p;", ((a ^ b) & c) || sc < 0 ? (a ^ b) & c : 7) \
    WORD(lop3_and, "setp.lt.s32 q,c,0; lop3.and.b32 t|p,a,b,c,0x28,q; selp.b32 r,t,7,p;", ((a ^ b) & c) && sc < 0 ? (a ^ b) & c : 7)

/* For the family of sm_120. PACKED(name, PTX, width, C) is as EACH. */
#define PACKED_BYTE_CASES(PACKED, type, width) \
    PACKED(add_##type, "add." #type " r,a,b;", width, i + j) \
    PACKED(sub_##type, "sub." #type " r,a,b;", width, i - j) \
    PACKED(add_sat_##type, "add.sat." #type " r,a,b;", width, saturated(i + j, w)) \
    PACKED(sub_sat_##type, "sub.sat." #type " r,a,b;", width, saturated(i - j, w)) \
    PACKED(min_##type, "min." #type " r,a,b;", width, MIN(i, j)) \
    PACKED(max_##type, "max." #type " r,a,b;", width, MAX(i, j))

#define PTX_9_3_CASES(PAIR, PACKED) \
    PACKED_BYTE_CASES(PACKED, u8x4, 8) \
    PACKED_BYTE_CASES(PACKED, s8x4, -8) \
    PACKED(min_relu_s8x4, "min.relu.s8x4 r,a,b;", -8, MAX(MIN(i, j), 0)) \
    PACKED(neg_s8x4, "neg.s8x4 r,a;", -8, -i) \
    PACKED(add_sat_u16x2, "add.sat.u16x2 r,a,b;", 16, saturated(i + j, w)) \
    PACKED(add_sat_s16x2, "add.sat.s16x2 r,a,b;", -16, saturated(i + j, w)) \
    PACKED(add_sat_u32, "add.sat.u32 r,a,b;", 32, saturated(i + j, w)) \
    PAIR(clmad_lo, "clmad.lo.u64 R,A,B,C;", carryless(A, B) ^ C) \
    PAIR(clmad_hi, "clmad.hi.u64 R,A,B,C;", carryless(A, B) >> 64 ^ C)
// clang-format on

enum { OPERANDS = 3 };

typedef struct {
    u64 at[OPERANDS];
} Triple;

#define NAME_OPERANDS                                                                              \
    [[maybe_unused]] u64 A = in.at[0];                                                             \
    [[maybe_unused]] u64 B = in.at[1];                                                             \
    [[maybe_unused]] u64 C = in.at[2];                                                             \
    [[maybe_unused]] u32 a = (u32)A;                                                               \
    [[maybe_unused]] u32 b = (u32)B;                                                               \
    [[maybe_unused]] u32 c = (u32)C;                                                               \
    [[maybe_unused]] s64 sA = (s64)A;                                                              \
    [[maybe_unused]] s64 sB = (s64)B;                                                              \
    [[maybe_unused]] s64 sC = (s64)C;                                                              \
    [[maybe_unused]] s32 sa = (s32)a;                                                              \
    [[maybe_unused]] s32 sb = (s32)b;                                                              \
    [[maybe_unused]] s32 sc = (s32)c

#define EXPECT_PAIR(name, code, value)                                                             \
    static u64 expect_##name(Triple in, [[maybe_unused]] u32 N) {                                  \
        NAME_OPERANDS;                                                                             \
        return (u64)(value);                                                                       \
    }
#define EXPECT_WORD(name, code, value) EXPECT_PAIR(name, code, (u32)(value))
#define EXPECT_EACH(function, arguments, width, value)                                             \
    static u64 expect_##function(Triple in, [[maybe_unused]] u32 N) {                              \
        const int w = width;                                                                       \
        u64 result = 0;                                                                            \
        for (int n = 0; n < 32 / abs(w); n++) {                                                    \
            [[maybe_unused]] s64 i = element((u32)in.at[0], w, n);                                 \
            [[maybe_unused]] s64 j = element((u32)in.at[1], w, n);                                 \
            [[maybe_unused]] s64 k = element((u32)in.at[2], w, n);                                 \
            result |= (u64)element((u32)(value), abs(w), 0) << (n * abs(w));                       \
        }                                                                                          \
        return result;                                                                             \
    }

PTX_CASES(EXPECT_WORD, EXPECT_PAIR)
CUDA_CASES(EXPECT_WORD, EXPECT_PAIR, EXPECT_EACH)
CUDA_12_CASES(EXPECT_WORD, EXPECT_EACH)
DPX_PREDICATE_CASES(EXPECT_WORD)
CUDA_12_9_CASES(EXPECT_WORD, EXPECT_WORD)
PTX_9_3_CASES(EXPECT_PAIR, EXPECT_EACH)

typedef struct {
    const char *name;
    const char *statement; /* sets R */
    u64 (*expect)(Triple in, u32 N);
} IntegerCase;

#define PTX_PAIR(name, code, value) {#name, "PTX(\"" code "\")", expect_##name},
#define PTX_WORD(name, code, value) PTX_PAIR(name, code " cvt.u64.u32 R,r;", value)
#define PTX_PACKED(name, code, width, value) PTX_WORD(name, code, value)
#define CUDA_PAIR(name, code, value) {#name, "R = " code, expect_##name},
#define CUDA_WORD(name, code, value) CUDA_PAIR(name, "(u32)(" code ")", value)
#define CUDA_EACH(function, arguments, width, value)                                               \
    {#function, "R = (u32)" #function "(" arguments ")", expect_##function},

static const IntegerCase ptx_cases[] = {PTX_CASES(PTX_WORD, PTX_PAIR)};
static const IntegerCase cuda_cases[] = {CUDA_CASES(CUDA_WORD, CUDA_PAIR, CUDA_EACH)};
static const IntegerCase cuda_12_cases[] = {CUDA_12_CASES(CUDA_WORD, CUDA_EACH)};
static const IntegerCase dpx_predicate_cases[] = {DPX_PREDICATE_CASES(CUDA_WORD)};
static const IntegerCase cuda_12_9_cases[] = {CUDA_12_9_CASES(CUDA_WORD, PTX_WORD)};
static const IntegerCase ptx_9_3_cases[] = {PTX_9_3_CASES(PTX_PAIR, PTX_PACKED)};
