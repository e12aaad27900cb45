/* The functions of MUFU. Each reduces its source to an argument, which is a segment and an offset,
 * and makes its result of the quadratic's value there. All but tanh read subnormals as zero, and
 * flush them. */
#include "harness/instructions/opcodes.h"
#include "harness/instructions/sfu.h"

enum { FRACTION = (1 << 23) - 1, NAN_BITS = 0x7fffffff };

#define SIGN 0x80000000U

static inline s32 exponent_of(f32 x) {
    return (s32)(float_bits(x) >> 23 & 0xff) - 127;
}

static inline s32 fraction_of(f32 x) {
    return (s32)(float_bits(x) & FRACTION);
}

static inline bool is_tiny(f32 x) {
    return fabsf(x) < FLT_MIN;
}

/* Keeps 24 significant bits. */
static inline f32 truncated(f64 value) {
    return (f32)bits_double(double_bits(value) & ~((UINT64_C(1) << 29) - 1));
}

/* A positive value times 2^exponent, where that does not overflow. */
static inline f32 scaled(f32 value, s32 exponent) {
    return bits_float(float_bits(value) + ((u32)exponent << 23));
}

/* Too low an exponent field becomes 0, or borrows from the sign. */
static inline f32 scaled_and_flushed(f32 value, s32 exponent) {
    f32 y = scaled(value, exponent);
    return (s32)float_bits(y) > FRACTION ? y : 0;
}

static inline f32 rcp_result(f32 x, f64 value) {
    f32 y = scaled_and_flushed(truncated(value), -exponent_of(x));
    y = copysignf(is_tiny(x) ? INFINITY : y, x);
    return x != x ? bits_float(NAN_BITS) : y;
}

/* The exponent's parity is the top bit of the argument. */
static inline s32 parity_and_fraction(u32 bits) {
    return (s32)(bits & ((1 << 24) - 1)) ^ 1 << 23;
}

/* Sources that need no quadratic share one argument, which is quicker. */
static inline s32 root_argument(f32 x) {
    return x > 0 ? parity_and_fraction(float_bits(x)) : 0;
}

static inline f32 root_result(f32 x, f32 ordinary, f32 at_zero, f32 at_infinity) {
    f32 y = x == INFINITY ? at_infinity : ordinary;
    y = x > 0 ? y : bits_float(NAN_BITS);
    return is_tiny(x) ? copysignf(at_zero, x) : y;
}

static inline f32 rsqrt_result(f32 x, f64 value) {
    f32 y = parity_and_fraction(float_bits(x)) == 0 ? 1 : truncated(value);
    return root_result(x, scaled(y, -(exponent_of(x) >> 1)), INFINITY, 0);
}

static inline f32 sqrt_result(f32 x, f64 value) {
    return root_result(x, scaled(truncated(value), exponent_of(x) >> 1), 0, INFINITY);
}

/* The source becomes fixed-point, with 23 fraction bits, and is negated by one's complement. */
static inline s32 ex2_fixed(f32 x) {
    s32 size = (s32)((fabsf(x) < 255 ? fabsf(x) : 255) * 0x1p23f);
    return x < 0 ? -size - ((size & FRACTION) != 0) : size;
}

static inline s32 ex2_argument(f32 x) {
    return ex2_fixed(x) & FRACTION;
}

static inline f32 ex2_result(f32 x, f64 value) {
    f32 y = truncated(value);
    s32 exponent = ex2_fixed(x) >> 23;
    y = exponent_of(y) + exponent > 127 ? INFINITY : scaled_and_flushed(y, exponent);
    return x != x ? bits_float(NAN_BITS) : y;
}

static inline s32 lg2_argument(f32 x) {
    return x > 0 ? fraction_of(x) : 0;
}

/* The sum has 36 fraction bits, and is negated by one's complement. */
static inline f32 lg2_result(f32 x, f64 value) {
    f64 sum = floor(value * 0x1p36) * 0x1p-36 + exponent_of(x);
    f32 y = truncated(sum < 0 ? sum + 0x1p-36 : sum);
    y = x == 1 ? 0 : y;
    y = x == INFINITY ? x : y;
    y = x > 0 ? y : bits_float(NAN_BITS);
    return is_tiny(x) ? -INFINITY : y;
}

