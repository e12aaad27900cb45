/* Conversions between doubles and the 16-bit formats, without branches. */
#pragma once

#include "base/bits.h"

#include <math.h>

static inline double minifloat_widen(uint64_t bits, int precision, int emin) {
    const uint64_t hidden = UINT64_C(1) << (precision - 1);
    const uint64_t infinity = 0x8000 - hidden;
    uint64_t size = bits & 0x7fff;
    /* A subnormal gets the smallest exponent and a hidden bit, which is then taken away. */
    uint64_t lifted = size < hidden ? size + hidden : size;
    double excess = size < hidden ? power_of_two(emin) : 0;
    double normal =
        bits_double((lifted << (uint64_t)(53 - precision)) + double_bits(power_of_two(emin - 1)));
    double value = size == infinity ? (double)INFINITY : normal - excess;
    return size > infinity ? (double)NAN : bits_double(double_bits(value) | (bits & 0x8000) << 48);
}

/* Rounds to nearest even. NaN gives 0x7fff. */
static inline uint64_t minifloat_narrow(double value, int precision, int emin) {
    double size = lesser(fabs(value), power_of_two(2 - emin));
    double binade = greater(bits_double(double_bits(size) >> 52 << 52), power_of_two(emin));
    /* After this sum, the low bits of the double count the format's steps. */
    double magic = binade * power_of_two(53 - precision);
    uint64_t steps =
        double_bits(size + magic) - double_bits(magic) +
        ((double_bits(binade) - double_bits(power_of_two(emin))) >> (uint64_t)(53 - precision));
    return value != value ? 0x7fff : steps | double_bits(value) >> 63 << 15;
}
