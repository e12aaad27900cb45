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

int sfu_exponent(SfuFunction function, int segment);

/* tanh has segments for the binades from 2^TANH_LOWEST up. In each it reads the top `bits` of the
 * significand: 17 as the offset, and the rest to choose among the segments from `first` on. */
enum { TANH_LOWEST = -8, TANH_BINADES = 11 };
extern const int32_t tanh_bits[TANH_BINADES];
extern const int32_t tanh_first[TANH_BINADES];

int tanh_binade(int segment);

/* k^2 / 2^17, from a squarer that leaves out the partial products of weight below 2^19. An offset
 * of 16 bits is doubled first. */
static inline double sfu_square(int32_t k, int offset_bits) {
    int32_t wide = k << (17 - offset_bits);
    int32_t dropped = 0;
#pragma GCC unroll 10
    for (int32_t i = 0; i < 10; i++) {
        int32_t partners = ((1 << (18 - i)) - 1) & ~((2 << i) - 1);
        dropped += wide & (1 << i) ? ((wide & partners) << (i + 1)) + (1 << 2 * i) : 0;
    }
    return ((double)wide * wide - dropped) * (offset_bits == 17 ? 0x1p-17 : 0x1p-19);
}

typedef struct {
    int64_t constant, c1, c2;
} Segment;

/* One function's coefficients, scaled so that they give the value. */
typedef struct {
    double c0[SFU_SEGMENTS], c1[SFU_SEGMENTS], c2[SFU_SEGMENTS];
} SfuTable;

void sfu_table_fill(SfuTable *table, SfuFunction function, const Segment *segments);
