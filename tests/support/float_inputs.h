/* Operands for floating-point instructions: edge values in all combinations, between seeded random
 * ones that favour ties, cancellation and underflow. Stored digests depend on them. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The 16-bit pools hold pairs. */
typedef enum { POOL_F16, POOL_BF16, POOL_F32, POOL_F64, POOL_INTEGER, FLOAT_POOLS } FloatPool;

/* The fewer inputs are the start of the more. They have all pairs of edge values. The more have all
 * triples, and all 16-bit values. */
enum { FLOAT_OPERANDS = 3, FEW_FLOAT_INPUTS = 1 << 11, MANY_FLOAT_INPUTS = 1 << 17 };

/* For g_free. There is a row of `count` for each operand of each pool. */
uint64_t *float_inputs_new(size_t count);

static inline size_t float_inputs_row(FloatPool pool, unsigned operand) {
    return (size_t)pool * FLOAT_OPERANDS + operand;
}
