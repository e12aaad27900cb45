/* Number formats. A format is one entry of the table in format.c.
 *
 * A value has three shapes. It is *raw* in the buffers that kernels read and write. It is a double
 * everywhere else, which holds it exactly, with one NaN standing for all. Its *ordinal* is its
 * place among all bit patterns in this order: -NaN, -inf, ..., -0, +0, ..., +inf, +NaN. */
#pragma once

#include "base/isa.h"

#include <stdint.h>

typedef struct {
    /* Raw values to doubles. */
    void (*widen)(const void *raw, double *values, size_t count);
    /* Ordinals to raw values. */
    void (*pack)(const uint64_t *ordinals, void *raw, size_t count);
    void (*fill)(uint64_t bits, void *raw, size_t count);
    size_t (*count_equal)(uint64_t bits, const void *raw, size_t count);
} FormatLoops;

typedef struct {
    const char *name;
    const char *c_type;
    size_t size;   /* bytes */
    int precision; /* significand bits, the hidden one included */
    int emin;      /* the smallest normal number is 2^emin */
    int emax;      /* infinity stands for 2^(emax+1) */
    const FormatLoops *(*loops)(void);
} Format;

ISA_DECLARE(FormatLoops, format_loops_f32);

const Format *format_find(const char *name, GError **error);

/* The bit pattern of raw[index]. */
uint64_t format_bits_at(const Format *format, const void *raw, size_t index);
uint64_t format_bits_to_ordinal(const Format *format, uint64_t bits);
uint64_t format_ordinal_to_bits(const Format *format, uint64_t ordinal);
uint64_t format_last_ordinal(const Format *format);

double format_value(const Format *format, uint64_t ordinal);

/* `value` is rounded to the format. NaN gives the positive quiet NaN. */
uint64_t format_ordinal(const Format *format, double value);

/* Reads a decimal or hex float, inf or nan, and rounds it once into the format. */
bool format_parse(const Format *format, const char *text, double *value, GError **error);

/* A value as a hex float, inf, -inf or nan. */
typedef struct {
    char text[32];
} Spelling;

Spelling format_hex(double value);

/* The shortest decimal that reads back as `value` in the format. */
Spelling format_decimal(const Format *format, double value);