/* The source of sin and cos is in turns, of which the SFU reads 25 fraction bits. */
static inline s32 phase_of(f32 x) {
    f32 turns = fabsf(x) < 0x1p24f ? fabsf(x) : 0;
    return (s32)((turns - truncf(turns)) * 0x1p25f);
}

enum { QUARTER_TURN = 1 << 23 };

/* The second quarter of a turn mirrors the first. */
static inline s32 wave_argument(s32 phase) {
    return (phase & QUARTER_TURN ? ~phase : phase) & FRACTION;
}

static inline f32 wave_result(f32 x, f64 value, s32 phase, u32 sign) {
    f32 size = truncated(floor(value * 0x1p37) * 0x1p-37);
    u32 bits = float_bits(size) | (((u32)phase << 7 ^ sign) & SIGN);
    return bits_float(fabsf(x) < INFINITY ? bits : NAN_BITS);
}

static inline s32 sin_argument(f32 x) {
    return wave_argument(phase_of(x));
}

static inline f32 sin_result(f32 x, f64 value) {
    return wave_result(x, value, phase_of(x), float_bits(x));
}

static inline s32 cos_argument(f32 x) {
    return wave_argument(phase_of(x) + QUARTER_TURN);
}

static inline f32 cos_result(f32 x, f64 value) {
    return wave_result(x, value, phase_of(x) + QUARTER_TURN, 0);
}

static inline s32 tanh_argument(f32 x) {
    s32 binade = CLAMP(exponent_of(x) - TANH_LOWEST, 0, TANH_BINADES - 1);
    s32 argument = (tanh_first[binade] << 17) + (fraction_of(x) >> (23 - tanh_bits[binade]));
    bool in_table = (fabsf(x) >= 0x1p-8f) & (fabsf(x) < 8);
    return in_table ? argument : 0;
}

static inline f32 tanh_result(f32 x, f64 value) {
    f32 y = fabsf(x) >= 8 ? 1 : truncated(value);
    return canonical_f32(fabsf(x) >= 0x1p-8f ? copysignf(y, x) : x);
}

/* The 64H forms map the high word of an f64 to another, and so keep 20 bits of the fraction. */
enum { HIGH_FRACTION = (1 << 20) - 1, HIGH_INFINITY = 0x7ff00000 };

static inline s32 high_exponent(u32 x) {
    return (s32)(x >> 20 & 0x7ff) - 1023;
}

static inline u32 high_result(u32 x, f32 significand, s32 exponent) {
    u32 y = (float_bits(significand) >> 3) + ((u32)(1023 - 127 + exponent) << 20);
    s32 size = (s32)(x & ~SIGN);
    bool is_zero = ((s32)y <= HIGH_FRACTION) | (size == HIGH_INFINITY);
    y = is_zero ? 0 : y;
    y = size <= HIGH_FRACTION ? HIGH_INFINITY : y;
    return size > HIGH_INFINITY ? NAN_BITS : y | (x & SIGN);
}

static inline s32 rcp_high_argument(u32 x) {
    return (s32)(x & HIGH_FRACTION) << 3;
}

static inline u32 rcp_high_result(u32 x, f64 value) {
    return high_result(x, truncated(value), -high_exponent(x));
}

static inline s32 rsqrt_high_argument(u32 x) {
    return parity_and_fraction(x << 3);
}

static inline u32 rsqrt_high_result(u32 x, f64 value) {
    f32 significand = rsqrt_high_argument(x) == 0 ? 1 : truncated(value);
    u32 y = high_result(x, significand, -(high_exponent(x) >> 1));
    return x > (SIGN | HIGH_FRACTION) ? NAN_BITS : y;
}

/* The arguments of half a wave. Neighbouring inputs mostly share a segment, and tiny or huge ones
 * an argument. Looking up each lane's coefficients would take most of the time. */
enum { GROUP = 128 };

typedef struct {
    _Alignas(64) s32 arguments[GROUP];
    _Alignas(64) uint16_t squares[GROUP];
    const SfuTable *table;
    int offset_bits;
} SfuGroup;

