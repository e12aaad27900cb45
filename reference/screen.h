/* The reference's first tier: a formula on a block of inputs, in vector ball arithmetic. */
#pragma once

#include "base/isa.h"
#include "reference/ball.h"
#include "reference/formula.h"

/* Evaluates one operation on `count` lanes. Operands beyond its arity are valid but unused. */
typedef void (*ScreenLoop)(BallBlock *restrict result, const BallBlock *a, const BallBlock *b,
                           const BallBlock *c, size_t count);

typedef struct {
    ScreenLoop loops[OPERATION_COUNT];
} ScreenLoops;

ISA_DECLARE(ScreenLoops, screen_loops);
