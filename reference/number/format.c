#include "reference/number/format.h"

#include "base/bits.h"

#include <math.h>
#include <mpfr.h>

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define INTEGER(name, kind, size, type)                                                            \
    {name, "integer", size, kind, 0, 0, 0, type, type, NULL, NULL}

const Format formats[] = {
    {"f32", "f32", 4, FORMAT_FLOAT, 24, -126, 127, "float", "float", NULL, NULL},
    {"f64", "f64", 8, FORMAT_FLOAT, 53, -1022, 1023, "double", "double", NULL, NULL},
    {"f16", "half", 2, FORMAT_FLOAT, 11, -14, 15, "unsigned short", "float", "__half",
     "cuda_fp16.h"},
    {"bf16", "half", 2, FORMAT_FLOAT, 8, -126, 127, "unsigned short", "float", "__nv_bfloat16",
     "cuda_bf16.h"},
    INTEGER("i8", FORMAT_SIGNED, 1, "signed char"),
    INTEGER("i16", FORMAT_SIGNED, 2, "short"),
    INTEGER("i32", FORMAT_SIGNED, 4, "int"),
    INTEGER("i64", FORMAT_SIGNED, 8, "long long"),
    INTEGER("u8", FORMAT_UNSIGNED, 1, "unsigned char"),
    INTEGER("u16", FORMAT_UNSIGNED, 2, "unsigned short"),
    INTEGER("u32", FORMAT_UNSIGNED, 4, "unsigned"),
    INTEGER("u64", FORMAT_UNSIGNED, 8, "unsigned long long"),
    {"bool", "bool", 1, FORMAT_BOOL, 0, 0, 0, "unsigned char", "bool", NULL, NULL},
    {0},
};

bool format_is_called(const Format *format, const char *word) {
    return g_str_equal(word, format->name) || g_str_equal(word, format->family) ||
           (g_str_equal(word, "float") && format_is_float(format));
}

const Format *format_find(const char *name, GError **error) {
    for (const Format *format = formats; format->name; format++)
        if (g_str_equal(name, format->name))
            return format;
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Format *format = formats; format->name; format++)
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", format->name);
    error_set(error, "type '%s' is not supported; the types are: %s", name, known->str);
    return NULL;
}

double format_value_at(const Format *format, const void *raw, size_t index) {
    double value = 0;
    format_widen(format, (const char *)raw + index * format->size, &value, 1);
    return value;
}

double format_value(const Format *format, uint64_t ordinal) {
    uint64_t bits = format_ordinal_to_bits(format, ordinal);
    return format_value_at(format, &bits, 0);
}

/* The ordinal of an integer format's zero. */
static uint64_t integer_zero(const Format *format) {
    return format_bits_to_ordinal(format, 0);
}

uint64_t format_ordinal(const Format *format, double value) {
    uint64_t zero = format_sign_bit(format);
    if (!format_is_float(format)) {
        __int128 place = (__int128)fmin(fmax(value, -0x1p64), 0x1p64) + integer_zero(format);
        return (uint64_t)CLAMP(place, 0, (__int128)format_last_ordinal(format));
    }
    int fraction_bits = format->precision - 1;
    uint64_t infinity = (uint64_t)(format->emax - format->emin + 2) << fraction_bits;
    if (isnan(value))
        return zero + infinity + (UINT64_C(1) << (fraction_bits - 1));
    uint64_t steps = infinity;
    int exponent = value == 0 ? format->emin : MAX(ilogb(value), format->emin);
    if (exponent <= format->emax)
        steps = ((uint64_t)(exponent - format->emin) << fraction_bits) +
                (uint64_t)rint(ldexp(fabs(value), fraction_bits - exponent));
    return signbit(value) ? zero - 1 - steps : zero + steps;
}

