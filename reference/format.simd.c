#include "reference/format.h"
#include "reference/minifloat.h"

static void widen(const Format *format, const void *raw, double *values, size_t count) {
    const int precision = format->precision;
    const int emin = format->emin;
    const size_t size = format->size;
    for (size_t i = 0; size == 2 && i < count; i++)
        values[i] = minifloat_widen(((const uint16_t *)raw)[i], precision, emin);
    for (size_t i = 0; size == 4 && i < count; i++)
        values[i] = (double)(isnan(((const float *)raw)[i]) ? NAN : ((const float *)raw)[i]);
    for (size_t i = 0; size == 8 && i < count; i++)
        values[i] = isnan(((const double *)raw)[i]) ? (double)NAN : ((const double *)raw)[i];
}

/* Runs a statement for each i, with Word as the unsigned type of the format's size. */
#define WITH_WORD(type, statement)                                                                 \
    for (size_t i = 0, end = format->size == sizeof(type) ? count : 0; i < end; i++) {             \
        typedef type Word;                                                                         \
        statement;                                                                                 \
    }
#define FOR_EACH_WORD(statement)                                                                   \
    WITH_WORD(uint8_t, statement)                                                                  \
    WITH_WORD(uint16_t, statement) WITH_WORD(uint32_t, statement) WITH_WORD(uint64_t, statement)

/* Sets each raw[i] from an ordinal. */
#define PACK(ordinal)                                                                              \
    const uint64_t half = format_sign_bit(format);                                                 \
    const uint64_t lower = format_ordinal_mask(format, false);                                     \
    const uint64_t upper = format_ordinal_mask(format, true);                                      \
    FOR_EACH_WORD(((Word *)raw)[i] =                                                               \
                      (Word)(ordinal) ^ (Word)((Word)(ordinal) < (Word)half ? lower : upper))

static void pack(const Format *format, const uint64_t *ordinals, void *raw, size_t count) {
    PACK(ordinals[i])
}

static void count_up(const Format *format, uint64_t first, void *raw, size_t count) {
    PACK((Word)first + (Word)i)
}

static size_t count_equal(const Format *format, uint64_t bits, const void *raw, size_t count) {
    uint32_t equal = 0;
    FOR_EACH_WORD(equal += ((const Word *)raw)[i] == (Word)bits)
    return equal;
}

const FormatLoops ISA_NAME(format_loops) = {widen, pack, count_up, count_equal};
