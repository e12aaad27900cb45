/* The shape of the screen's vector loops. Each takes one operation over a block of balls. */
#pragma once

#include "reference/formula/node.h"
#include "reference/number/ball.h"

/* Evaluates one operation on `count` lanes. Operands beyond its arity are valid but unused. */
typedef void (*ScreenLoop)(BallBlock *restrict result, const BallBlock *a, const BallBlock *b,
                           const BallBlock *c, size_t count);

/* By operation. A file fills in those that it has, and leaves the others null. */
typedef ScreenLoop OperationLoops[OPERATION_COUNT];
