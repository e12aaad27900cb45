/* The nominal model of the special function unit: a quadratic per segment (Oberman and Siu, "A
 * High-Performance Area-Efficient Multifunction Interpolator", ARITH 2005).
 *
 * The segments and the coefficients' widths are the hardware's. The coefficients are fitted here,
 * and the square is exact where the hardware drops partial products. So errors have the right size
 * and shape, but not the GPU's own bits. */
#pragma once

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

/* The value at offset k of a segment is c0 + c1 k + c2 k^2, before truncation. */
typedef struct {
    double c0[UNIT_SEGMENTS], c1[UNIT_SEGMENTS], c2[UNIT_SEGMENTS];
} UnitTable;

/* tanh has segments for the binades from 2^TANH_LOWEST up. In each it reads the top `bits` of the
 * significand: 17 as the offset, and the rest to choose among the segments from `first` on. */
enum { TANH_LOWEST = -8, TANH_BINADES = 11 };
extern const int32_t tanh_bits[TANH_BINADES];
extern const int32_t tanh_first[TANH_BINADES];

/* Valid after unit_prepare, which any thread may call any number of times. */
extern UnitTable unit_tables[UNIT_FUNCTIONS];
void unit_prepare(void);
