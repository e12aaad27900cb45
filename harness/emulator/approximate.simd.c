/* Approximate instructions: the SFU's range reductions, and the code that ptxas puts around it.
 * The bare SFU reads subnormals as zero and flushes them, tanh excepted. */
#include "harness/emulator/opcodes.h"
#include "harness/emulator/sfu.h"

enum { FRACTION = (1 << 23) - 1 };

static inline s32 exponent_of(f32 x) {
    return (s32)(float_bits(x) >> 23 & 0xff) - 127;
}

static inline s32 fraction_of(f32 x) {
    return (s32)(float_bits(x) & FRACTION);
}

/* An instruction's expression is evaluated twice. The first time gives the SFU its arguments, and
 * the second takes its values, so that in between it can work on all lanes at once. */
typedef struct {
    s32 *argument;
    const f64 *value; /* null the first time */
} SfuLane;

static inline f64 interpolate(SfuLane sfu, s32 argument) {
    if (!sfu.value)
        *sfu.argument = argument;
    return sfu.value ? *sfu.value : 0;
}

static inline f64 quadratic(const SfuTable *table, s32 segment, s32 argument, int offset_bits) {
    s32 k = argument & ((1 << offset_bits) - 1);
    segment = segment >> offset_bits & (SFU_SEGMENTS - 1);
    return table->c0[segment] + k * table->c1[segment] +
           sfu_square(k, offset_bits) * table->c2[segment];
}

/* Neighbouring inputs mostly share a segment, and tiny or huge ones an argument. Looking up each
 * lane's coefficients would take most of the time. */
__attribute__((noinline)) static void interpolate_lanes(const SfuTable *tables,
                                                        SfuFunction function,
                                                        const s32 *restrict arguments,
                                                        f64 *restrict values) {
    enum { GROUP = 128 };
    const SfuTable *table = &tables[function];
    const int bits = sfu_shapes[function].offset_bits;
    for (size_t done = 0; done < LANES; done += GROUP, arguments += GROUP, values += GROUP) {
        const s32 first = arguments[0];
        s32 differences = 0;
        for (size_t i = 0; i < GROUP; i++)
            differences |= arguments[i] ^ first;
        if (differences == 0) {
            f64 value = quadratic(table, first, first, bits);
            for (size_t i = 0; i < GROUP; i++)
                values[i] = value;
        } else if (differences >> bits == 0) {
            for (size_t i = 0; i < GROUP; i++)
                values[i] = quadratic(table, first, arguments[i], bits);
        } else {
            for (size_t i = 0; i < GROUP; i++)
                values[i] = quadratic(table, arguments[i], arguments[i], bits);
        }
    }
}

/* Keeps 24 significant bits. */
static inline f32 truncated(f64 value) {
    return (f32)bits_double(double_bits(value) & ~((UINT64_C(1) << 29) - 1));
}

/* A positive value times 2^exponent, flushed or overflowing. */
static inline f32 scaled(f32 value, s32 exponent) {
    s32 total = exponent_of(value) + exponent;
    f32 normal = bits_float(float_bits(value) + ((u32)exponent << 23));
    return total < -126 ? 0 : total > 127 ? INFINITY : normal;
}

static inline bool is_tiny(f32 x) {
    return fabsf(x) < FLT_MIN;
}

static inline f32 sfu_rcp(SfuLane sfu, f32 x) {
    f32 y = scaled(truncated(interpolate(sfu, fraction_of(x))), -exponent_of(x));
    return canonical_f32(x != x ? x : copysignf(is_tiny(x) ? INFINITY : y, x));
}

/* The exponent's parity is the top bit of the argument. */
static inline f64 root_of(SfuLane sfu, SfuFunction function, s32 argument) {
    f64 value = interpolate(sfu, argument);
    return function == SFU_RSQRT && argument == 0 ? 1 : value;
}

static inline f32 sfu_root(SfuLane sfu, SfuFunction function, f32 x, s32 direction, f32 at_zero,
                           f32 at_infinity) {
    s32 argument = (exponent_of(x) & 1) << 23 | fraction_of(x);
    f32 y = scaled(truncated(root_of(sfu, function, argument)), direction * (exponent_of(x) >> 1));
    y = x == INFINITY ? at_infinity : y;
    return canonical_f32(is_tiny(x) ? copysignf(at_zero, x) : x > 0 ? y : NAN);
}

static inline f32 sfu_rsqrt(SfuLane sfu, f32 x) {
    return sfu_root(sfu, SFU_RSQRT, x, -1, INFINITY, 0);
}

static inline f32 sfu_sqrt(SfuLane sfu, f32 x) {
    return sfu_root(sfu, SFU_SQRT, x, 1, 0, INFINITY);
}

