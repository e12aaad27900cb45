#include "harness/emulator/unit.h"

#include <glib.h>
#include <math.h>

const int32_t tanh_bits[TANH_BINADES] = {17, 17, 17, 18, 18, 19, 19, 19, 20, 21, 20};
const int32_t tanh_first[TANH_BINADES] = {0, 1, 2, 3, 5, 7, 11, 15, 19, 27, 43};
UnitTable unit_tables[UNIT_FUNCTIONS];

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
    int binade = TANH_BINADES - 1;
    while (tanh_first[binade] > position)
        binade--;
    /* Half a step more is the middle of the inputs whose low bits are not read. */
    double steps = ldexp(position - tanh_first[binade], 17) + 0.5;
    return tanh(ldexp(1 + ldexp(steps, -tanh_bits[binade]), binade + TANH_LOWEST));
}

typedef struct {
    double (*at)(double position);
    int segments;
    int offset_bits;
    int last_bits[3]; /* the exponent of each coefficient's last bit */
    double bias;      /* stands in for rounding; for ex2 also for the truncated argument */
} Shape;

static const Shape shapes[UNIT_FUNCTIONS] = {
    [UNIT_RCP] = {rcp_at, 128, 16, {-26, -39, -56}, 0x1p-25},
    [UNIT_RSQRT] = {rsqrt_at, 128, 17, {-26, -40, -57}, 0x1p-25},
    [UNIT_SQRT] = {sqrt_at, 128, 17, {-25, -40, -58}, 0x1p-24},
    [UNIT_EX2] = {ex2_at, 64, 17, {-25, -38, -57}, 0x1.8p-24},
    [UNIT_LG2] = {lg2_at, 64, 17, {-26, -38, -56}, 0x1p-24},
    [UNIT_SIN] = {sin_at, 64, 17, {-25, -37, -56}, 0x1p-25},
    [UNIT_TANH] = {tanh_at, 51, 17, {-64, -47, -64}, 0},
};

static double quantize(double value, int last_bit) {
    return ldexp(rint(ldexp(value, -last_bit)), last_bit);
}

/* Interpolates at Chebyshev's nodes. Then each coefficient is rounded in turn, and those that are
 * still free make up for it. */
static void fit(const Shape *shape, int segment, UnitTable *table) {
    const double size = ldexp(1, shape->offset_bits);
    const double spread = sqrt(3) / 4;
    double left = shape->at(segment + 0.5 - spread);
    double middle = shape->at(segment + 0.5);
    double right = shape->at(segment + 0.5 + spread);
    double curvature = (left - 2 * middle + right) / (2 * spread * spread);
    double slope = (right - left) / (2 * spread) - curvature;

    double c1 = quantize(slope / size, shape->last_bits[1]);
    double c2 = quantize((curvature + slope - c1 * size) / (size * size), shape->last_bits[2]);
    double lowest = INFINITY;
    double highest = -INFINITY;
    double needed_for_one = -INFINITY;
    for (int step = 0; step <= 16; step++) {
        double k = fmin(step * size / 16, size - 1);
        double exact = shape->at(segment + k / size);
        double rest = exact - k * (c1 + k * c2);
        lowest = fmin(lowest, rest);
        highest = fmax(highest, rest);
        if (fabs(exact - 1) < 0x1p-40)
            needed_for_one = 1 - k * (c1 + k * c2);
    }
    /* The hardware gives exactly 1 for rcp(1), ex2(0), cos(0) and the like, and 0 for sin(0). */
    double c0 =
        fmax(quantize((lowest + highest) / 2, shape->last_bits[0]) + shape->bias, needed_for_one);
    table->c0[segment] = shape->at == sin_at && segment == 0 ? 0 : c0;
    table->c1[segment] = c1;
    table->c2[segment] = c2;
}

static void *fit_all(G_GNUC_UNUSED void *nothing) {
    for (int function = 0; function < UNIT_FUNCTIONS; function++)
        for (int segment = 0; segment < shapes[function].segments; segment++)
            fit(&shapes[function], segment, &unit_tables[function]);
    return NULL;
}

void unit_prepare(void) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, fit_all, NULL);
}
