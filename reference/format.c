#include "reference/format.h"

#include "base/bits.h"

#include <math.h>
#include <mpfr.h>

static const FormatLoops *f32_loops(void) {
    return ISA_PICK(format_loops_f32);
}

static const Format formats[] = {
    {"f32", "float", 4, 24, -126, 127, f32_loops},
};

const Format *format_find(const char *name, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(name, formats[i].name))
            return &formats[i];
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i].name);
    }
    error_set(error, "type '%s' is not supported; the types are: %s", name, known->str);
    return NULL;
}

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

uint64_t format_bits_at(const Format *format, const void *raw, size_t index) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)raw + index * format->size, format->size);
    return bits;
}

static uint64_t sign_bit(const Format *format) {
    return UINT64_C(1) << (8 * format->size - 1);
}

uint64_t format_last_ordinal(const Format *format) {
    return sign_bit(format) | (sign_bit(format) - 1);
}

uint64_t format_bits_to_ordinal(const Format *format, uint64_t bits) {
    return bits ^ (bits & sign_bit(format) ? format_last_ordinal(format) : sign_bit(format));
}

uint64_t format_ordinal_to_bits(const Format *format, uint64_t ordinal) {
    return ordinal ^ (ordinal & sign_bit(format) ? sign_bit(format) : format_last_ordinal(format));
}

double format_value(const Format *format, uint64_t ordinal) {
    uint64_t bits = format_ordinal_to_bits(format, ordinal);
    double value;
    format->loops()->widen(&bits, &value, 1);
    return value;
}

uint64_t format_ordinal(const Format *format, double value) {
    int fraction_bits = format->precision - 1;
    uint64_t infinity = (uint64_t)(format->emax - format->emin + 2) << fraction_bits;
    if (isnan(value))
        return sign_bit(format) + infinity + (UINT64_C(1) << (fraction_bits - 1));
    uint64_t steps = infinity;
    if (fabs(value) < ldexp(1, format->emax + 1)) {
        int exponent = value == 0 ? format->emin : MAX(ilogb(value), format->emin);
        steps = ((uint64_t)(exponent - format->emin) << fraction_bits) +
                (uint64_t)rint(ldexp(fabs(value), fraction_bits - exponent));
    }
    return signbit(value) ? sign_bit(format) - 1 - steps : sign_bit(format) + steps;
}

bool format_parse(const Format *format, const char *text, double *value, GError **error) {
    /* MPFR reads more than C does (binary, '@' exponents), so C's reader judges the syntax. */
    char *end = NULL;
    g_ascii_strtod(text, &end);
    if (end == text || *end)
        return fail(error, "'%s' is not a number; write a decimal, a hex float, inf or nan", text);

    /* MPFR's exponents are one more than IEEE's, and its smallest is that of a subnormal. */
    mpfr_exp_t emin = mpfr_get_emin();
    mpfr_exp_t emax = mpfr_get_emax();
    mpfr_set_emin(format->emin - format->precision + 2);
    mpfr_set_emax(format->emax + 1);
    mpfr_t number;
    mpfr_init2(number, format->precision);
    mpfr_subnormalize(number, mpfr_strtofr(number, text, NULL, 0, MPFR_RNDN), MPFR_RNDN);
    *value = mpfr_nan_p(number) ? (double)NAN : mpfr_get_d(number, MPFR_RNDN);
    mpfr_clear(number);
    mpfr_set_emin(emin);
    mpfr_set_emax(emax);
    return true;
}

Spelling format_hex(double value) {
    Spelling spelling;
    g_snprintf(spelling.text, sizeof spelling.text, "%a", isnan(value) ? (double)NAN : value);
    return spelling;
}

Spelling format_decimal(const Format *format, double value) {
    Spelling spelling = format_hex(value);
    /* Fewer digits than the integer part has would turn 100 into 1e+02. */
    int fewest = fabs(value) >= 1 && fabs(value) < 1e7 ? (int)log10(fabs(value)) + 1 : 1;
    for (int digits = fewest; isfinite(value) && digits <= DBL_DECIMAL_DIG; digits++) {
        double read = 0;
        g_snprintf(spelling.text, sizeof spelling.text, "%.*g", digits, value);
        if (format_parse(format, spelling.text, &read, NULL) && read == value)
            break;
    }
    return spelling;
}
