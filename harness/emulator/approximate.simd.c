/* Approximate instructions: the unit's range reductions, and the code that ptxas puts around it.
 * The bare unit reads subnormals as zero and flushes them, tanh excepted. */
#include "harness/emulator/opcodes.h"
#include "harness/emulator/unit.h"

enum { FRACTION = (1 << 23) - 1 };

static inline s32 exponent_of(f32 x) {
    return (s32)(float_bits(x) >> 23 & 0xff) - 127;
}

static inline s32 fraction_of(f32 x) {
    return (s32)(float_bits(x) & FRACTION);
}

static inline f64 interpolate(UnitFunction function, s32 argument, int offset_bits) {
    const UnitTable *table = &unit_tables[function];
    s32 segment = argument >> offset_bits & (UNIT_SEGMENTS - 1);
    s32 k = argument & ((1 << offset_bits) - 1);
    return table->c0[segment] + k * table->c1[segment] +
           unit_square(k, offset_bits) * table->c2[segment];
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

static inline f32 unit_rcp(f32 x) {
    f32 y = scaled(truncated(interpolate(UNIT_RCP, fraction_of(x), 16)), -exponent_of(x));
    return canonical_f32(x != x ? x : copysignf(is_tiny(x) ? INFINITY : y, x));
}

/* The exponent's parity is the top bit of the argument. */
static inline f64 root_of(UnitFunction function, s32 argument) {
    f64 value = interpolate(function, argument, 17);
    return function == UNIT_RSQRT && argument == 0 ? 1 : value;
}

static inline f32 unit_root(UnitFunction function, f32 x, s32 direction, f32 at_zero,
                            f32 at_infinity) {
    s32 argument = (exponent_of(x) & 1) << 23 | fraction_of(x);
    f32 y = scaled(truncated(root_of(function, argument)), direction * (exponent_of(x) >> 1));
    y = x == INFINITY ? at_infinity : y;
    return canonical_f32(is_tiny(x) ? copysignf(at_zero, x) : x > 0 ? y : NAN);
}

static inline f32 unit_rsqrt(f32 x) {
    return unit_root(UNIT_RSQRT, x, -1, INFINITY, 0);
}

static inline f32 unit_sqrt(f32 x) {
    return unit_root(UNIT_SQRT, x, 1, 0, INFINITY);
}

/* The argument is fixed-point, with 23 fraction bits, and is negated by one's complement. */
static inline f32 unit_ex2(f32 x) {
    s32 size = (s32)((fabsf(x) < 255 ? fabsf(x) : 255) * 0x1p23f);
    s32 fixed = x < 0 ? -size - ((size & FRACTION) != 0) : size;
    f32 y = scaled(truncated(interpolate(UNIT_EX2, fixed & FRACTION, 17)), fixed >> 23);
    return canonical_f32(x != x ? x : y);
}

static inline f32 unit_lg2(f32 x) {
    f64 sum = floor(interpolate(UNIT_LG2, fraction_of(x), 17) * 0x1p36) * 0x1p-36 + exponent_of(x);
    f32 y = truncated(sum < 0 ? sum + 0x1p-36 : sum);
    y = x == 1 ? 0 : x == INFINITY ? x : y;
    return canonical_f32(is_tiny(x) ? -INFINITY : x > 0 ? y : NAN);
}

/* The angle becomes turns, rounded toward zero, of which the unit reads 25 fraction bits. */
static inline f32 unit_wave(f32 x, bool cosine) {
    f32 turns = truncated((f64)fabsf(x) * (f64)bits_float(0x3e22f983));
    turns = turns < 0x1p24f ? turns : 0;
    s32 phase = (s32)((turns - truncf(turns)) * 0x1p25f) + (cosine ? 1 << 23 : 0);
    s32 position = (phase >> 23 & 1 ? ~phase : phase) & FRACTION;
    f32 size = truncated(floor(interpolate(UNIT_SIN, position, 17) * 0x1p37) * 0x1p-37);
    u32 sign = ((u32)phase << 7 ^ (cosine ? 0 : float_bits(x))) & 0x80000000;
    return canonical_f32(fabsf(x) < INFINITY ? bits_float(float_bits(size) | sign) : NAN);
}

static inline f32 unit_tanh(f32 x) {
    s32 binade = CLAMP(exponent_of(x) - TANH_LOWEST, 0, TANH_BINADES - 1);
    s32 argument = (tanh_first[binade] << 17) + (fraction_of(x) >> (23 - tanh_bits[binade]));
    f32 y = truncated(interpolate(UNIT_TANH, argument, 17));
    y = fabsf(x) >= 8 ? 1 : y;
    return canonical_f32(fabsf(x) >= 0x1p-8f ? copysignf(y, x) : x);
}

/* Without .ftz, scaling keeps subnormals away from the unit. */

static inline f32 ex2_keeping(f32 x) {
    f32 y = unit_ex2(x < -126 ? x / 2 : x);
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

/* The f64 forms give the f32 unit the top 20 bits of the significand, and keep 20 bits. */
static inline f64 unit_f64(f64 x, bool root) {
    const u64 top = UINT64_C(0xffffffff) << 32;
    x = bits_double(double_bits(x) & top);
    s64 exponent = (s64)(double_bits(x) >> 52 & 0x7ff) - 1023;
    s32 fraction = (s32)(double_bits(x) >> 29 & FRACTION);
    f64 significand = root ? root_of(UNIT_RSQRT, (s32)(exponent & 1) << 23 | fraction)
                           : interpolate(UNIT_RCP, fraction, 16);
    s64 scale = root ? -(exponent >> 1) : -exponent;
    f64 y = bits_double(double_bits(significand) & top) * power_of_two(CLAMP(scale, -1023, 1023));
    y = fabs(x) < DBL_MIN ? (f64)INFINITY : y < DBL_MIN || exponent == 1024 ? 0 : y;
    return x != x || (root && x <= -DBL_MIN) ? bits_double(top >> 1 & top) : copysign(y, x);
}

/* Without .ftz, ptxas adds one step of third order. */
static inline f64 refined_rsqrt(f64 x) {
    f64 scaled_x = x < DBL_MIN ? x * 0x1p54 : x;
    f64 y = unit_f64(scaled_x, true);
    f64 error = fma(scaled_x, -(y * y), 1);
    f64 refined = fma(fma(error, 0.375, 0.5), y * error, y) * (x < DBL_MIN ? 0x1p27 : 1);
    return x > 0 && x <= DBL_MAX ? refined : x != x ? x : y;
}

// clang-format off
#define APPROXIMATE_OPCODES(X) \
    OP1(X, rcp_approx_ftz_f32, SPECIAL, f32, f32, unit_rcp(a)) \
    OP1(X, rsqrt_approx_ftz_f32, SPECIAL, f32, f32, unit_rsqrt(a)) \
    OP1(X, sqrt_approx_ftz_f32, SPECIAL, f32, f32, unit_sqrt(a)) \
    OP1(X, ex2_approx_ftz_f32, SPECIAL, f32, f32, unit_ex2(a)) \
    OP1(X, ex2_of_negated_f32, SPECIAL, f32, f32, unit_ex2(-a)) \
    OP1(X, lg2_approx_ftz_f32, SPECIAL, f32, f32, unit_lg2(a)) \
    OP1(X, sin_approx_ftz_f32, SPECIAL, f32, f32, unit_wave(a, false)) \
    OP1(X, cos_approx_ftz_f32, SPECIAL, f32, f32, unit_wave(a, true)) \
    OP1(X, sin_approx_f32, SPECIAL, f32, f32, unit_wave(a, false)) \
    OP1(X, cos_approx_f32, SPECIAL, f32, f32, unit_wave(a, true)) \
    OP1(X, tanh_approx_f32, SPECIAL, f32, f32, unit_tanh(a)) \
    OP1(X, rsqrt_approx_f32, SPECIAL, f32, f32, unlifted(a, unit_rsqrt(lifted(a)), 0x1p12f)) \
    OP1(X, sqrt_approx_f32, SPECIAL, f32, f32, unlifted(a, unit_sqrt(lifted(a)), 0x1p-12f)) \
    OP1(X, ex2_approx_f32, SPECIAL, f32, f32, ex2_keeping(a)) \
    OP1(X, lg2_approx_f32, SPECIAL, f32, f32, canonical_f32(unit_lg2(lifted(a)) - (is_tiny(a) ? 24.0f : 0))) \
    OP1(X, rcp_approx_ftz_f64, SPECIAL, f64, f64, unit_f64(a, false)) \
    OP1(X, rsqrt_approx_ftz_f64, SPECIAL, f64, f64, unit_f64(a, true)) \
    OP1(X, rsqrt_approx_f64, SPECIAL, f64, f64, refined_rsqrt(a)) \
    OP1(X, tanh_approx_f16, SPECIAL, u32, u32, TRUNCATED_TO(f16, unit_tanh((f32)from_f16(a)))) \
    OP1(X, tanh_approx_bf16, SPECIAL, u32, u32, TRUNCATED_TO(bf16, unit_tanh((f32)from_bf16(a)))) \
    OP1(X, ex2_approx_f16, SPECIAL, u32, u32, from_f16(a) >= 16 ? 0x7c00 : TRUNCATED_TO(f16, unit_ex2((f32)from_f16(a)))) \
    OP1(X, ex2_approx_ftz_bf16, SPECIAL, u32, u32, TRUNCATED_TO(bf16, unit_ex2((f32)from_bf16(a)))) \
    /* Division is scale(a, b) * rcp(scale(b, b)), so that its multiply can fuse. */ \
    OP2(X, scale_approx_f32, FREE, f32, f32, f32, is_tiny(b) ? a * 0x1p24f : a) \
    OP2(X, scale_full_f32, FREE, f32, f32, f32, a * full_scale(b)) \
    OP2(X, scale_full_ftz_f32, FREE, f32, f32, f32, fabsf(b) > 0x1p126f ? a / 4 : a)
// clang-format on

DEFINE_OPCODES(approximate_opcodes, APPROXIMATE_OPCODES);
