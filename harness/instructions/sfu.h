/* The special function unit (SFU): a quadratic per segment, in integers (Oberman and Siu, "A
 * High-Performance Area-Efficient Multifunction Interpolator", ARITH 2005).
 *
 * At offset k of a segment the sum is  constant + c1 k 2^slope_shift + c2 square(k),  and the value
 * is the sum times 2^sfu_exponent. The sum stays below 2^53, so doubles hold it exactly. The
 * coefficients come from a profile. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    SFU_RCP,
    SFU_RSQRT,
    SFU_SQRT,
    SFU_EX2,
    SFU_LG2,
    SFU_SIN,
    SFU_TANH,
    SFU_FUNCTIONS
} SfuFunction;

enum { SFU_SEGMENTS = 128 };

typedef struct {
    const char *name;
    int segments;
    int offset_bits;
    int slope_shift;
} SfuShape;

extern const SfuShape sfu_shapes[SFU_FUNCTIONS];

/* As in sfu_shapes, but known to the compiler. */
static inline int sfu_offset_bits(SfuFunction function) {
    return function == SFU_RCP ? 16 : 17;
}

int sfu_exponent(SfuFunction function, int segment);

/* tanh has segments for the binades from 2^TANH_LOWEST up. In each it reads the top `bits` of the
 * significand: 17 as the offset, and the rest to choose among the segments from `first` on. */
enum { TANH_LOWEST = -8, TANH_BINADES = 11 };
extern const int32_t tanh_bits[TANH_BINADES];
extern const int32_t tanh_first[TANH_BINADES];

int tanh_binade(int segment);

/* The squarer takes 17 bits, and leaves out the partial products of weight below 2^19. So the
 * lowest bit plays no part, and this gives the square over 2^19 from the other 16. The top 8 are
 * squared in full, but for the square of their lowest. Each of the others meets the bits that are
 * high enough. It is all 16-bit arithmetic, of which a vector holds twice as much. */
static inline uint16_t sfu_squarer(uint16_t bits) {
    uint16_t top = bits >> 8;
    uint16_t square = (uint16_t)(top * top) >> 1;
#pragma GCC unroll 7
    for (int i = 1; i < 8; i++) {
        uint16_t bit = bits & (uint16_t)(1 << i);
        square += (uint16_t)(top * bit) >> 8;
    }
    return square;
}

/* What the squarer reads of an offset of 16 or 17 bits, and what a unit of its result is worth. */
static inline uint16_t sfu_squarer_input(int32_t k, int offset_bits) {
    return (uint16_t)(k >> (offset_bits - 16));
}

static inline double sfu_squarer_unit(int offset_bits) {
    return offset_bits == 17 ? 4 : 1;
}

/* Nearly k^2 / 2^17. */
static inline double sfu_square(int32_t k, int offset_bits) {
    return sfu_squarer(sfu_squarer_input(k, offset_bits)) * sfu_squarer_unit(offset_bits);
}

typedef struct {
    int64_t constant, c1, c2;
} Segment;

/* One function's coefficients, scaled so that the value is c0 + c1 k + c2 sfu_squarer. */
typedef struct {
    double c0[SFU_SEGMENTS], c1[SFU_SEGMENTS], c2[SFU_SEGMENTS];
} SfuTable;

void sfu_table_fill(SfuTable *table, SfuFunction function, const Segment *segments);