static double parse_float(const Format *format, const char *text) {
    /* MPFR's exponents are one more than IEEE's, and its smallest is that of a subnormal. */
    mpfr_exp_t emin = mpfr_get_emin();
    mpfr_exp_t emax = mpfr_get_emax();
    mpfr_set_emin(format->emin - format->precision + 2);
    mpfr_set_emax(format->emax + 1);
    mpfr_t number;
    mpfr_init2(number, format->precision);
    mpfr_subnormalize(number, mpfr_strtofr(number, text, NULL, 0, MPFR_RNDN), MPFR_RNDN);
    double value = mpfr_get_d(number, MPFR_RNDN);
    mpfr_clear(number);
    mpfr_set_emin(emin);
    mpfr_set_emax(emax);
    return value;
}

/* Reads what format_hex writes for a finite number, without the cost of MPFR. It declines any other
 * text, and any number that a double does not hold exactly. */
static bool parse_hex_double(const char *text, double *value) {
    enum { FRACTION_DIGITS = 13, EXPONENT_DIGITS = 4 };
    bool negative = *text == '-';
    const char *next = text + negative;
    if (next[0] != '0' || next[1] != 'x' || (next[2] != '0' && next[2] != '1'))
        return false;
    uint64_t significand = next[2] == '1';
    next += 3;
    int digits = 0;
    if (*next == '.')
        for (next++; digits < FRACTION_DIGITS && g_ascii_isxdigit(*next); digits++)
            significand = significand << 4 | (uint64_t)g_ascii_xdigit_value(*next++);
    if (next[0] != 'p' || (next[1] != '+' && next[1] != '-'))
        return false;
    size_t length = strspn(next + 2, "0123456789");
    if (length == 0 || length > EXPONENT_DIGITS || next[2 + length] != '\0')
        return false;
    int shift = (int)strtol(next + 1, NULL, 10) - 4 * digits;
    double size = ldexp((double)significand, shift);
    *value = negative ? -size : size;
    return ldexp(size, -shift) == (double)significand;
}

bool format_parse(const Format *format, const char *text, uint64_t *ordinal, GError **error) {
    double exact = 0;
    if (format_is_float(format) && parse_hex_double(text, &exact)) {
        *ordinal = format_ordinal(format, exact);
        return true;
    }
    /* MPFR reads more than C does (binary, '@' exponents), so C's reader judges the syntax. A long
     * double holds every 64-bit integer. */
    char *end = NULL;
    long double number = strtold(text, &end);
    bool single = g_ascii_tolower(*end) == 'f';
    if (end == text || end[single])
        return fail(error, "'%s' is not a number; write a decimal, a hex float, inf or nan", text);
    if (format_is_float(format)) {
        const Format *written = single ? format_find("f32", NULL) : format;
        *ordinal = format_ordinal(format, parse_float(written, text));
        return true;
    }
    long double place = number + integer_zero(format);
    if (number != floorl(number) || place < 0 || place > format_last_ordinal(format))
        return fail(error, "'%s' is not a value of %s", text, format->name);
    *ordinal = (uint64_t)place;
    return true;
}

Spelling format_hex(double value) {
    Spelling spelling;
    g_snprintf(spelling.text, sizeof spelling.text, "%a", isnan(value) ? (double)NAN : value);
    return spelling;
}

Spelling format_spell(const Format *format, uint64_t ordinal) {
    if (format_is_float(format))
        return format_hex(format_value(format, ordinal));
    Spelling spelling;
    uint64_t zero = integer_zero(format);
    g_snprintf(spelling.text, sizeof spelling.text, "%s%" G_GUINT64_FORMAT,
               ordinal < zero ? "-" : "", ordinal < zero ? zero - ordinal : ordinal - zero);
    return spelling;
}

Spelling format_decimal(const Format *format, uint64_t ordinal) {
    Spelling spelling = format_spell(format, ordinal);
    if (!format_is_float(format))
        return spelling;
    double value = format_value(format, ordinal);
    if (!isfinite(value))
        return spelling;
    /* Fewer digits than the integer part has would turn 100 into 1e+02. */
    int fewest = fabs(value) >= 1 && fabs(value) < 1e7 ? (int)log10(fabs(value)) + 1 : 1;
    for (int digits = fewest; digits <= DBL_DECIMAL_DIG; digits++) {
        g_snprintf(spelling.text, sizeof spelling.text, "%.*g", digits, value);
        if (parse_float(format, spelling.text) == value)
            break;
    }
    return spelling;
}