static inline void square_offsets(SfuGroup *group, size_t count) {
    for (size_t i = 0; i < count; i++)
        group->squares[i] = sfu_squarer(sfu_squarer_input(group->arguments[i], group->offset_bits));
}

/* In the segment of one lane, at the offset of another. Every step is exact. */
static inline f64 quadratic(const SfuGroup *group, size_t segment_lane, size_t lane) {
    const SfuTable *table = group->table;
    s32 segment = group->arguments[segment_lane] >> group->offset_bits & (SFU_SEGMENTS - 1);
    s32 k = group->arguments[lane] & ((1 << group->offset_bits) - 1);
    s32 square = group->squares[lane];
#ifdef FP_FAST_FMA
    return fma(square, table->c2[segment], fma(k, table->c1[segment], table->c0[segment]));
#else
    return table->c0[segment] + k * table->c1[segment] + square * table->c2[segment];
#endif
}

#define EACH_OF_GROUP INDEPENDENT_LANES for (size_t i = 0; i < GROUP; i++)

#define DEFINE_SFU_LOOP(name, function, T, argument_of, result_of)                                 \
    __attribute__((flatten)) static void name(void *result, const void *const *sources) {          \
        SfuGroup group;                                                                            \
        group.table = (const SfuTable *)sources[1] + (function);                                   \
        group.offset_bits = sfu_offset_bits(function);                                             \
        for (size_t done = 0; done < LANES; done += GROUP) {                                       \
            const T *x = (const T *)sources[0] + done;                                             \
            T *y = (T *)result + done;                                                             \
            const s32 first = argument_of(x[0]);                                                   \
            s32 differences = 0;                                                                   \
            EACH_OF_GROUP {                                                                        \
                group.arguments[i] = argument_of(x[i]);                                            \
                differences |= group.arguments[i] ^ first;                                         \
            }                                                                                      \
            if (differences == 0) {                                                                \
                square_offsets(&group, 1);                                                         \
                const f64 value = quadratic(&group, 0, 0);                                         \
                EACH_OF_GROUP y[i] = result_of(x[i], value);                                       \
            } else if (differences >> group.offset_bits == 0) {                                    \
                square_offsets(&group, GROUP);                                                     \
                EACH_OF_GROUP y[i] = result_of(x[i], quadratic(&group, 0, i));                     \
            } else {                                                                               \
                square_offsets(&group, GROUP);                                                     \
                f64 values[GROUP]; /* the look-ups may not be vectorized */                        \
                EACH_OF_GROUP values[i] = quadratic(&group, i, i);                                 \
                EACH_OF_GROUP y[i] = result_of(x[i], values[i]);                                   \
            }                                                                                      \
        }                                                                                          \
    }

#define DEFINE_SFU_ENTRY(name, function, T, argument_of, result_of)                                \
    {#name, name, true, sizeof(T), 1, {sizeof(T)}},

// clang-format off
#define SFU_OPCODES(X) \
    X(sfu_rcp, SFU_RCP, f32, fraction_of, rcp_result) \
    X(sfu_rsqrt, SFU_RSQRT, f32, root_argument, rsqrt_result) \
    X(sfu_sqrt, SFU_SQRT, f32, root_argument, sqrt_result) \
    X(sfu_ex2, SFU_EX2, f32, ex2_argument, ex2_result) \
    X(sfu_lg2, SFU_LG2, f32, lg2_argument, lg2_result) \
    X(sfu_sin, SFU_SIN, f32, sin_argument, sin_result) \
    X(sfu_cos, SFU_SIN, f32, cos_argument, cos_result) \
    X(sfu_tanh, SFU_TANH, f32, tanh_argument, tanh_result) \
    X(sfu_rcp_high, SFU_RCP, u32, rcp_high_argument, rcp_high_result) \
    X(sfu_rsqrt_high, SFU_RSQRT, u32, rsqrt_high_argument, rsqrt_high_result)
// clang-format on

SFU_OPCODES(DEFINE_SFU_LOOP)
static const Opcode opcodes[] = {SFU_OPCODES(DEFINE_SFU_ENTRY)};
const OpcodeTable ISA_NAME(approximate_opcodes) = {opcodes, G_N_ELEMENTS(opcodes)};
