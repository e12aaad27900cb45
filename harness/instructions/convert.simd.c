/* Conversions. The formats narrower than f32 go to and from f32 alone, in the low bits of a lane.
 * They round in integer arithmetic, so their opcodes name the rounding. */
#include "harness/instructions/opcodes.h"

#include <tgmath.h>

typedef struct {
    u32 exponent_bits, fraction_bits;
    u32 nonfinite; /* how many codes, of each sign, are infinity or NaN */
} Encoding;

#define ENCODING_f16 ((Encoding){5, 10, 1 << 10})
#define ENCODING_bf16 ((Encoding){8, 7, 1 << 7})
#define ENCODING_tf32 ((Encoding){8, 10, 1 << 10})
#define ENCODING_e5m2 ((Encoding){5, 2, 1 << 2})
#define ENCODING_e4m3 ((Encoding){4, 3, 1})
#define ENCODING_e3m2 ((Encoding){3, 2, 0})
#define ENCODING_e2m3 ((Encoding){2, 3, 0})
#define ENCODING_e2m1 ((Encoding){2, 1, 0})

enum { SIZE_BITS = 0x7fffffff, INFINITY_BITS = 0x7f800000 };

static inline u32 sign_place(Encoding encoding) {
    return encoding.exponent_bits + encoding.fraction_bits;
}

/* The exponent field, in f32, of the smallest normal number. */
static inline u32 lowest_binade(Encoding encoding) {
    return 129 - (1U << (encoding.exponent_bits - 1));
}

/* Not for bf16, whose subnormals are subnormal in f32 too. NaN keeps its sign and its payload. */
static inline f32 widened(u32 code, Encoding encoding) {
    const s32 sign = 1 << sign_place(encoding);
    const s32 infinity = sign - (s32)encoding.nonfinite;
    const f32 step = bits_float((lowest_binade(encoding) - encoding.fraction_bits) << 23);
    s32 size = (s32)code & (sign - 1);
    u32 normal =
        ((u32)size << (23 - encoding.fraction_bits)) + ((lowest_binade(encoding) - 1) << 23);
    u32 finite = size < 1 << encoding.fraction_bits ? float_bits((f32)size * step) : normal;
    u32 bits = size >= infinity ? normal | INFINITY_BITS : finite;
    return bits_float(bits | code >> sign_place(encoding) << 31);
}

/* A format without infinity needs a value within its range. NaN gives all ones but the sign. */
static inline u32 narrowed(u32 bits, Encoding encoding, int rounding) {
    const u32 sign = 1U << sign_place(encoding);
    const u32 lowest = lowest_binade(encoding);
    u32 size = bits & SIZE_BITS;
    u32 exponent = MAX(size >> 23, 1);
    u32 significand = size - ((exponent - 1) << 23);
    /* Subnormals have the steps of the lowest binade. Past 25, a shift leaves the same: nothing. */
    u32 binade = MAX(exponent, lowest);
    u32 shift = MIN(23 - encoding.fraction_bits + binade - exponent, 25);
    u32 dropped = (1U << shift) - 1;

    bool nearest = rounding == FE_TONEAREST;
    bool away = (s32)bits < 0 ? rounding == FE_DOWNWARD : rounding == FE_UPWARD;
    u32 directed = away ? dropped : 0;
    u32 increment = nearest ? (dropped >> 1) + (significand >> shift & 1) : directed;
    /* The hidden bit, and a carry out of the fraction, each add 1 to the exponent. */
    u32 code = ((significand + increment) >> shift) + ((binade - lowest) << encoding.fraction_bits);

    u32 infinity = sign - encoding.nonfinite;
    bool may_overflow = nearest | away | (size == INFINITY_BITS);
    u32 limit = may_overflow ? infinity : infinity - 1;
    code = MIN(code, limit) | bits >> 31 << sign_place(encoding);
    return (s32)size > INFINITY_BITS ? sign - 1 : code;
}

/* e8 is an exponent field alone: 0 stands for 2^-127, and 255 for NaN. It ignores the sign. */
static inline u32 e8_above(u32 bits) {
    u32 size = MIN(bits & SIZE_BITS, INFINITY_BITS);
    return size <= float_bits(0x1p-127f) ? 0 : (size + (1 << 23) - 1) >> 23;
}

static inline f32 from_e8(u32 code) {
    u32 bits = MAX((code & 0xff) << 23, float_bits(0x1p-127f));
    return bits_float(bits == INFINITY_BITS ? SIZE_BITS : bits);
}

