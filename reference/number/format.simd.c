#include "reference/number/format.h"
#include "reference/number/minifloat.h"

static void widen(const Format *format, const void *raw, double *values, size_t count) {
    const int precision = format->precision;
    const int emin = format->emin;
    if (format->size == 2) {
        for (size_t i = 0; i < count; i++)
            values[i] = minifloat_widen(((const uint16_t *)raw)[i], precision, emin);
    } else if (format->size == 4) {
        const float *floats = raw;
        for (size_t i = 0; i < count; i++)
            values[i] = (double)(isnan(floats[i]) ? NAN : floats[i]);
    } else {
        g_assert(format->size == 8);
        const double *doubles = raw;
        for (size_t i = 0; i < count; i++)
            values[i] = isnan(doubles[i]) ? (double)NAN : doubles[i];
    }
}

/* Runs a statement for each i, with RawWord as the unsigned type of the format's size. `word_i` is
 * i as one, for which GCC need not narrow vectors of indices. */
#define WITH_WORD(type, statement)                                                                 \
    if (format->size == sizeof(type)) {                                                            \
        typedef type RawWord;                                                                      \
        [[maybe_unused]] RawWord word_i = 0;                                                       \
        for (size_t i = 0; i < count; i++, word_i++)                                               \
            statement;                                                                             \
    }
#define FOR_EACH_WORD(statement)                                                                   \
    WITH_WORD(uint8_t, statement)                                                                  \
    WITH_WORD(uint16_t, statement) WITH_WORD(uint32_t, statement) WITH_WORD(uint64_t, statement)

/* Sets each raw[i] from an ordinal. */
#define PACK(ordinal)                                                                              \
    const uint64_t half = format_sign_bit(format);                                                 \
    const uint64_t lower = format_ordinal_mask(format, false);                                     \
    const uint64_t upper = format_ordinal_mask(format, true);                                      \
    FOR_EACH_WORD(((RawWord *)raw)[i] =                                                            \
                      (RawWord)(ordinal) ^                                                         \
                      (RawWord)((RawWord)(ordinal) < (RawWord)half ? lower : upper))

static void pack(const Format *format, const uint64_t *ordinals, void *raw, size_t count) {
    PACK(ordinals[i])
}

static void count_up(const Format *format, uint64_t first, void *raw, size_t count) {
    PACK((RawWord)first + word_i)
}

static size_t count_equal(const Format *format, uint64_t bits, const void *raw, size_t count) {
    uint32_t equal = 0;
    FOR_EACH_WORD(equal += ((const RawWord *)raw)[i] == (RawWord)bits)
    return equal;
}

const FormatLoops ISA_NAME(format_loops) = {widen, pack, count_up, count_equal};
