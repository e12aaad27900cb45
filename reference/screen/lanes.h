/* What all files of screen loops share: ways to write a loop, and constants as balls. */
#pragma once

#include "reference/screen/loop.h"

#include <float.h>
#include <glib.h>

#define SCREEN_LOOP(name)                                                                          \
    static void name(BallBlock *restrict result, [[maybe_unused]] const BallBlock *a,              \
                     [[maybe_unused]] const BallBlock *b, [[maybe_unused]] const BallBlock *c,     \
                     size_t count)

/* A loop that stores an expression in the balls A, B and C. */
#define LANEWISE(name, expression)                                                                 \
    SCREEN_LOOP(name) {                                                                            \
        for (size_t i = 0; i < count; i++) {                                                       \
            [[maybe_unused]] Ball A = ball_load(a, i);                                             \
            [[maybe_unused]] Ball B = ball_load(b, i);                                             \
            [[maybe_unused]] Ball C = ball_load(c, i);                                             \
            ball_store(result, i, expression);                                                     \
        }                                                                                          \
    }

/* The furthest that an argument may be from its head, where a radius rests on a first-order bound.
 */
#define MAX_REACH 0x1p-10

static inline Ball exactly(double value) {
    return (Ball){value, 0, 0};
}

static inline Ball only_if(bool valid, Ball a) {
    return (Ball){a.head, a.tail, valid ? a.radius : BALL_UNKNOWN};
}

/* Whether both values are just their heads. */
static inline bool are_doubles(const BallBlock *a, const BallBlock *b, size_t lane) {
    return ball_reach(ball_load(a, lane)) + ball_reach(ball_load(b, lane)) == 0;
}

/* Of the heads alone, so this serves to choose a method and not to bound an error. */
static inline bool all_between(const BallBlock *a, size_t count, double low, double high) {
    size_t inside = 0;
    for (size_t i = 0; i < count; i++)
        inside += (a->head[i] > low) & (a->head[i] < high);
    return inside == count;
}

/* Each tail is the double nearest to what the head leaves. It is below 2^-52, so it is off by at
 * most 2^-106. */
static const Ball log_of_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56, 0x1p-104};
static const Ball log_of_10 = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53, 0x1p-104};
static const Ball half_pi = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, 0x1p-104};
static const Ball two_over_root_pi = {0x1.20dd750429b6dp+0, 0x1.1ae3a914fed8p-56, 0x1p-104};
