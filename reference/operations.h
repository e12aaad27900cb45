/* The screen's vector loops: each operation of a formula on a block of balls. */
#pragma once

#include "base/isa.h"
#include "reference/ball.h"
#include "reference/zones.h"

/* Evaluates one operation on `count` lanes. Operands beyond its arity are valid but unused. */
typedef void (*ScreenLoop)(BallBlock *restrict result, const BallBlock *a, const BallBlock *b,
                           const BallBlock *c, size_t count);

typedef struct {
    ScreenLoop loops[OPERATION_COUNT];
    /* The lanes that are known to be true, and known to be false. */
    void (*count_truths)(const BallBlock *conditions, size_t count, size_t *yes, size_t *no);
    /* Replaces powers that are beyond double's range by values that f32 cannot tell from them. */
    void (*saturate)(BallBlock *restrict powers, const BallBlock *a, const BallBlock *b,
                     size_t count);
    size_t (*count_unknown)(const BallBlock *balls, size_t count);
    void (*sum)(BallBlock *restrict result, const Truncation *series, const double *x,
                size_t count);
} ScreenLoops;

ISA_DECLARE(ScreenLoops, screen_loops);

/* For f64: a few functions to about 80 bits, where their arguments allow. The others are null. */
typedef struct {
    ScreenLoop loops[OPERATION_COUNT];
    /* Whether some lane is too loose to place among doubles. */
    bool (*is_loose)(const BallBlock *balls, size_t count);
    void (*keep_tighter)(BallBlock *restrict result, const BallBlock *other, size_t count);
} WideLoops;

ISA_DECLARE(WideLoops, wide_loops);
