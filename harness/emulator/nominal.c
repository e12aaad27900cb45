/* The generator of the nominal profile. */
#include "harness/emulator/profile.h"

#include <math.h>

/* Each function takes a position: the segment's number plus the fraction of it that is passed. */

static double rcp_at(double position) {
    return 1 / (1 + position / 128);
}

static double sqrt_at(double position) {
    return sqrt(position < 64 ? 1 + position / 64 : position / 32);
}

static double rsqrt_at(double position) {
    return 1 / sqrt_at(position);
}

static double ex2_at(double position) {
    return exp2(position / 64);
}

static double lg2_at(double position) {
    return log2(1 + position / 64);
}

static double sin_at(double position) {
    return sin(position / 64 * G_PI_2);
}

static double tanh_at(double position) {
    int binade = tanh_binade((int)position);
    /* Half a step more is the middle of the inputs whose low bits are not read. */
    double steps = ldexp(position - tanh_first[binade], 17) + 0.5;
    return tanh(ldexp(1 + ldexp(steps, -tanh_bits[binade]), binade + TANH_LOWEST));
}

static const struct {
    double (*at)(double position);
    int constant_bit; /* the exponent of the constant's last bit, before the bias */
    double bias;      /* stands in for rounding; for ex2 also for the truncated argument */
} targets[UNIT_FUNCTIONS] = {
    [UNIT_RCP] = {rcp_at, -26, 0x1p-25},   [UNIT_RSQRT] = {rsqrt_at, -26, 0x1p-25},
    [UNIT_SQRT] = {sqrt_at, -25, 0x1p-24}, [UNIT_EX2] = {ex2_at, -25, 0x1.8p-24},
    [UNIT_LG2] = {lg2_at, -26, 0x1p-24},   [UNIT_SIN] = {sin_at, -25, 0x1p-25},
    [UNIT_TANH] = {tanh_at, -47, 0},
};

/* Interpolates at Chebyshev's nodes. Then each coefficient is rounded in turn, and those that are
 * still free make up for it. All is in units of the sum. */
static Segment derive(UnitFunction function, int segment) {
    const UnitShape *shape = &unit_shapes[function];
    double (*at)(double) = targets[function].at;
    const double unit = ldexp(1, unit_exponent(function, segment));
    const double size = ldexp(1, shape->offset_bits);
    const double step = ldexp(1, shape->slope_shift);
    const double spread = sqrt(3) / 4;
    double left = at(segment + 0.5 - spread) / unit;
    double right = at(segment + 0.5 + spread) / unit;
    double curvature = (left - 2 * at(segment + 0.5) / unit + right) / (2 * spread * spread);
    double slope = (right - left) / (2 * spread) - curvature;

    double c1 = rint(slope / size / step);
    double c2 = rint((curvature + slope - c1 * step * size) / (size * size * 0x1p-17));
    double lowest = INFINITY;
    double highest = -INFINITY;
    double needed_for_one = -INFINITY;
    for (int i = 0; i <= 61; i++) {
        double k = floor((size - 1) * i / 61);
        double exact = at(segment + k / size);
        double rest = c1 * step * k + c2 * unit_square((int32_t)k, shape->offset_bits);
        lowest = fmin(lowest, exact / unit - rest);
        highest = fmax(highest, exact / unit - rest);
        if (fabs(exact - 1) < 0x1p-40)
            needed_for_one = 1 / unit - rest;
    }
    /* The hardware gives exactly 1 for rcp(1), ex2(0), cos(0) and the like, and 0 for sin(0). */
    double grain = ldexp(1, targets[function].constant_bit) / unit;
    double constant =
        fmax(rint((lowest + highest) / 2 / grain) * grain + targets[function].bias / unit,
             needed_for_one);
    /* Just below 1, lg2 must stay negative. */
    if (function == UNIT_LG2 && segment == shape->segments - 1)
        constant = fmin(constant, (1 - 0x1p-26) / unit - c1 * step * (size - 1) -
                                      c2 * unit_square((int32_t)size - 1, shape->offset_bits));
    return (Segment){function == UNIT_SIN && segment == 0 ? 0 : (int64_t)constant, (int64_t)c1,
                     (int64_t)c2};
}

Profile *profile_nominal(void) {
    Profile *profile = g_new0(Profile, 1);
    g_strlcpy(profile->source, "nominal", sizeof profile->source);
    for (UnitFunction function = 0; function < UNIT_FUNCTIONS; function++)
        for (int segment = 0; segment < unit_shapes[function].segments; segment++)
            profile->segments[function][segment] = derive(function, segment);
    return profile;
}
