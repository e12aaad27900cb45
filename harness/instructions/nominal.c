#include "harness/instructions/nominal.h"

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
} targets[SFU_FUNCTIONS] = {
    [SFU_RCP] = {rcp_at, -26, 0x1p-25},   [SFU_RSQRT] = {rsqrt_at, -26, 0x1p-25},
    [SFU_SQRT] = {sqrt_at, -25, 0x1p-24}, [SFU_EX2] = {ex2_at, -25, 0x1.8p-24},
    [SFU_LG2] = {lg2_at, -26, 0x1p-24},   [SFU_SIN] = {sin_at, -25, 0x1p-25},
    [SFU_TANH] = {tanh_at, -47, 0},
};

/* The value whose largest distance from the points, each in its own unit, is least. */
static double centre_of(const double *points, const double *units, int count, double *distance) {
    double widest = 0;
    double centre = points[0];
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) {
            if (points[i] - points[j] <= widest * (units[i] + units[j]))
                continue;
            widest = (points[i] - points[j]) / (units[i] + units[j]);
            centre = points[i] - widest * units[i];
        }
    }
    *distance = widest;
    return centre;
}

/* Interpolates at Chebyshev's nodes, on the widest part of the segment that has this middle. Then
 * each coefficient is rounded in turn, and those that are still free make up for it. All is in
 * units of the sum. */
static Segment derive(SfuFunction function, int segment, double middle, double *error) {
    const SfuShape *shape = &sfu_shapes[function];
    double (*at)(double) = targets[function].at;
    const double unit = ldexp(1, sfu_exponent(function, segment));
    const double size = ldexp(1, shape->offset_bits);
    const double step = ldexp(1, shape->slope_shift);
    const double spread = sqrt(3) / 4 * (1 - 2 * fabs(middle - 0.5));
    double left = at(segment + middle - spread) / unit;
    double right = at(segment + middle + spread) / unit;
    double curvature = (left - 2 * at(segment + middle) / unit + right) / (2 * spread * spread);
    double slope = (right - left) / (2 * spread) - 2 * middle * curvature;

    double c1 = rint(slope / size / step);
    double c2 = rint((curvature + slope - c1 * step * size) / (size * size * 0x1p-17));
    enum { POINTS = 251 };
    double residuals[POINTS];
    double ulps[POINTS];
    double needed_for_one = -INFINITY;
    for (int i = 0; i < POINTS; i++) {
        double k = floor((size - 1) * i / (POINTS - 1));
        double exact = at(segment + k / size);
        double rest = c1 * step * k + c2 * sfu_square((int32_t)k, shape->offset_bits);
        residuals[i] = exact / unit - rest;
        /* lg2 and sin are made for absolute error. */
        ulps[i] = function == SFU_TANH ? ldexp(1, ilogb(exact)) : 1;
        if (fabs(exact - 1) < 0x1p-40)
            needed_for_one = 1 / unit - rest;
    }
    /* The hardware gives exactly 1 for rcp(1), ex2(0), cos(0) and the like, and 0 for sin(0). */
    double grain = ldexp(1, targets[function].constant_bit) / unit;
    double constant = fmax(rint(centre_of(residuals, ulps, POINTS, error) / grain) * grain +
                               targets[function].bias / unit,
                           needed_for_one);
    /* Just below 1, lg2 must stay negative. */
    if (function == SFU_LG2 && segment == shape->segments - 1)
        constant = fmin(constant, (1 - 0x1p-26) / unit - c1 * step * (size - 1) -
                                      c2 * sfu_square((int32_t)size - 1, shape->offset_bits));
    return (Segment){function == SFU_SIN && segment == 0 ? 0 : (int64_t)constant, (int64_t)c1,
                     (int64_t)c2};
}

/* Where tanh crosses a power of two, the side with the smaller ULP needs the closer fit. */
Segment nominal_segment(SfuFunction function, int segment) {
    double least = INFINITY;
    Segment best = {0};
    for (int step = 0; step < (function == SFU_TANH ? 16 : 1); step++) {
        double error = 0;
        Segment trial = derive(function, segment, 0.5 - step / 256.0, &error);
        best = error < least ? trial : best;
        least = fmin(error, least);
    }
    return best;
}
