/* f32 and f64 arithmetic and comparisons. The common signs of sources are part of an opcode, since
 * each opcode is a pass over all lanes. */
#include "harness/instructions/opcodes.h"

#include <tgmath.h>

/* f64 keeps NaN payloads. */
static inline f64 canonical_f64(f64 value) {
    return value;
}

/* NaN gives 0. */
static inline f32 saturated(f32 value) {
    f32 positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

/* .FTZ reads subnormals as zeros, and flushes a result that would be below the smallest normal
 * number even if it were rounded to 24 bits. */
#if defined(__x86_64__) && defined(__FMA__)
#include <xmmintrin.h>

/* That is just what x86 does in this mode. Its flags are set too, since raising one is slow. */
static inline void run_flushing(LaneLoop loop, void *result, const void *const *sources) {
    enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40, FLAGS = 0x3f };
    unsigned mode = _mm_getcsr() | FLAGS;
    _mm_setcsr(mode | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    loop(result, sources);
    _mm_setcsr(mode);
}

#define FTZ_SOURCE(value) (value)
#define FTZ_RESULT(result, doubled) (result)
#else
static inline void run_flushing(LaneLoop loop, void *result, const void *const *sources) {
    loop(result, sources);
}

/* `doubled` is twice the exact result, rounded, which near the smallest normal number has those 24
 * bits. It only decides for that number, since elsewhere doubling a source may overflow. */
static inline f32 flushed_result(f32 result, f32 doubled) {
    bool rounded_up = (fabs(result) == FLT_MIN) & (fabs(doubled) < 2 * FLT_MIN);
    return rounded_up ? copysign(0.0f, result) : flushed(result);
}

#define FTZ_SOURCE flushed
#define FTZ_RESULT flushed_result
#endif

static inline f32 add_ftz(f32 a, f32 b) {
    f32 sum = FTZ_SOURCE(a) + FTZ_SOURCE(b);
    return FTZ_RESULT(sum, 2 * sum);
}

static inline f32 mul_ftz(f32 a, f32 b) {
    a = FTZ_SOURCE(a);
    b = FTZ_SOURCE(b);
    return FTZ_RESULT(a * b, 2 * a * b);
}

static inline f32 fma_ftz(f32 a, f32 b, f32 c) {
    a = FTZ_SOURCE(a);
    b = FTZ_SOURCE(b);
    c = FTZ_SOURCE(c);
    return FTZ_RESULT(fma(a, b, c), fma(2 * a, b, 2 * c));
}

/* A product times a small power of two is exact in f64. */
static inline f32 scaled_ftz(f32 a, f32 b, f32 scale) {
    f64 exact = (f64)FTZ_SOURCE(a) * (f64)FTZ_SOURCE(b) * (f64)scale;
    return FTZ_RESULT((f32)exact, (f32)(2 * exact));
}

/* Each choice gives the other source for NaN, so that one NaN is dropped. The two differ otherwise
 * only for zeros, of which -0 is the smaller. */
static inline f32 minimum(f32 a, f32 b) {
    f32 both = bits_float(float_bits(a < b ? a : b) | float_bits(b < a ? b : a));
    f32 unless_b_is_nan = a != a ? b : both;
    return canonical_f32(b != b ? a : unless_b_is_nan);
}

static inline f32 maximum(f32 a, f32 b) {
    f32 both = bits_float(float_bits(a > b ? a : b) & float_bits(b > a ? b : a));
    f32 unless_b_is_nan = a != a ? b : both;
    return canonical_f32(b != b ? a : unless_b_is_nan);
}

/* Whether a is the minimum, by those rules. */
static inline bool is_minimum(f64 a, f64 b) {
    bool negative = (s64)double_bits(a) < 0;
    return (a < b) | ((a == b) & negative) | ((a == a) & (b != b));
}

/* Whether the short sequence for a / b could overflow or underflow. It needs a reciprocal and a
 * quotient that are normal, and a remainder that is exact, whose last bit may be 2^-47 of a. */
static inline bool is_hard_to_divide(u32 a, u32 b) {
    s32 dividend = (s32)(a >> 23 & 0xff) - 127;
    s32 divisor = (s32)(b >> 23 & 0xff) - 127;
    s32 quotient = dividend - divisor;
    return (dividend <= -103) | (dividend >= 128) | (divisor <= -126) | (divisor >= 125) |
           (quotient <= -125) | (quotient >= 127);
}

#define ADD(a, b) ((a) + (b))
#define MULTIPLY(a, b) ((a) * (b))

/* An n stands for a negated source or product, and a p for a plain one. */
// clang-format off
#define FUSED(X, suffix, F, finish, fused) \
    OP3(X, fma_pp##suffix, F, F, F, F, finish(fused(a, b, c))) \
    OP3(X, fma_pn##suffix, F, F, F, F, finish(fused(a, b, -c))) \
    OP3(X, fma_np##suffix, F, F, F, F, finish(fused(-a, b, c))) \
    OP3(X, fma_nn##suffix, F, F, F, F, finish(fused(-a, b, -c)))

#define ARITHMETIC(X, suffix, F, add, multiply, fused) \
    OP2(X, add_pp##suffix, F, F, F, canonical_##F(add(a, b))) \
    OP2(X, add_pn##suffix, F, F, F, canonical_##F(add(a, -b))) \
    OP2(X, add_np##suffix, F, F, F, canonical_##F(add(-a, b))) \
    OP2(X, add_nn##suffix, F, F, F, canonical_##F(add(-a, -b))) \
    OP2(X, mul_p##suffix, F, F, F, canonical_##F(multiply(a, b))) \
    OP2(X, mul_n##suffix, F, F, F, canonical_##F(multiply(-a, b))) \
    FUSED(X, suffix, F, canonical_##F, fused)

#define COMPARISONS(X, suffix, F, left) \
    OP2(X, setp_eq##suffix, s32, F, F, PREDICATE((left) == b)) \
    OP2(X, setp_ne##suffix, s32, F, F, PREDICATE(((left) < b) | ((left) > b))) \
    OP2(X, setp_lt##suffix, s32, F, F, PREDICATE((left) < b)) \
    OP2(X, setp_le##suffix, s32, F, F, PREDICATE((left) <= b)) \
    OP2(X, setp_gt##suffix, s32, F, F, PREDICATE((left) > b)) \
    OP2(X, setp_ge##suffix, s32, F, F, PREDICATE((left) >= b)) \
    OP2(X, setp_equ##suffix, s32, F, F, PREDICATE(!(((left) < b) | ((left) > b)))) \
    OP2(X, setp_neu##suffix, s32, F, F, PREDICATE((left) != b)) \
    OP2(X, setp_ltu##suffix, s32, F, F, PREDICATE(!((left) >= b))) \
    OP2(X, setp_leu##suffix, s32, F, F, PREDICATE(!((left) > b))) \
    OP2(X, setp_gtu##suffix, s32, F, F, PREDICATE(!((left) <= b))) \
    OP2(X, setp_geu##suffix, s32, F, F, PREDICATE(!((left) < b))) \
    OP2(X, setp_num##suffix, s32, F, F, PREDICATE((a == a) & (b == b))) \
    OP2(X, setp_nan##suffix, s32, F, F, PREDICATE((a != a) | (b != b)))

#define OF_TYPE(X, F) \
    ARITHMETIC(X, _##F, F, ADD, MULTIPLY, fma) \
    COMPARISONS(X, _##F, F, a) \
    COMPARISONS(X, _abs_##F, F, fabs(a)) \
    OP1(X, abs_##F, F, F, fabs(a)) \
    OP1(X, neg_##F, F, F, -a)

#define PLAIN_OPCODES(X) \
    OF_TYPE(X, f32) \
    OF_TYPE(X, f64) \
    FUSED(X, _sat_f32, f32, saturated, fma) \
    OP3(X, scaled_f32, f32, f32, f32, f32, canonical_f32((f32)((f64)a * (f64)b * (f64)c))) \
    OP2(X, min_f32, f32, f32, f32, minimum(a, b)) \
    OP2(X, max_f32, f32, f32, f32, maximum(a, b)) \
    OP2(X, setp_min_f64, s32, f64, f64, PREDICATE(is_minimum(a, b))) \
    OP2(X, setp_max_f64, s32, f64, f64, PREDICATE(is_minimum(-a, -b))) \
    OP2(X, setp_both_nan_f64, s32, f64, f64, PREDICATE((a != a) & (b != b))) \
    OP2(X, check_division_f32, s32, u32, u32, PREDICATE(is_hard_to_divide(a, b))) \
    OP3(X, xorsign_f32, f32, f32, u32, u32, canonical_f32(copysign(a, bits_float(b ^ c)))) \
    OP1(X, canonical_nan_f32, f32, f32, canonical_f32(a)) \
    OP1(X, sat_f32, f32, f32, saturated(a)) \
    OP1(X, relu_f32, f32, f32, a <= 0 ? 0 : a) \
    OP2(X, flush_below_f32, f32, f32, f32, fabs(a) < b ? copysign(0.0f, a) : a) \
    OP2(X, limit_f32, f32, f32, f32, fabs(a) > b ? copysign(b, a) : a)

#define FLUSHING_OPCODES(X) \
    ARITHMETIC(X, _ftz_f32, f32, add_ftz, mul_ftz, fma_ftz) \
    FUSED(X, _ftz_sat_f32, f32, saturated, fma_ftz) \
    OP3(X, scaled_ftz_f32, f32, f32, f32, f32, canonical_f32(scaled_ftz(a, b, c)))
// clang-format on

/* The loop is not inlined, so that none of it moves past a change of the mode. */
#define DEFINE_FLUSHING_LOOP(name, ...)                                                            \
    __attribute__((noinline)) DEFINE_LOOP(name##_loop, __VA_ARGS__) static void name(              \
        void *result, const void *const *sources) {                                                \
        run_flushing(name##_loop, result, sources);                                                \
    }

PLAIN_OPCODES(DEFINE_LOOP)
FLUSHING_OPCODES(DEFINE_FLUSHING_LOOP)
static const Opcode opcodes[] = {PLAIN_OPCODES(DEFINE_ENTRY) FLUSHING_OPCODES(DEFINE_ENTRY)};
const OpcodeTable ISA_NAME(float_opcodes) = {opcodes, G_N_ELEMENTS(opcodes)};