/* The argument is fixed-point, with 23 fraction bits, and is negated by one's complement. */
static inline f32 sfu_ex2(SfuLane sfu, f32 x) {
    s32 size = (s32)((fabsf(x) < 255 ? fabsf(x) : 255) * 0x1p23f);
    s32 fixed = x < 0 ? -size - ((size & FRACTION) != 0) : size;
    f32 y = scaled(truncated(interpolate(sfu, fixed & FRACTION)), fixed >> 23);
    return canonical_f32(x != x ? x : y);
}

static inline f32 sfu_lg2(SfuLane sfu, f32 x) {
    f64 sum =
        floor(interpolate(sfu, x > 0 ? fraction_of(x) : 0) * 0x1p36) * 0x1p-36 + exponent_of(x);
    f32 y = truncated(sum < 0 ? sum + 0x1p-36 : sum);
    y = x == 1 ? 0 : x == INFINITY ? x : y;
    return canonical_f32(is_tiny(x) ? -INFINITY : x > 0 ? y : NAN);
}

/* The angle becomes turns, rounded toward zero, of which the SFU reads 25 fraction bits. */
static inline f32 sfu_wave(SfuLane sfu, f32 x, bool cosine) {
    f32 turns = truncated((f64)fabsf(x) * (f64)bits_float(0x3e22f983));
    turns = turns < 0x1p24f ? turns : 0;
    s32 phase = (s32)((turns - truncf(turns)) * 0x1p25f) + (cosine ? 1 << 23 : 0);
    s32 position = (phase >> 23 & 1 ? ~phase : phase) & FRACTION;
    f32 size = truncated(floor(interpolate(sfu, position) * 0x1p37) * 0x1p-37);
    u32 sign = ((u32)phase << 7 ^ (cosine ? 0 : float_bits(x))) & 0x80000000;
    return canonical_f32(fabsf(x) < INFINITY ? bits_float(float_bits(size) | sign) : NAN);
}

static inline f32 sfu_tanh(SfuLane sfu, f32 x) {
    s32 binade = CLAMP(exponent_of(x) - TANH_LOWEST, 0, TANH_BINADES - 1);
    s32 argument = (tanh_first[binade] << 17) + (fraction_of(x) >> (23 - tanh_bits[binade]));
    bool needed = (fabsf(x) >= 0x1p-8f) & (fabsf(x) < 8);
    f32 y = truncated(interpolate(sfu, needed ? argument : 0));
    y = fabsf(x) >= 8 ? 1 : y;
    return canonical_f32(fabsf(x) >= 0x1p-8f ? copysignf(y, x) : x);
}

/* Without .ftz, scaling keeps subnormals away from the SFU. */

static inline f32 ex2_keeping(SfuLane sfu, f32 x) {
    f32 y = sfu_ex2(sfu, x < -126 ? x / 2 : x);
    return x < -126 ? y * y : y;
}

static inline f32 lifted(f32 x) {
    return is_tiny(x) ? x * 0x1p24f : x;
}

/* The scale that div.full and rcp.approx apply to a divisor. */
static inline f32 full_scale(f32 b) {
    return is_tiny(b) ? 0x1p24f : fabsf(b) > 0x1p126f ? 0.25f : 1;
}

static inline f32 unlifted(f32 x, f32 y, f32 factor) {
    return canonical_f32(is_tiny(x) ? y * factor : y);
}

/* The f64 forms give the f32 SFU the top 20 bits of the significand, and keep 20 bits. */
static inline f64 sfu_f64(SfuLane sfu, f64 x, bool root) {
    const u64 top = UINT64_C(0xffffffff) << 32;
    x = bits_double(double_bits(x) & top);
    s64 exponent = (s64)(double_bits(x) >> 52 & 0x7ff) - 1023;
    s32 fraction = (s32)(double_bits(x) >> 29 & FRACTION);
    f64 significand = root ? root_of(sfu, SFU_RSQRT, (s32)(exponent & 1) << 23 | fraction)
                           : interpolate(sfu, fraction);
    s64 scale = root ? -(exponent >> 1) : -exponent;
    f64 y = bits_double(double_bits(significand) & top) * power_of_two(CLAMP(scale, -1023, 1023));
    y = fabs(x) < DBL_MIN ? (f64)INFINITY : y < DBL_MIN || exponent == 1024 ? 0 : y;
    return x != x || (root && x <= -DBL_MIN) ? bits_double(top >> 1 & top) : copysign(y, x);
}

/* Without .ftz, ptxas adds one step of third order. */
static inline f64 refined_rsqrt(SfuLane sfu, f64 x) {
    f64 scaled_x = x < DBL_MIN ? x * 0x1p54 : x;
    f64 y = sfu_f64(sfu, scaled_x, true);
    f64 error = fma(scaled_x, -(y * y), 1);
    f64 refined = fma(fma(error, 0.375, 0.5), y * error, y) * (x < DBL_MIN ? 0x1p27 : 1);
    return x > 0 && x <= DBL_MAX ? refined : x != x ? x : y;
}

static inline u32 overflowing_f16(f32 y) {
    return y >= 0x1p16f ? 0x7c00 : TRUNCATED_TO(f16, y);
}

