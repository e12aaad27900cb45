#include "reference/format.h"

#include <math.h>

static void widen(const void *raw, double *values, size_t count) {
    const float *floats = raw;
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(isnan(floats[i]) ? NAN : floats[i]);
}

static void pack(const uint64_t *ordinals, void *raw, size_t count) {
    uint32_t *bits = raw;
    for (size_t i = 0; i < count; i++) {
        uint32_t ordinal = (uint32_t)ordinals[i];
        bits[i] = ordinal >> 31 ? ordinal & INT32_MAX : ~ordinal;
    }
}

static void fill(uint64_t bits, void *raw, size_t count) {
    uint32_t *words = raw;
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)bits;
}

static size_t count_equal(uint64_t bits, const void *raw, size_t count) {
    const uint32_t *words = raw;
    uint32_t equal = 0;
    for (size_t i = 0; i < count; i++)
        equal += words[i] == (uint32_t)bits;
    return equal;
}

const FormatLoops ISA_NAME(format_loops_f32) = {widen, pack, fill, count_equal};
