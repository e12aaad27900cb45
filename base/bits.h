/* Bit casts, and the few floating-point helpers that must stay inline for loops to vectorize. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double bits_double(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* 2^exponent, for exponents of normal doubles. */
static inline double power_of_two(int64_t exponent) {
    return bits_double((uint64_t)(exponent + 1023) << 52);
}

/* Unlike fmin and fmax these are one instruction. They give `b` if either argument is NaN. */
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

/* A bijection in which every input bit reaches every output bit. The multiplier is 2^64 divided by
 * the golden ratio. Digests and seeded samples depend on it, so it must never change. */
static inline uint64_t bits_scramble(uint64_t bits) {
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 32)) * multiplier;
    bits = (bits ^ (bits >> 29)) * multiplier;
    return bits ^ (bits >> 32);
}
