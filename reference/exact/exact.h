/* The reference's second tier: a formula in MPFR interval arithmetic, at rising precision. */
#pragma once

#include "reference/formula/formula.h"
#include "reference/number/ball.h"
#include "reference/number/format.h"

/* The levels of precision are 128, 256, 1024 and 8192 bits. */
enum { EXACT_LEVELS = 4 };

/* One thread's evaluator. It allocates once per level, not per input. */
typedef struct Exact Exact;

Exact *exact_new(const Formula *formula, const Format *format);
void exact_free(Exact *exact);

/* The value is ball * 2^shift, so that the ball is near 1 unless the value is subnormal. A value
 * far beyond the format's range is given as an infinity. */
typedef struct {
    Ball ball;
    int shift;
    bool indeterminate; /* no precision will help */
} Enclosure;

/* Encloses the formula's values for all x from first to last, which may be equal. */
Enclosure exact_enclose(Exact *exact, int level, double first, double last, double y);

/* The value of a node that depends on neither x nor y. */
Ball exact_constant(Exact *exact, int node);

/* `ulps` is |got - exact| / ulp, as error_rounded gives it. An infinite `got` stands for
 * 2^(emax+1). */
typedef struct {
    double ulps, ulp;
} ExactError;

ExactError exact_error(Exact *exact, double x, double y, double got);

/* The ball of a value that is nearer to its head than 2^-700, on a known side, has a tail of just
 * this size. That keeps the side, and stays far below ERROR_FLOOR in any use. */
#define EXACT_STICKY 0x1p-700
