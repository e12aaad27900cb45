#include "reference/ulp.h"

static const uint64_t exponent_mask = UINT64_C(0x7ff) << 52;

typedef struct {
    double multiple;
    double margin; /* from the nearest midpoint between multiples */
} Rounding;

/* head + tail to the nearest multiple of a power of two, with ties to even. The margin is computed
 * without forming the sum, so it is accurate where it is small. */
static inline Rounding round_to(double unit, double head, double tail) {
    double guess = rint((head + tail) / unit) * unit;
    double side = copysign(1, (head - guess) + tail);
    double beyond = (side * (head - guess) - unit / 2) + side * tail;
    return (Rounding){guess + (beyond > 0 ? side * unit : 0), fabs(beyond)};
}

static size_t settle(const Format *format, const BallBlock *restrict balls, Truth *restrict truth,
                     size_t first, size_t count) {
    const double smallest_normal = power_of_two(format->emin);
    const double largest_binade = power_of_two(format->emax);
    const double epsilon = power_of_two(1 - format->precision);

    size_t unsettled = 0;
    for (size_t i = first; i < first + count; i++) {
        Ball value = ball_load(balls, i);
        double sign = copysign(1, value.head);
        bool nan = value.head != value.head;
        bool far = !(fabs(value.head) / 8 < largest_binade) & ball_has_sign(value);
        value = ball_choose(far, (Ball){sign, 0, 0}, value);

        /* The binade of the smallest size that the value may have. */
        double size = fabs(value.head);
        double inward = value.radius - sign * value.tail;
        double upper = bits_double(double_bits(size) & exponent_mask);
        double binade = greater(size - upper < inward ? upper / 2 : upper, smallest_normal);
        double ulp = binade * epsilon;

        double scaled = size / ulp;
        double tail = sign * value.tail / ulp;
        double radius = value.radius / ulp + (value.radius == 0 ? 0 : BALL_UNDERFLOW);
        Rounding whole = round_to(1, scaled, tail);
        double nearest = whole.multiple;
        double offset = (scaled - nearest) + tail;
        Rounding fine = round_to(ERROR_RESOLUTION, scaled - nearest, tail);
        double cell = fine.multiple;

        double slack = radius + sum_error_bound(scaled - nearest, tail);
        bool tie = (whole.margin == 0) & ((value.tail == 0) | (tail != 0));
        bool located = ((radius == 0) & ((whole.margin > 0) | tie)) |
                       (lesser(whole.margin, fine.margin) > radius + BALL_EPSILON * fabs(tail));
        /* A value near the top of its binade is either inside it, or hugs the power of two. */
        bool contained = (nearest * epsilon < 2) | (offset < -slack) | (cell == 0);
        bool has_sign = (nearest != 0) | ball_has_sign(value);
        bool classed = (nearest * ulp != smallest_normal) | (slack == 0) | (fabs(offset) > slack);
        bool settled = located & contained & has_sign & classed;

        double want =
            (far | (nearest / 2 * ulp >= largest_binade)) ? (double)INFINITY : nearest * ulp;
        truth->want[i] = nan ? (double)NAN : sign * want;
        truth->ulp[i] = ulp;
        truth->nearest[i] = sign * (far ? (double)INFINITY : nearest);
        truth->cell[i] =
            sign * (((fabs(cell) == 0.5) & !tie) ? cell * (1 - ERROR_RESOLUTION / 2) : cell);
        truth->offset[i] = sign * offset;
        truth->slack[i] = settled ? slack : BALL_UNKNOWN;
        unsettled += !settled;
    }
    return unsettled;
}

const UlpLoops ISA_NAME(ulp_loops) = {settle};
