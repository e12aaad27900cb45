#include "harness/catalog/op.h"

#include <math.h>

static const char *const default_flags[] = {NULL};
static const char *const fast_math_flags[] = {"--use_fast_math", NULL};
static const char *const host_flags[] = {"-O3", "-ffp-contract=off", NULL};

const Variant variants[VARIANT_COUNT] = {
    {"precise", "cuda", false, default_flags},
    {"intrinsic", "intrinsic", false, default_flags},
    {"fast-math", "cuda", false, fast_math_flags},
    {"cpu", "cpu", true, host_flags},
};

const Variant *variant_find(const char *name, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < VARIANT_COUNT; i++) {
        if (g_str_equal(name, variants[i].name))
            return &variants[i];
        g_string_append_printf(known, "%s%s", i ? ", " : "", variants[i].name);
    }
    error_set(error, "unknown variant '%s'; the variants are: %s", name, known->str);
    return NULL;
}

const char *op_source_key(const Op *op, const Variant *variant) {
    return json_text(op->stanza, variant->key) ? variant->key : "cuda";
}

bool range_parse(const Format *format, const char *text, double *low, double *high,
                 GError **error) {
    g_auto(GStrv) ends = g_strsplit(text, ":", 3);
    if (g_strv_length(ends) != 2)
        return fail(error, "'%s' is not a range; write LO:HI", text);
    if (!format_parse(format, g_strstrip(ends[0]), low, error) ||
        !format_parse(format, g_strstrip(ends[1]), high, error))
        return false;
    if (isnan(*low) || isnan(*high))
        return fail(error, "the range %s has NaN as an end", text);
    if (format_ordinal(format, *low) > format_ordinal(format, *high))
        return fail(error, "the range %s is empty: its low end is above its high end", text);
    return true;
}

static bool set_parameter(Op *op, size_t index, const char *text, GError **error) {
    Parameter *parameter = &op->parameters[index];
    uint64_t *slot = &op->arguments.slots[index];
    if (parameter->integer) {
        gint64 value = 0;
        if (!g_ascii_string_to_signed(text, 10, INT32_MIN, INT32_MAX, &value, NULL))
            return fail(error, "'%s' is not a 32-bit integer", text);
        parameter->value = (double)value;
        *slot = (uint32_t)value;
        return true;
    }
    if (!format_parse(op->format, text, &parameter->value, error))
        return false;
    *slot = format_ordinal_to_bits(op->format, format_ordinal(op->format, parameter->value));
    return true;
}

static bool add_parameter(Op *op, const char *declaration, const json_t *overrides,
                          GError **error) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\s*(int\\s+|)([A-Za-z_][A-Za-z0-9_]*)\\s*=", declaration, 0, 0);
    if (g_strv_length(parts) != 4)
        return fail(error, "'%s' is not a parameter; write NAME=VALUE or int NAME=VALUE",
                    declaration);
    const char *name = parts[2];
    bool taken = g_strv_contains((const char *const[]){"x", "y", "pi", "T", NULL}, name);
    for (size_t i = 0; i < op->parameter_count; i++)
        taken |= g_str_equal(name, op->parameters[i].name);
    if (taken)
        return fail(error, "the name '%s' is taken, so a parameter cannot have it", name);
    if (op->parameter_count == OP_MAX_PARAMETERS)
        return fail(error, "an op can have at most %d parameters", OP_MAX_PARAMETERS);

    size_t index = op->parameter_count++;
    op->parameters[index] = (Parameter){.name = g_strdup(name), .integer = *parts[1] != '\0'};
    const char *override = json_text(overrides, name);
    if (set_parameter(op, index, override ? override : g_strstrip(parts[3]), error))
        return true;
    g_prefix_error(error, "parameter %s: ", name);
    return false;
}

static bool read_stanza(Op *op, const json_t *overrides, GError **error) {
    const char *math = json_text(op->stanza, "math");
    if (!math || !json_text(op->stanza, "cuda"))
        return fail(error, "the key '%s' is missing", math ? "cuda" : "math");

    const char *declared = json_text(op->stanza, "param");
    g_auto(GStrv) declarations = g_strsplit(declared ? declared : "", ",", 0);
    for (char **declaration = declarations; *declaration; declaration++)
        if (!add_parameter(op, *declaration, overrides, error))
            return false;

    const char *typical = json_text(op->stanza, "typical");
    if (!range_parse(op->format, typical ? typical : "-10:10", &op->typical_low, &op->typical_high,
                     error))
        return false;
    if (isinf(op->typical_low) || isinf(op->typical_high))
        return fail(error, "the typical range must be finite");

    op->formula = formula_parse(math, op->parameters, op->parameter_count, error);
    if (!op->formula)
        g_prefix_error(error, "math, ");
    return op->formula != NULL;
}

Op *op_new(json_t *stanza, const Format *format, const json_t *overrides, GError **error) {
    g_autoptr(Op) op = g_new0(Op, 1);
    op->stanza = json_incref(stanza);
    op->name = json_text(stanza, "name");
    op->format = format;
    if (read_stanza(op, overrides, error))
        return g_steal_pointer(&op);
    g_prefix_error(error, "%s: [%s]: ", json_text(stanza, "origin"), op->name);
    return NULL;
}

void op_free(Op *op) {
    for (size_t i = 0; i < op->parameter_count; i++)
        g_free(op->parameters[i].name);
    if (op->formula)
        formula_free(op->formula);
    json_decref(op->stanza);
    g_free(op);
}
