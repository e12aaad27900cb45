#include "reference/ulp.h"

static const uint64_t exponent_mask = UINT64_C(0x7ff) << 52;

/* 2^floor(log2 |head + tail|). A power of two with a tail towards zero is in the binade below. */
static inline double binade(Ball value) {
    uint64_t inward = copysign(1, value.head) * value.tail < 0;
    return bits_double((double_bits(value.head) - inward) & exponent_mask);
}

static size_t settle(const Format *format, const BallBlock *restrict balls, Truth *restrict truth,
                     size_t first, size_t count) {
    const double smallest_normal = power_of_two(format->emin);
    const double overflow = power_of_two(format->emax + 1);
    const double epsilon = power_of_two(1 - format->precision);
    /* Every value from here up rounds to infinity and is far from any finite result. */
    const double huge = 4 * overflow;

    size_t unsettled = 0;
    for (size_t i = first; i < first + count; i++) {
        Ball value = ball_load(balls, i);
        bool nan = value.head != value.head;
        bool beyond = !(fabs(value.head) < huge) & ball_has_sign(value);
        value = ball_choose(beyond, (Ball){copysign(huge, value.head), 0, 0}, value);

        double ulp = greater(binade(value), smallest_normal) * epsilon;
        double scale = power_reciprocal(ulp);
        double gridded = value.head * scale * ULP_GRID;
        double point = rint(gridded);
        double rest = (gridded - point) + value.tail * scale * ULP_GRID;
        double doubt = value.radius * scale * ULP_GRID + BALL_EPSILON * fabs(rest);
        bool settled =
            (ball_reach(value) == 0) | ((fabs(rest) > doubt + BALL_UNDERFLOW) & (doubt < 0.25));

        double position = (point + (rest == 0 ? 0 : copysign(0.5, rest))) / ULP_GRID;
        double nearest = rint(position);
        double offset = (point / ULP_GRID - nearest) + rest / ULP_GRID;
        double size = fabs(nearest) * ulp;
        double want = copysign(size < overflow ? size : (double)INFINITY, value.head);
        truth->want[i] = nan ? (double)NAN : want;
        truth->scale[i] = scale;
        truth->position[i] = position;
        truth->offset[i] = offset;
        truth->slack[i] = settled ? doubt / ULP_GRID + BALL_EPSILON * fabs(offset) : BALL_UNKNOWN;
        unsettled += !settled;
    }
    return unsettled;
}

const UlpLoops ISA_NAME(ulp_loops) = {settle};