// clang-format off
#define SFU_OPCODES(X) \
    X(rcp_approx_ftz_f32, SFU_RCP, f32, sfu_rcp(sfu, a)) \
    X(rsqrt_approx_ftz_f32, SFU_RSQRT, f32, sfu_rsqrt(sfu, a)) \
    X(sqrt_approx_ftz_f32, SFU_SQRT, f32, sfu_sqrt(sfu, a)) \
    X(ex2_approx_ftz_f32, SFU_EX2, f32, sfu_ex2(sfu, a)) \
    X(ex2_of_negated_f32, SFU_EX2, f32, sfu_ex2(sfu, -a)) \
    X(lg2_approx_ftz_f32, SFU_LG2, f32, sfu_lg2(sfu, a)) \
    X(sin_approx_ftz_f32, SFU_SIN, f32, sfu_wave(sfu, a, false)) \
    X(cos_approx_ftz_f32, SFU_SIN, f32, sfu_wave(sfu, a, true)) \
    X(sin_approx_f32, SFU_SIN, f32, sfu_wave(sfu, a, false)) \
    X(cos_approx_f32, SFU_SIN, f32, sfu_wave(sfu, a, true)) \
    X(tanh_approx_f32, SFU_TANH, f32, sfu_tanh(sfu, a)) \
    X(rsqrt_approx_f32, SFU_RSQRT, f32, unlifted(a, sfu_rsqrt(sfu, lifted(a)), 0x1p12f)) \
    X(sqrt_approx_f32, SFU_SQRT, f32, unlifted(a, sfu_sqrt(sfu, lifted(a)), 0x1p-12f)) \
    X(ex2_approx_f32, SFU_EX2, f32, ex2_keeping(sfu, a)) \
    X(lg2_approx_f32, SFU_LG2, f32, canonical_f32(sfu_lg2(sfu, lifted(a)) - (is_tiny(a) ? 24.0f : 0))) \
    X(rcp_approx_ftz_f64, SFU_RCP, f64, sfu_f64(sfu, a, false)) \
    X(rsqrt_approx_ftz_f64, SFU_RSQRT, f64, sfu_f64(sfu, a, true)) \
    X(rsqrt_approx_f64, SFU_RSQRT, f64, refined_rsqrt(sfu, a)) \
    X(tanh_approx_f16, SFU_TANH, u32, TRUNCATED_TO(f16, sfu_tanh(sfu, (f32)from_f16(a)))) \
    X(tanh_approx_bf16, SFU_TANH, u32, TRUNCATED_TO(bf16, sfu_tanh(sfu, (f32)from_bf16(a)))) \
    X(ex2_approx_f16, SFU_EX2, u32, overflowing_f16(sfu_ex2(sfu, (f32)from_f16(a)))) \
    X(ex2_approx_ftz_bf16, SFU_EX2, u32, TRUNCATED_TO(bf16, sfu_ex2(sfu, (f32)from_bf16(a))))

/* Division is scale(a, b) * rcp(scale(b, b)), so that its multiply can fuse. */
#define SCALING_OPCODES(X) \
    OP2(X, scale_approx_f32, FREE, f32, f32, f32, is_tiny(b) ? a * 0x1p24f : a) \
    OP2(X, scale_full_f32, FREE, f32, f32, f32, a * full_scale(b)) \
    OP2(X, scale_full_ftz_f32, FREE, f32, f32, f32, fabsf(b) > 0x1p126f ? a / 4 : a)
// clang-format on

#define DEFINE_SFU_LOOP(name, function, T, expression)                                             \
    __attribute__((flatten)) static void name(void *result, const void *const *sources) {          \
        const T *source = sources[0];                                                              \
        _Alignas(64) s32 arguments[LANES];                                                         \
        _Alignas(64) f64 values[LANES];                                                            \
        for (size_t lane = 0; lane < LANES; lane++) {                                              \
            SfuLane sfu = {&arguments[lane], NULL};                                                \
            T a = source[lane];                                                                    \
            (void)(expression);                                                                    \
        }                                                                                          \
        interpolate_lanes(sources[1], function, arguments, values);                                \
        INDEPENDENT_LANES for (size_t lane = 0; lane < LANES; lane++) {                            \
            SfuLane sfu = {NULL, &values[lane]};                                                   \
            T a = source[lane];                                                                    \
            ((T *)result)[lane] = (T)(expression);                                                 \
        }                                                                                          \
    }

#define DEFINE_SFU_ENTRY(name, function, T, expression)                                            \
    OP1(DEFINE_ENTRY, name, SPECIAL, T, T, expression)

SFU_OPCODES(DEFINE_SFU_LOOP)
SCALING_OPCODES(DEFINE_LOOP)
static const Opcode opcodes[] = {SFU_OPCODES(DEFINE_SFU_ENTRY) SCALING_OPCODES(DEFINE_ENTRY)};
const OpcodeTable ISA_NAME(approximate_opcodes) = {opcodes, G_N_ELEMENTS(opcodes)};
