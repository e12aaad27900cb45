/* What the files of screen loops share: SLEEF at the width being compiled, and the shape of a loop.
 */
#pragma once

#include "reference/operations.h"

#include <float.h>
#include <sleef.h>

#if defined(__AVX512F__)
#define WIDTH 8
#define SLEEF_AT(name, accuracy) Sleef_##name##d8_##accuracy##avx512f
#elif defined(__AVX2__)
#define WIDTH 4
#define SLEEF_AT(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#else
#define WIDTH 2
#define SLEEF_AT(name, accuracy) Sleef_##name##d2_##accuracy
#endif
#define SLEEF(name) SLEEF_AT(name, u10)

typedef double Vector __attribute__((vector_size(8 * WIDTH)));
typedef double UnalignedVector __attribute__((vector_size(8 * WIDTH), aligned(8)));
typedef __typeof__(SLEEF(exp)) Library;

typedef __typeof__(SLEEF(pow)) BinaryLibrary;

/* Runs on whole vectors, so it may touch lanes past `count`, though never past the block. */
static inline void map(Library *function, double *results, const double *values, size_t count) {
    for (size_t i = 0; i < count; i += WIDTH)
        *(UnalignedVector *)&results[i] = function(*(const UnalignedVector *)&values[i]);
}

static inline void map_two(BinaryLibrary *function, double *results, const double *a,
                           const double *b, size_t count) {
    for (size_t i = 0; i < count; i += WIDTH)
        *(UnalignedVector *)&results[i] =
            function(*(const UnalignedVector *)&a[i], *(const UnalignedVector *)&b[i]);
}

#define SCREEN_LOOP(name)                                                                          \
    static void name(BallBlock *restrict result, G_GNUC_UNUSED const BallBlock *a,                 \
                     G_GNUC_UNUSED const BallBlock *b, G_GNUC_UNUSED const BallBlock *c,           \
                     size_t count)

/* A loop that stores an expression in the balls A, B and C. */
#define LANEWISE(name, expression)                                                                 \
    SCREEN_LOOP(name) {                                                                            \
        for (size_t i = 0; i < count; i++) {                                                       \
            G_GNUC_UNUSED Ball A = ball_load(a, i), B = ball_load(b, i), C = ball_load(c, i);      \
            ball_store(result, i, expression);                                                     \
        }                                                                                          \
    }

static inline Ball only_if(bool valid, Ball a) {
    return (Ball){a.head, a.tail, valid ? a.radius : BALL_UNKNOWN};
}

static const Ball log_of_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56, 0x1p-104};
static const Ball two_over_root_pi = {0x1.20dd750429b6dp+0, 0x1.1ae3a914fed8p-56, 0x1p-104};