/* Conversion to an integer saturates. `limit` is the first power of two that is out of range. */
#define DEFINE_SATURATION(I, F, lowest, limit, highest, from_nan)                                  \
    static inline I I##_of_##F(F whole) {                                                          \
        F raised = whole > (F)(lowest) ? whole : (F)(lowest);                                      \
        I within = (I)(whole >= (F)(limit) ? 0 : raised);                                          \
        I number = whole >= (F)(limit) ? (highest) : within;                                       \
        return whole != whole ? (I)(from_nan) : number;                                            \
    }

DEFINE_SATURATION(s32, f32, -0x1p31, 0x1p31, INT32_MAX, 0)
DEFINE_SATURATION(u32, f32, 0, 0x1p32, UINT32_MAX, 0)
DEFINE_SATURATION(s64, f32, -0x1p63, 0x1p63, INT64_MAX, INT64_MIN)
DEFINE_SATURATION(u64, f32, 0, 0x1p64, UINT64_MAX, INT64_MIN)
DEFINE_SATURATION(s32, f64, -0x1p31, 0x1p31, INT32_MAX, INT32_MIN)
DEFINE_SATURATION(u32, f64, 0, 0x1p32, UINT32_MAX, INT32_MIN)
DEFINE_SATURATION(s64, f64, -0x1p63, 0x1p63, INT64_MAX, INT64_MIN)
DEFINE_SATURATION(u64, f64, 0, 0x1p64, UINT64_MAX, INT64_MIN)

// clang-format off
#define TO_WHOLE(X, F, finish, name, whole) \
    OP1(X, cvt_##name##_##F##_##F, F, F, finish(whole(a))) \
    OP1(X, cvt_##name##_s32_##F, s32, F, s32_of_##F(whole(a))) \
    OP1(X, cvt_##name##_u32_##F, u32, F, u32_of_##F(whole(a))) \
    OP1(X, cvt_##name##_s64_##F, s64, F, s64_of_##F(whole(a))) \
    OP1(X, cvt_##name##_u64_##F, u64, F, u64_of_##F(whole(a)))

/* Compilers convert an unsigned number with a subtraction, which can make -0 of 0. */
#define WITH_INTEGERS(X, F, finish) \
    TO_WHOLE(X, F, finish, rni, nearbyint) \
    TO_WHOLE(X, F, finish, rzi, trunc) \
    TO_WHOLE(X, F, finish, rmi, floor) \
    TO_WHOLE(X, F, finish, rpi, ceil) \
    OP1(X, cvt_##F##_s32, F, s32, a) \
    OP1(X, cvt_##F##_s64, F, s64, a) \
    OP1(X, cvt_##F##_u32, F, u32, a ? (F)a : 0) \
    OP1(X, cvt_##F##_u64, F, u64, a ? (F)a : 0)

#define TO_NARROW(X, N, name, rounding) \
    OP1(X, cvt_##name##_##N##_f32, u32, u32, narrowed(a, ENCODING_##N, rounding))

#define NEAREST(X, N) \
    TO_NARROW(X, N, rn, FE_TONEAREST) \
    OP1(X, cvt_f32_##N, f32, u32, widened(a, ENCODING_##N))

#define DIRECTED(X, N) \
    TO_NARROW(X, N, rz, FE_TOWARDZERO) \
    TO_NARROW(X, N, rm, FE_DOWNWARD) \
    TO_NARROW(X, N, rp, FE_UPWARD)

#define CONVERT_OPCODES(X) \
    WITH_INTEGERS(X, f32, canonical_f32) \
    WITH_INTEGERS(X, f64, ) \
    OP1(X, cvt_f64_f32, f64, f32, a) \
    OP1(X, cvt_f32_f64, f32, f64, canonical_f32((f32)a)) \
    NEAREST(X, f16) \
    DIRECTED(X, f16) \
    TO_NARROW(X, bf16, rn, FE_TONEAREST) \
    DIRECTED(X, bf16) \
    OP1(X, cvt_f32_bf16, f32, u32, bits_float(a << 16)) \
    TO_NARROW(X, tf32, rn, FE_TONEAREST) \
    TO_NARROW(X, tf32, rz, FE_TOWARDZERO) \
    NEAREST(X, e5m2) \
    NEAREST(X, e4m3) \
    NEAREST(X, e3m2) \
    NEAREST(X, e2m3) \
    NEAREST(X, e2m1) \
    OP1(X, cvt_rz_e8_f32, u32, u32, a >> 23 & 0xff) \
    OP1(X, cvt_rp_e8_f32, u32, u32, e8_above(a)) \
    OP1(X, cvt_f32_e8, f32, u32, from_e8(a)) \
    OP2(X, odd_of_f32, u32, u32, u32, a & 1 ? a : b)
// clang-format on

DEFINE_OPCODES(convert_opcodes, CONVERT_OPCODES);
