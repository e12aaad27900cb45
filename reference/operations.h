/* The screen's vector loops: each operation of a formula on a block of balls. */
#pragma once

#include "base/isa.h"
#include "reference/ball.h"
#include "reference/expansion.h"

/* Evaluates one operation on `count` lanes. Operands beyond its arity are valid but unused. */
typedef void (*ScreenLoop)(BallBlock *restrict result, const BallBlock *a, const BallBlock *b,
                           const BallBlock *c, size_t count);

/* An expansion cut to what one block needs: t^(order/2) (lead + t polynomial(t) ± radius). */
typedef struct {
    bool far; /* as in Zone */
    int order;
    Ball lead;
    int count;
    double polynomial[EXPANSION_TERMS];
    double radius;
} Truncation;

typedef struct {
    ScreenLoop loops[OPERATION_COUNT];
    /* The lanes that are known to be true, and known to be false. */
    void (*count_truths)(const BallBlock *conditions, size_t count, size_t *yes, size_t *no);
    size_t (*count_unknown)(const BallBlock *balls, size_t count);
    void (*sum)(BallBlock *restrict result, const Truncation *series, const double *x,
                size_t count);
} ScreenLoops;

ISA_DECLARE(ScreenLoops, screen_loops);
