/* Number formats. A format is one entry of the table in format.c.
 *
 * A value has three shapes. It is *raw* in the buffers that kernels read and write. A float is a
 * double everywhere else, which holds it exactly, with one NaN standing for all. A value's
 * *ordinal* is its place among all bit patterns in order: for floats -NaN, -inf, ..., -0, +0, ...,
 * +inf, +NaN. Doubles cannot hold every integer, so integers are only ever raw or ordinals. */
#pragma once

#include "base/isa.h"

#include <stdint.h>

typedef enum { FORMAT_FLOAT, FORMAT_SIGNED, FORMAT_UNSIGNED, FORMAT_BOOL } FormatKind;

typedef struct {
    const char *name;
    const char *family; /* half, integer, or else the name */
    size_t size;        /* bytes */
    FormatKind kind;
    int precision;                           /* significand bits, the hidden one included */
    int emin;                                /* the smallest normal number is 2^emin */
    int emax;                                /* infinity stands for 2^(emax+1) */
    const char *storage_type, *compute_type; /* in C and CUDA */
    const char *native_type, *native_header; /* in CUDA, where that differs from the compute type */
} Format;

/* Ends with a null name. */
extern const Format formats[];

/* Whether a word is the format's name or family, or is "float" and the format is one. */
bool format_is_called(const Format *format, const char *word);

const Format *format_find(const char *name, GError **error);

typedef struct {
    /* Raw floats to doubles. */
    void (*widen)(const Format *format, const void *raw, double *values, size_t count);
    /* Ordinals to raw values. */
    void (*pack)(const Format *format, const uint64_t *ordinals, void *raw, size_t count);
    /* The raw values of the ordinals from `first` on. */
    void (*count_up)(const Format *format, uint64_t first, void *raw, size_t count);
    size_t (*count_equal)(const Format *format, uint64_t bits, const void *raw, size_t count);
} FormatLoops;

ISA_DECLARE(FormatLoops, format_loops);

#define format_widen(...) ISA_PICK(format_loops)->widen(__VA_ARGS__)
#define format_pack(...) ISA_PICK(format_loops)->pack(__VA_ARGS__)
#define format_count_up(...) ISA_PICK(format_loops)->count_up(__VA_ARGS__)
#define format_count_equal(...) ISA_PICK(format_loops)->count_equal(__VA_ARGS__)

static inline bool format_is_float(const Format *format) {
    return format->kind == FORMAT_FLOAT;
}

static inline uint64_t format_sign_bit(const Format *format) {
    return UINT64_C(1) << (8 * format->size - 1);
}

static inline uint64_t format_last_ordinal(const Format *format) {
    return format->kind == FORMAT_BOOL ? 1 : 2 * format_sign_bit(format) - 1;
}

/* An ordinal and its bits differ by one mask if the ordinal's top bit is set, and else by another.
 */
static inline uint64_t format_ordinal_mask(const Format *format, bool upper_half) {
    if (format->kind > FORMAT_SIGNED)
        return 0;
    return upper_half || !format_is_float(format) ? format_sign_bit(format)
                                                  : format_last_ordinal(format);
}

static inline uint64_t format_bits_to_ordinal(const Format *format, uint64_t bits) {
    return bits ^ format_ordinal_mask(format, !(bits & format_sign_bit(format)));
}

static inline uint64_t format_ordinal_to_bits(const Format *format, uint64_t ordinal) {
    return ordinal ^ format_ordinal_mask(format, ordinal & format_sign_bit(format));
}

/* The bit pattern of raw[index]. */
static inline uint64_t format_bits_at(const Format *format, const void *raw, size_t index) {
    switch (format->size) {
    case 4:
        return ((const uint32_t *)raw)[index];
    case 8:
        return ((const uint64_t *)raw)[index];
    case 2:
        return ((const uint16_t *)raw)[index];
    default:
        return ((const uint8_t *)raw)[index];
    }
}

static inline void format_set_bits_at(const Format *format, void *raw, size_t index,
                                      uint64_t bits) {
    memcpy((char *)raw + index * format->size, &bits, format->size);
}

/* For floats. */
double format_value(const Format *format, uint64_t ordinal);
double format_value_at(const Format *format, const void *raw, size_t index);

/* `value` is rounded to the format; for an integer, toward zero and into its range. NaN gives the
 * positive quiet NaN. */
uint64_t format_ordinal(const Format *format, double value);

static inline uint64_t format_bits(const Format *format, double value) {
    return format_ordinal_to_bits(format, format_ordinal(format, value));
}

/* Reads a float in decimal or hex, inf or nan, and rounds it once into the format. 0.1f is that
 * float, as in C. An integer must be in the format's range. */
bool format_parse(const Format *format, const char *text, uint64_t *ordinal, GError **error);

typedef struct {
    char text[32];
} Spelling;

/* A float as a hex float, inf, -inf or nan. */
Spelling format_hex(double value);

/* A float as format_hex gives it, or an integer in decimal. */
Spelling format_spell(const Format *format, uint64_t ordinal);

/* The shortest decimal that reads back as the same value. */
Spelling format_decimal(const Format *format, uint64_t ordinal);
