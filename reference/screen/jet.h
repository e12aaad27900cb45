/* Arithmetic on truncated power series in t, with MPFR intervals for coefficients.
 *
 * A jet is t^(order/2) g(t), for a smooth g. It holds g's Taylor coefficients twice: at 0, and at
 * every point from 0 to the reach. The first are the series, and the second bound its remainder
 * (Lagrange). The same recurrences give both.
 *
 * Jets belong to their space. A function gives NULL if the result has no such form, or if that
 * cannot be shown. */
#pragma once

#include "reference/formula/formula.h"
#include "reference/number/ball.h"

typedef struct JetSpace JetSpace;
typedef struct Jet Jet;

JetSpace *jet_space_new(double reach, int terms);
void jet_space_free(JetSpace *space);

/* t or 1/t, with a sign. */
const Jet *jet_variable(JetSpace *space, bool negative, bool inverted);
const Jet *jet_number(JetSpace *space, double value);

/* A node that does not vary. Only this gives jets that are infinite or NaN. */
const Jet *jet_constant(JetSpace *space, const Node *node, const Jet *const *operands);

const Jet *jet_add(JetSpace *space, Operation add_or_subtract, const Jet *a, const Jet *b);
const Jet *jet_multiply(JetSpace *space, const Jet *a, const Jet *b);
const Jet *jet_divide(JetSpace *space, const Jet *a, const Jet *b);

/* Functions, by the differential equation that each satisfies: w' = exponent w/u for a power or a
 * root, w' = rate w for an exponential, w'' = -w or w for a wave, and w' = slope for the others.
 * The last argument may be null. */
const Jet *jet_power(JetSpace *space, Operation operation, const Jet *u, const Jet *exponent);
const Jet *jet_exponential(JetSpace *space, Operation operation, const Jet *u, const Jet *rate);
const Jet *jet_wave(JetSpace *space, Operation operation, const Jet *u);
const Jet *jet_integral(JetSpace *space, Operation operation, const Jet *u, const Jet *slope);

int jet_order(const Jet *jet);

/* Whether g's coefficient n is zero, or may be. */
bool jet_lacks_term(const Jet *jet, int n);

/* These take NULL too. The sign is 0 unless it is the same for all t. */
int jet_sign(const Jet *jet);
bool jet_is_zero(const Jet *jet);

/* Gives their number. The last is the remainder. */
int jet_coefficients(const Jet *jet, Ball *coefficients);
