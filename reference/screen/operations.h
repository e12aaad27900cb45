/* The screen's vector loops, in one table for each *.simd.c here. Every loop gives balls that hold
 * the exact result for all values in its operands' balls. The reason is written beside each radius,
 * in the notation of ball.h. */
#pragma once

#include "base/isa.h"
#include "reference/screen/loop.h"
#include "reference/screen/series.h"

/* The loop of any operation that has operands, for the current instruction set. */
ScreenLoop operation_loop(Operation operation);

ISA_DECLARE(OperationLoops, arithmetic_loops);
ISA_DECLARE(OperationLoops, exponential_loops);
ISA_DECLARE(OperationLoops, trigonometric_loops);
ISA_DECLARE(OperationLoops, erf_loops);

/* Comparisons and selections. */
typedef struct {
    OperationLoops loops;
    /* The lanes that are known to be true, and known to be false. */
    void (*count_truths)(const BallBlock *conditions, size_t count, size_t *yes, size_t *no);
    size_t (*count_unknown)(const BallBlock *balls, size_t count);
} SelectionLoops;

ISA_DECLARE(SelectionLoops, selection_loops);

/* Roots, powers and power series. */
typedef struct {
    OperationLoops loops;
    /* Replaces powers that are beyond double's range by values that f32 cannot tell from them. */
    void (*saturate)(BallBlock *restrict powers, const BallBlock *a, const BallBlock *b,
                     size_t count);
    void (*sum)(BallBlock *restrict result, const Truncation *series, const double *x,
                size_t count);
} PowerLoops;

ISA_DECLARE(PowerLoops, power_loops);

/* For f64: a few functions to about 80 bits, where their arguments allow. */
typedef struct {
    OperationLoops loops;
    /* Whether some lane is too loose to place among doubles. */
    bool (*is_loose)(const BallBlock *balls, size_t count);
    void (*keep_tighter)(BallBlock *restrict result, const BallBlock *other, size_t count);
} WideLoops;

ISA_DECLARE(WideLoops, wide_loops);
