#include "reference/number/ulp.h"

static const uint64_t exponent_mask = UINT64_C(0x7ff) << 52;

typedef struct {
    double multiple;
    double margin; /* from the nearest midpoint between multiples */
} Rounding;

/* head + tail to the nearest multiple of a power of two, with ties to even. The margin is computed
 * without forming the sum, so it is accurate where it is small: the differences before the tail
 * comes in are then exact, or at worst round by u of the tail. */
static inline Rounding round_to(double step, double head, double tail) {
    double guess = rint((head + tail) / step) * step;
    double side = copysign(1, (head - guess) + tail);
    double beyond = (side * (head - guess) - step / 2) + side * tail;
    return (Rounding){guess + (beyond > 0 ? side * step : 0), fabs(beyond)};
}

/* The ULP is a power of two, so in ULPs the ball is exact but for underflow. `scaled - nearest` is
 * exact too, which leaves one rounding in the offset, and the slack is that and the radius. A lane
 * is located if no midpoint, between numbers or between cells, is within the radius and the
 * margins' own error. */
static size_t settle(const Format *format, const BallBlock *restrict balls, Truth *restrict truth,
                     size_t first, size_t count) {
    const double smallest_normal = power_of_two(format->emin);
    const double largest_binade = power_of_two(format->emax);
    const double epsilon = power_of_two(1 - format->precision);

    size_t unsettled = 0;
    for (size_t i = first; i < first + count; i++) {
        Ball value = ball_load(balls, i);
        double sign = copysign(1, value.head);
        bool nan = value.head != value.head; // NOLINT(misc-redundant-expression)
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
        Rounding coarse = round_to(1, scaled, tail);
        double nearest = coarse.multiple;
        double offset = (scaled - nearest) + tail;
        Rounding fine = round_to(ERROR_RESOLUTION, scaled - nearest, tail);
        double cell = fine.multiple;

        double slack = radius + sum_error_bound(scaled - nearest, tail);
        bool tie = (coarse.margin == 0) & ((value.tail == 0) | (tail != 0));
        bool located = ((radius == 0) & ((coarse.margin > 0) | tie)) |
                       (lesser(coarse.margin, fine.margin) > radius + BALL_EPSILON * fabs(tail));
        /* A value near the top of its binade is either inside it, or all but the power of two. */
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

/* The slack is as above. The margin is the least distance to a midpoint between numbers, to one
 * between cells, and to an end of the binade. Twice the slack leaves room for the margin's own
 * roundings. */
static bool settle_ordinary(const Format *format, const BallBlock *restrict balls,
                            Truth *restrict truth, size_t count) {
    const double bottom = power_of_two(format->precision - 1);
    const uint64_t epsilon = (uint64_t)(format->precision - 1) << 52;
    /* The inverse of the ULP must be a normal double too. */
    const double lowest = power_of_two(MAX(format->emin, -900));
    const double highest = power_of_two(MIN(format->emax, 900));
    uint64_t ordinary = 0;
    for (size_t i = 0; i < count; i++) {
        Ball value = ball_load(balls, i);
        uint64_t binade = double_bits(value.head) & exponent_mask;
        double ulp = bits_double(binade - epsilon);
        double inverse = bits_double(2 * double_bits(1) + epsilon - binade);
        double scaled = value.head * inverse;
        double tail = value.tail * inverse;
        double nearest = rint(scaled);
        double offset = (scaled - nearest) + tail;
        double cell = error_to_resolution(offset);
        double slack = value.radius * inverse + BALL_EPSILON * fabs(offset) + BALL_UNDERFLOW;
        double margin =
            lesser(lesser(0.5 - fabs(offset), ERROR_RESOLUTION / 2 - fabs(offset - cell)),
                   lesser(fabs(scaled) - bottom, 2 * bottom - fabs(scaled)) - fabs(tail));
        ordinary +=
            (margin > 2 * slack) & (fabs(value.head) > lowest) & (fabs(value.head) < highest);
        truth->want[i] = nearest * ulp;
        truth->ulp[i] = ulp;
        truth->nearest[i] = nearest;
        truth->cell[i] = copysign(lesser(fabs(cell), 0.5 - ERROR_RESOLUTION / 4), cell);
        truth->offset[i] = offset;
        truth->slack[i] = slack;
    }
    return ordinary == count;
}

/* No value is further from its `rounded` than its head is, plus its reach. */
static bool uniform_lanes(const Format *format, const BallBlock *restrict balls,
                          double *restrict want, size_t count, Uniform *uniform) {
    const uint64_t last_place = UINT64_C(1) << (53 - format->precision);
    /* Sizes order as their bits do, with NaN last. */
    uint64_t distance = 0;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        Ball value = ball_load(balls, i);
        double rounded = want[i] =
            bits_double((double_bits(value.head) + last_place / 2) & ~(last_place - 1));
        distance = MAX(distance, double_bits(fabs(fabs(value.head - rounded) + ball_reach(value))));
        least = MIN(least, double_bits(fabs(rounded)));
        most = MAX(most, double_bits(fabs(rounded)));
    }
    return uniform_within(format, bits_double(distance), bits_double(distance) / bits_double(least),
                          bits_double(least), bits_double(most), uniform);
}

static bool find_uniform(const Format *format, const BallBlock *restrict balls,
                         double *restrict want, size_t count, Uniform *uniform) {
    enum { TRIAL = 8 };
    return uniform_lanes(format, balls, want, MIN(count, TRIAL), uniform) &&
           uniform_lanes(format, balls, want, count, uniform);
}

static void fill(double *lanes, double value, size_t count) {
    for (size_t i = 0; i < count; i++)
        lanes[i] = value;
}

static void scale(double *restrict lanes, const double *x, double factor, size_t count) {
    for (size_t i = 0; i < count; i++)
        lanes[i] = factor * x[i];
}

const UlpLoops ISA_NAME(ulp_loops) = {settle, settle_ordinary, find_uniform, fill, scale};
