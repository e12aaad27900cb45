/* The screen's arithmetic: a value lies within `radius` of head + tail.
 *
 * The tail is at most half an ulp of the head. It keeps what one double would lose where a
 * value is very near a representable one, as exp(x), cos(x) and sin(x) do for small x. That is
 * nearly half of all floats, and both the side and the size of the tail are needed there.
 *
 * A radius of zero means exact. One that is infinite or NaN means unknown, and spreads by itself.
 * Arithmetic on infinities and NaN is unknown: Annex F is written once, in interval.c.
 *
 * Each radius in the screen has its derivation beside it. There u is 2^-53, the relative error of
 * one rounding, so |tail| <= u |head|. Two things go without saying: BALL_MARGIN covers the
 * roundings made in computing a radius, and any other error of a few u in it; BALL_UNDERFLOW covers
 * results that round to subnormals. */
#pragma once

#include "base/bits.h"

#include <math.h>

/* The most inputs that go through the reference at once, chosen to stay in the L1 cache. */
enum { BLOCK = 512 };

typedef struct {
    double head, tail, radius;
} Ball;

typedef struct {
    double head[BLOCK], tail[BLOCK], radius[BLOCK];
} BallBlock;

#define BALL_EPSILON 0x1p-52      /* 2u */
#define BALL_MARGIN (1 + 0x1p-40) /* 1 + 8192u */
#define BALL_UNDERFLOW 0x1p-1000  /* more than all the underflows of one operation can lose */
#define BALL_UNKNOWN ((double)INFINITY)

static inline Ball ball_load(const BallBlock *block, size_t i) {
    return (Ball){block->head[i], block->tail[i], block->radius[i]};
}

static inline void ball_store(BallBlock *block, size_t i, Ball ball) {
    block->head[i] = ball.head;
    block->tail[i] = ball.tail;
    block->radius[i] = ball.radius;
}

static inline Ball ball_choose(bool condition, Ball a, Ball b) {
    return (Ball){condition ? a.head : b.head, condition ? a.tail : b.tail,
                  condition ? a.radius : b.radius};
}

/* How far the value can be from the head. */
static inline double ball_reach(Ball a) {
    return fabs(a.tail) + a.radius;
}

/* True if the head has the value's sign, or the value is exactly the head. */
static inline bool ball_has_sign(Ball a) {
    return (a.radius == 0) | (fabs(a.head) > 2 * a.radius);
}

/* The rounding error of a + b, exactly (Knuth's two-sum). */
static inline double sum_error(double a, double b) {
    double sum = a + b;
    double from_b = sum - a;
    return (a - (sum - from_b)) + (b - from_b);
}

/* A bound on that error, which is zero if either term is. A rounded sum is off by at most u of
 * itself, and by no more than either term, since the other one is a double too. */
static inline double sum_error_bound(double a, double b) {
    return lesser(BALL_EPSILON * fabs(a + b), lesser(fabs(a), fabs(b)));
}

/* Renormalizes head and tail, which is exact, and applies the margin. Values from 2^1000 on are
 * unknown, so that no sum of balls overflows on the way. */
static inline Ball ball_make(double head, double tail, double radius) {
    double sum = head + tail;
    return (Ball){tail == 0 ? head : sum, sum_error(head, tail),
                  fabs(sum) < 0x1p1000 ? radius * BALL_MARGIN : BALL_UNKNOWN};
}

static inline Ball ball_negate(Ball a) {
    return (Ball){-a.head, -a.tail, a.radius};
}

/* The heads add exactly, into a sum and its error. Only the two sums that make the tail round. */
static inline Ball ball_add(Ball a, Ball b) {
    double error = sum_error(a.head, b.head);
    double tails = a.tail + b.tail;
    return ball_make(a.head + b.head, error + tails,
                     a.radius + b.radius + sum_error_bound(a.tail, b.tail) +
                         sum_error_bound(error, tails));
}

static inline Ball ball_subtract(Ball a, Ball b) {
    return ball_add(a, ball_negate(b));
}

/* Below this, the error of a product or quotient is not representable. */
#define BALL_SMALL 0x1p-900

/* The heads multiply exactly, into a product and its error. With A and B for what lies within the
 * radii, the rest is left + right + a.tail b.tail + (a.head + a.tail) B + (b.head + b.tail + B) A.
 * The last two terms give the first line of the radius. The product of the tails is left out, and
 * is at most u |left|. Rounding left, right and their sum brings that to 3u (|left| + |right|), and
 * 4u is allowed. */
static inline Ball ball_multiply(Ball a, Ball b) {
    double product = a.head * b.head;
    double error = fma(a.head, b.head, -product);
    double left = a.head * b.tail;
    double right = a.tail * b.head;
    bool inexact = (ball_reach(a) + ball_reach(b) != 0) |
                   ((fabs(product) < BALL_SMALL) & (a.head != 0) & (b.head != 0));
    return ball_make(product, error + (left + right),
                     fabs(a.head) * b.radius + (fabs(b.head) + b.radius) * a.radius +
                         2 * BALL_EPSILON * (fabs(left) + fabs(right)) +
                         sum_error_bound(error, left + right) + (inexact ? BALL_UNDERFLOW : 0));
}

/* With A and B as above, a/b - quotient - tail is exactly this, over b:
 *
 *     (remainder + a.tail - shift - tail b.head) + A - quotient B - tail (b.tail + B)
 *
 * `doubt` bounds it. The bracket would be zero but for five roundings (shift, two sums, the inverse
 * and the product), and 6u of its terms is allowed. A subnormal inverse is off by 4u, but a b that
 * large has no tail, which saves two roundings. Lastly |b| >= |b.head| (1 - wobble), and
 * 1/(1 - wobble) <= 1 + 2 wobble up to 1/2. */
static inline Ball ball_divide(Ball a, Ball b) {
    double quotient = a.head / b.head;
    double inverse = 1 / b.head;
    double remainder = fma(-quotient, b.head, a.head);
    double shift = quotient * b.tail;
    double tail = (remainder + a.tail - shift) * inverse;
    bool inexact = (fabs(remainder) + ball_reach(a) + ball_reach(b) != 0) |
                   ((lesser(fabs(a.head), fabs(quotient)) < BALL_SMALL) & (a.head != 0));
    double underflow = inexact ? BALL_UNDERFLOW : 0;
    double doubt = a.radius + fabs(quotient) * b.radius + fabs(tail) * ball_reach(b) + underflow +
                   3 * BALL_EPSILON * (fabs(remainder) + fabs(a.tail) + fabs(shift));
    double wobble = ball_reach(b) * fabs(inverse);
    return ball_make(quotient, tail,
                     wobble < 0.5 ? doubt * fabs(inverse) * (1 + 2 * wobble) + underflow
                                  : BALL_UNKNOWN);
}
