/* The models of atomics.cuh and floats.cuh. */
#include "base/bits.h"
#include "tests/support/block_model.h"

#include <math.h>

static void combine_words(uint32_t cells[12], uint32_t word) {
    cells[0] += word;
    cells[1] -= word;
    cells[2] = MIN(cells[2], word);
    cells[3] = MAX(cells[3], word);
    cells[4] = (uint32_t)MIN((int32_t)cells[4], (int32_t)word);
    cells[5] = (uint32_t)MAX((int32_t)cells[5], (int32_t)word);
    cells[6] &= ~(1U << word % 20);
    cells[7] |= 1U << word % 20;
    cells[8] ^= word;
    cells[9] = cells[9] >= 16 ? 0 : cells[9] + 1;
    cells[10] = cells[10] == 0 || cells[10] > 16 ? 16 : cells[10] - 1;
    cells[11]++;
}

static void combine_longs(uint64_t cells[8], uint32_t word) {
    uint64_t wide = word * UINT64_C(0x9e3779b97f4a7c15);
    cells[0] += wide;
    cells[1] = MIN(cells[1], wide);
    cells[2] = MAX(cells[2], wide);
    cells[3] = (uint64_t)MIN((int64_t)cells[3], (int64_t)wide);
    cells[4] = (uint64_t)MAX((int64_t)cells[4], (int64_t)wide);
    cells[5] &= ~(UINT64_C(1) << word % 50);
    cells[6] |= UINT64_C(1) << word % 50;
    cells[7] ^= wide;
}

/* The first threads of a block put a word of the cells each. */
static void put_cells(ModelThread *t, const void *cells, size_t size) {
    memcpy(&t->memory->outputs[0][t->index], cells, size);
}

static void atomics(ModelThread *t) {
    if (t->rank > 0)
        return;
    struct {
        uint32_t words[12];
        uint64_t longs[8];
    } cells;
    memcpy(&cells, t->block, sizeof cells);
    for (uint32_t i = 0; i < t->size; i++) {
        combine_words(cells.words, t->block[i]);
        combine_longs(cells.longs, t->block[i]);
    }
    put_cells(t, &cells, sizeof cells);
}

/* Of a normal number that needs no rounding. The exponent's bias falls from 127 to 15. */
static uint32_t half_bits(float value) {
    return (float_bits(value) >> 13) - ((127 - 15) << 10);
}

static void sums(ModelThread *t) {
    if (t->rank > 0)
        return;
    double wide = 0;
    float narrow = 0;
    float quarter = 0;
    float parities[2] = {0};
    for (const uint32_t *word = t->block; word < t->block + t->size; word++) {
        wide += *word;
        narrow += (float)(*word % 100);
        quarter += (float)(*word % 4 == 0);
        parities[*word % 2]++;
    }
    const uint32_t cells[] = {(uint32_t)double_bits(wide),
                              (uint32_t)(double_bits(wide) >> 32),
                              float_bits(narrow),
                              half_bits(quarter) | half_bits(2 * (float)t->size) << 16,
                              half_bits(parities[0]) | half_bits(parities[1]) << 16,
                              float_bits(quarter) >> 16 | float_bits(-quarter)};
    put_cells(t, cells, sizeof cells);
}

/* The cell starts at 0, 1 or 2. The swap makes 1 into 7, and the increment wraps at 2. */
static void old_values(ModelThread *t) {
    uint32_t start = t->word % 3;
    uint32_t odd = t->word % 2;
    const uint32_t olds[] = {t->word,          t->word + 5,        start, start == 1 ? 7 : start,
                             start == 0,       start == 0 ? 0 : 9, odd,   0,
                             6 << 16 | 3 * odd};
    for (size_t i = 0; i < G_N_ELEMENTS(olds); i++)
        model_put(t, olds[i]);
}

static void histogram(ModelThread *t) {
    t->memory->outputs[0][t->word % 16]++;
}

