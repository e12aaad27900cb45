#include "harness/instructions/sfu.h"

#include <math.h>

const SfuShape sfu_shapes[SFU_FUNCTIONS] = {
    [SFU_RCP] = {"rcp", 128, 16, 0},   [SFU_RSQRT] = {"rsqrt", 128, 17, 0},
    [SFU_SQRT] = {"sqrt", 128, 17, 1}, [SFU_EX2] = {"ex2", 64, 17, 2},
    [SFU_LG2] = {"lg2", 64, 17, 1},    [SFU_SIN] = {"sin", 64, 17, 2},
    [SFU_TANH] = {"tanh", 51, 17, 0}};

const int32_t tanh_bits[TANH_BINADES] = {17, 17, 17, 18, 18, 19, 19, 19, 20, 21, 20};
const int32_t tanh_first[TANH_BINADES] = {0, 1, 2, 3, 5, 7, 11, 15, 19, 27, 43};

int tanh_binade(int segment) {
    int binade = TANH_BINADES - 1;
    while (tanh_first[binade] > segment)
        binade--;
    return binade;
}

int sfu_exponent(SfuFunction function, int segment) {
    static const int exponents[SFU_FUNCTIONS] = {-39, -40, -41, -40, -39, -39, -49};
    return exponents[function] + (function == SFU_TANH ? tanh_binade(segment) + TANH_LOWEST : 0);
}

void sfu_table_fill(SfuTable *table, SfuFunction function, const Segment *segments) {
    const SfuShape *shape = &sfu_shapes[function];
    for (int i = 0; i < shape->segments; i++) {
        int exponent = sfu_exponent(function, i);
        table->c0[i] = ldexp((double)segments[i].constant, exponent);
        table->c1[i] = ldexp((double)segments[i].c1, exponent + shape->slope_shift);
        table->c2[i] =
            ldexp((double)segments[i].c2, exponent) * sfu_squarer_unit(shape->offset_bits);
    }
}
