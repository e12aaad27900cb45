/* The special function unit: a quadratic per segment, in integers (Oberman and Siu, "A
 * High-Performance Area-Efficient Multifunction Interpolator", ARITH 2005).
 *
 * At offset k of a segment the sum is  constant + c1 k 2^slope_shift + c2 square(k),  and the value
 * is the sum times 2^unit_exponent. The sum stays below 2^53, so doubles hold it exactly. The
 * coefficients come from a profile. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    UNIT_RCP,
    UNIT_RSQRT,
    UNIT_SQRT,
    UNIT_EX2,
    UNIT_LG2,
    UNIT_SIN,
    UNIT_TANH,
    UNIT_FUNCTIONS
} UnitFunction;

enum { UNIT_SEGMENTS = 128 };

typedef struct {
    const char *name;
    int segments;
    int offset_bits;
    int slope_shift;
} UnitShape;

extern const UnitShape unit_shapes[UNIT_FUNCTIONS];

int unit_exponent(UnitFunction function, int segment);

/* tanh has segments for the binades from 2^TANH_LOWEST up. In each it reads the top `bits` of the
 * significand: 17 as the offset, and the rest to choose among the segments from `first` on. */
enum { TANH_LOWEST = -8, TANH_BINADES = 11 };
extern const int32_t tanh_bits[TANH_BINADES];
extern const int32_t tanh_first[TANH_BINADES];

int tanh_binade(int segment);

/* k^2 / 2^17, from a squarer that leaves out the partial products of weight below 2^19. An offset
 * of 16 bits is doubled first. */
static inline double unit_square(int32_t k, int offset_bits) {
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

typedef struct {
    char source[128]; /* the GPU's name, or "nominal" */
    /* How many inputs of each instruction were held to the GPU, and in how many blocks they
     * differed. */
    uint64_t verified, mismatches;
    Segment segments[UNIT_FUNCTIONS][UNIT_SEGMENTS];
} Profile;

/* A profile's coefficients, scaled so that they give the value. */
typedef struct {
    double c0[UNIT_SEGMENTS], c1[UNIT_SEGMENTS], c2[UNIT_SEGMENTS];
} UnitTable;

extern UnitTable unit_tables[UNIT_FUNCTIONS];

/* One profile serves the whole process. No program may be running. */
void unit_install(const Profile *profile);

/* Installs the built-in profile, unless one is installed. Any thread may call this. */
void unit_prepare(void);

/* Why the installed profile may not give a GPU's bits, or NULL. */
const char *unit_doubt(void);