/* The codes above `largest` are NaN, but for the next one in E5M2, which is infinity. */
typedef struct {
    int fraction_bits, bias;
    uint32_t largest;
    bool has_infinity;
} ByteFloat;

static float byte_value(ByteFloat format, uint32_t code) {
    uint32_t magnitude = code % 128;
    uint32_t one = 1U << format.fraction_bits;
    int exponent = (int)(magnitude / one);
    float value = ldexpf((float)(magnitude % one + (exponent > 0 ? one : 0)),
                         MAX(exponent, 1) - format.bias - format.fraction_bits);
    if (magnitude > format.largest)
        value = format.has_infinity && magnitude == format.largest + 1 ? INFINITY : NAN;
    return code & 128 ? -value : value;
}

/* Climbs while the value is past the middle between two codes. A tie goes to the even one. */
static uint32_t nearest_byte(ByteFloat format, float value) {
    uint32_t code = 0;
    for (; code < format.largest; code++) {
        float middle = (byte_value(format, code) + byte_value(format, code + 1)) / 2;
        if (fabsf(value) < middle || (fabsf(value) == middle && code % 2 == 0))
            break;
    }
    return signbit(value) ? code | 128 : code;
}

static void fp8(ModelThread *t) {
    static const ByteFloat formats[] = {{3, 7, 0x7e, false}, {2, 15, 0x7b, true}};
    float real = ldexpf(t->memory->reals[t->index], (int)(t->word % 40) - 20);
    float tie = bits_float(float_bits(real) & 0xfff80000);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        uint32_t code = nearest_byte(formats[i], real);
        model_put(t, code | nearest_byte(formats[i], tie) << 8);
        model_put(t, code);
        float value = byte_value(formats[i], t->index % 256);
        model_put(t, float_bits(isnan(value) ? -1234 : value));
    }
}

static void put_real(ModelThread *t, uint32_t row, uint32_t offset, double value) {
    t->memory->outputs[row][t->index + offset] = float_bits((float)value);
}

/* The first thread of each `count` does the work of all. */
static void softmax_over(ModelThread *t, uint32_t count, bool with_logarithm) {
    if (t->rank % count > 0)
        return;
    const float *reals = &t->memory->reals[t->index];
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += exp((double)reals[i]);
    for (uint32_t i = 0; i < count; i++) {
        put_real(t, 0, i, exp((double)reals[i]) / sum);
        if (with_logarithm)
            put_real(t, 1, i, (double)reals[i] - log(sum));
    }
}

static void softmax(ModelThread *t) {
    softmax_over(t, t->size, true);
}

static void online_softmax(ModelThread *t) {
    softmax_over(t, 32, false);
}

static void layernorm(ModelThread *t) {
    if (t->rank > 0)
        return;
    const float *reals = &t->memory->reals[t->index];
    double mean = 0;
    double mean_square = 0;
    for (uint32_t i = 0; i < t->size; i++) {
        mean += (double)reals[i] / t->size;
        mean_square += (double)reals[i] * (double)reals[i] / t->size;
    }
    for (uint32_t i = 0; i < t->size; i++)
        put_real(t, 0, i, ((double)reals[i] - mean) / sqrt(mean_square - mean * mean + 1e-5) + 4);
}

/* An argument of exp as large as 16 is rounded by up to 2^-21, and the fast form rounds it twice.
 */
#define EXP_TOLERANCE 0x1p-18

const BlockModel arithmetic_models[] = {{"global_atomics", atomics, 0},
                                        {"shared_atomics", atomics, 0},
                                        {"generic_atomics", atomics, 0},
                                        {"global_sums", sums, 0},
                                        {"shared_sums", sums, 0},
                                        {"generic_sums", sums, 0},
                                        {"old_values", old_values, 0},
                                        {"histogram", histogram, 0},
                                        {"fp8", fp8, 0},
                                        {"softmax", softmax, EXP_TOLERANCE},
                                        {"online_softmax", online_softmax, EXP_TOLERANCE},
                                        {"layernorm", layernorm, 0x1p-21},
                                        {0}};
