/* ULP arithmetic: where an exact value lies among a format's numbers, and how errors are ranked. */
#pragma once

#include "reference/ball.h"
#include "reference/format.h"

/* Exact values are located on a grid of this many points to the ULP. */
#define ULP_GRID 2048.0

/* The truth about a block of inputs.
 *
 * `want`, `scale` and `position` are exact, whichever tier found them, and all counts come from
 * them. `offset` is finer but approximate; it only nominates candidates for the maxima. */
typedef struct {
    double want[BLOCK];     /* the exact value, rounded once into the format */
    double scale[BLOCK];    /* 1 / ULP of the exact value */
    double position[BLOCK]; /* exact * scale if that is on the grid, else the middle of its cell */
    double offset[BLOCK];   /* exact * scale - rint(position), to within `slack` */
    double slack[BLOCK];    /* infinite if the lane is not settled */
} Truth;

typedef struct {
    /* Fills lanes [first, first + count) from their balls, and returns how many are unsettled. */
    size_t (*settle)(const Format *format, const BallBlock *restrict balls, Truth *restrict truth,
                     size_t first, size_t count);
} UlpLoops;

ISA_DECLARE(UlpLoops, ulp_loops);

static inline bool truth_is_settled(const Truth *truth, size_t lane) {
    return truth->slack[lane] < BALL_UNKNOWN;
}

/* Errors are reported, and compared for the maximum, to 40 significant bits, and count as zero
 * below 2^-500. Without a cap, tanh(1000) against tanh(1001) could not be decided. */
enum { ERROR_BITS = 40 };
#define ERROR_FLOOR 0x1p-500

static inline double error_rounded(double error) {
    const uint64_t last_place = UINT64_C(1) << (53 - ERROR_BITS);
    double rounded = bits_double((double_bits(error) + last_place / 2) & ~(last_place - 1));
    return error < ERROR_FLOOR ? 0 : rounded;
}
