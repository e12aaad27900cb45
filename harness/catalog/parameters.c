#include "harness/catalog/parameters.h"

#include "base/bits.h"

#include <errno.h>
#include <math.h>

static double read_as(const Format *format, const char *text) {
    uint64_t ordinal = 0;
    format_parse(format, text, &ordinal, NULL);
    return format_value(format, ordinal);
}

/* A number in the type, unless that would lose it. Where 16 bits would make it subnormal, zero or
 * infinite it stays f32, and where f32 would make it zero or infinite it stays f64. */
static double kept_in(const Format *format, const char *text) {
    double value = read_as(format, text);
    if (format->native_type && (fabs(value) < ldexp(1, format->emin) || isinf(value)))
        value = read_as(format_find("f32", NULL), text);
    return value == 0 || isinf(value) ? read_as(format_find("f64", NULL), text) : value;
}

/* `value` is what the truth sees. Code gets the nearest that its compute type has. */
static void set_value(Problem *problem, const Format *format, size_t index, double value) {
    uint64_t *slot = &problem->parameter_bits.slots[index];
    problem->parameters[index].value = value;
    *slot = format_bits(format, value);
    if (format->native_type)
        *slot |= (uint64_t)float_bits((float)value) << 32;
}

static bool read_integer(Problem *problem, size_t index, GError **error) {
    const char *text = problem->parameter_texts[index];
    uint64_t ordinal = 0;
    if (!format_parse(format_find("i32", NULL), text, &ordinal, NULL))
        return fail(error, "'%s' is not a 32-bit integer", text);
    int64_t value = (int64_t)ordinal + INT32_MIN;
    problem->parameters[index].value = (double)value;
    problem->parameter_bits.slots[index] = (uint32_t)value;
    return true;
}

static bool read_real(Problem *problem, const Format *format, size_t index, GError **error) {
    const char *text = problem->parameter_texts[index];
    uint64_t ordinal = 0;
    if (!format_parse(format, text, &ordinal, error))
        return false;
    if (problem->method == METHOD_FIRST) {
        set_value(problem, format, index, format_value(format, ordinal));
        return true;
    }
    double value = kept_in(format, text);
    set_value(problem, format, index, value);
    errno = 0;
    long double written = strtold(text, NULL);
    bool lost = (value == 0 || isinf(value)) && (errno == ERANGE || written != (long double)value);
    return !lost || fail(error, "%s would become %g, even as a double", text, value);
}

static bool add_parameter(Problem *problem, const Format *format, const char *declaration,
                          const Settings *overrides, GError **error) {
    static const char *const reserved[] = {"x", "y", "pi", "inf", "nan", "T", "U", NULL};
    g_auto(GStrv) match =
        g_regex_split_simple("^\\s*(int\\s+|)([A-Za-z_][A-Za-z0-9_]*)\\s*=", declaration, 0, 0);
    if (g_strv_length(match) != 4)
        return fail(error, "'%s' is not a parameter; write NAME=VALUE or int NAME=VALUE",
                    declaration);
    bool integer = *match[1] != '\0';
    const char *name = match[2];
    if (g_strv_contains(reserved, name) || problem_parameter(problem, name))
        return fail(error, "the name '%s' is taken, so a parameter cannot have it", name);
    if (problem->parameter_count == MAX_PARAMETERS)
        return fail(error, "an op can have at most %d parameters", MAX_PARAMETERS);

    size_t index = problem->parameter_count++;
    problem->parameters[index] = (Parameter){.name = g_strdup(name), .integer = integer};
    const char *override = settings_find(overrides, name);
    problem->parameter_texts[index] = g_strdup(override ? override : g_strstrip(match[3]));
    if (integer ? read_integer(problem, index, error) : read_real(problem, format, index, error))
        return true;
    g_prefix_error(error, "parameter %s: ", name);
    return false;
}

bool parameters_read(Problem *problem, const Format *format, const char *declarations,
                     const Settings *overrides, GError **error) {
    if (!format_is_float(format))
        return fail(error, "an op on %s cannot have parameters", format->name);
    g_auto(GStrv) list = g_strsplit(declarations, ",", 0);
    for (char **declaration = list; *declaration; declaration++)
        if (!add_parameter(problem, format, *declaration, overrides, error))
            return false;
    return true;
}

bool parameter_retype(Problem *problem, const Format *format, size_t index,
                      const Format *declared) {
    if (problem->parameters[index].integer || problem->method == METHOD_FIRST)
        return false;
    const Format *kept = format_is_float(declared) ? declared : format_find("f64", NULL);
    set_value(problem, format, index, kept_in(kept, problem->parameter_texts[index]));
    return true;
}
