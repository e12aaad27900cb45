/* The reference's second tier: a formula in MPFR interval arithmetic, at rising precision. */
#pragma once

#include "reference/ball.h"
#include "reference/formula.h"

/* The levels of precision are 128, 1024 and 8192 bits. */
enum { EXACT_LEVELS = 3 };

/* One thread's evaluator. It allocates once per level, not per input. */
typedef struct Exact Exact;

Exact *exact_new(const Formula *formula);
void exact_free(Exact *exact);

/* Encloses the formula's values for all x from first to last, which may be equal. */
Ball exact_enclose(Exact *exact, int level, double first, double last);

/* The value of a node that does not depend on x. */
Ball exact_constant(Exact *exact, int node);

/* |got - formula(x)| * scale, as error_rounded gives it. `scale` is a power of two. */
double exact_error(Exact *exact, double x, double got, double scale);

/* The ball of a value that is nearer to its head than 2^-700, on a known side, has a tail of just
 * this size. That keeps the side, and stays far below ERROR_FLOOR in any use. */
#define EXACT_STICKY 0x1p-700
