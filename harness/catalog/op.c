#include "harness/catalog/op.h"

#include "base/bits.h"
#include "base/fast_math.h"
#include "harness/catalog/settings.h"
#include "reference/whole.h"
#include "reports/results.h"

#include <errno.h>
#include <float.h>
#include <math.h>

/* The most specific spelling of a key that the stanza has, or NULL. */
static const char *typed_key(const Op *op, const char *key) {
    const char *types[] = {op->format->name, op->format->family,
                           format_is_float(op->format) ? "float" : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autofree char *typed = g_strconcat(key, ".", types[i], NULL);
        if (json_text(op->stanza, typed))
            return json_object_iter_key(json_object_iter_at(op->stanza, typed));
    }
    return NULL;
}

const char *op_text(const Op *op, const char *key) {
    const char *typed = typed_key(op, key);
    return json_text(op->stanza, typed ? typed : key);
}

static bool computes_in_f32(const Op *op) {
    return g_str_equal(op->format->compute_type, "float");
}

static bool asks_for_native(const Op *op) {
    return op->format->native_type && g_strcmp0(json_text(op->stanza, "compute"), "native") == 0;
}

const char *op_source_key(const Op *op, const Variant *variant) {
    if (json_text(op->stanza, "chain"))
        return "chain";
    /* An f32 intrinsic is never applied to another compute type. */
    bool usable =
        !g_str_equal(variant->key, "intrinsic") ||
        (computes_in_f32(op) && !(asks_for_native(op) && json_flag(op->stanza, "built_in")));
    const char *key = typed_key(op, variant->key);
    if (!key && usable && !g_str_equal(variant->key, "cuda") && json_text(op->stanza, variant->key))
        key = variant->key;
    key = key ? key : typed_key(op, "cuda");
    return key ? key : json_text(op->stanza, "source") ? "source" : "cuda";
}

bool op_has_variant(const Op *op, const Variant *variant, GError **error) {
    const char *key = op_source_key(op, variant);
    const char *text = json_text(op->stanza, key);
    const char *lack = !text ? "the op has only a `cpu` expression" : NULL;
    if (variant->on_host && g_str_equal(key, "source"))
        lack = "a kernel is not host C; `cpu` gives an expression that is";
    else if (variant->on_host && g_str_has_prefix(key, "cuda") && asks_for_native(op))
        lack = "host C has no native 16-bit arithmetic";
    else if (g_str_equal(key, "source") && g_str_has_suffix(text, ".ptx") && variant->flags[0])
        lack = "the PTX is already compiled, so flags cannot change it";
    return !lack || fail_as(ERROR_INAPPLICABLE, error, "%s", lack);
}

/* A flag may have one dash or two. */
static bool is_same_setting(const char *a, const char *b) {
    a += strspn(a, "-");
    b += strspn(b, "-");
    return strcspn(a, "=") == strcspn(b, "=") && strncmp(a, b, strcspn(a, "=")) == 0;
}

/* An expression goes to NVRTC, which makes no host code and refuses these. */
static bool is_for_host_code(const char *flag) {
    return g_regex_match_simple("^--?((Xcompiler|compiler-options|Xlinker)=|(g|c|Wall|"
                                "expt-relaxed-constexpr|forward-unknown-to-host-compiler)$)",
                                flag, G_REGEX_RAW, 0);
}

static GStrv users_flags(const Op *op, const Variant *variant, const char *member) {
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    const json_t *all = variant->on_host ? NULL : settings_get(op->stanza, member);
    bool without_fast_math =
        settings_get(op->stanza, "without_fast_math") && !variant_is(variant, "as-built");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const char *flag = json_string_value(json_array_get(all, i));
        if (!(without_fast_math && flag_is_fast_math(flag)) &&
            (settings_read_files(op->stanza) || !is_for_host_code(flag)))
            g_strv_builder_add(flags, flag);
    }
    return g_strv_builder_end(flags);
}

static GStrv flags_from(const Op *op, const Variant *variant, const char *member) {
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_auto(GStrv) users = users_flags(op, variant, member);
    for (const char *const *flag = variant->flags; *flag; flag++) {
        bool replaced = false;
        for (char **user = users; *user; user++)
            replaced |= is_same_setting(*flag, *user);
        if (!replaced)
            g_strv_builder_add(flags, *flag);
    }
    g_strv_builder_addv(flags, (const char **)users);
#ifdef __x86_64__
    if (variant->with_sleef && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        g_strv_builder_add_many(flags, "-mavx2", "-mfma", NULL);
#endif
    return g_strv_builder_end(flags);
}

GStrv op_flags(const Op *op, const Variant *variant) {
    return flags_from(op, variant, "options");
}

GStrv op_flags_as_typed(const Op *op, const Variant *variant) {
    return flags_from(op, variant, "flags");
}

bool op_flushes(const Op *op, const Variant *variant) {
    /* CUDA's flags flush f32 alone, in which f16's subnormals are normal and bf16's are not. */
    int emin = op->format->emin;
    if (emin > FLT_MIN_EXP - 1 || (emin < FLT_MIN_EXP - 1 && !variant->on_host))
        return false;
    g_auto(GStrv) flags = op_flags(op, variant);
    g_autofree char *line = g_strjoinv(" ", flags);
    return strstr(line, "ftz=true") ||
           (!strstr(line, "ftz=false") && g_regex_match_simple("fast.math", line, G_REGEX_RAW, 0));
}

bool op_is_native(const Op *op, const Variant *variant) {
    const char *key = op_source_key(op, variant);
    return op->format->native_type && !variant->on_host &&
           (asks_for_native(op) ||
            (g_str_has_prefix(key, "intrinsic.") && !g_str_has_suffix(key, ".float")));
}

uint64_t op_typical(const Op *op, uint64_t random) {
    const Format *format = op->format;
    double share = (double)(random >> 11) * 0x1p-53;
    if (!format_is_float(format))
        return op->typical_low +
               (uint64_t)(((double)(op->typical_high - op->typical_low) + 1) * share);
    return format_ordinal(format, format_value(format, op->typical_low) * (1 - share) +
                                      format_value(format, op->typical_high) * share);
}

static bool is_nan(const Format *format, uint64_t ordinal) {
    return format_is_float(format) && isnan(format_value(format, ordinal));
}

bool range_parse(const Format *format, const char *text, uint64_t *low, uint64_t *high,
                 GError **error) {
    g_auto(GStrv) ends = g_strsplit(text, ":", 3);
    if (g_strv_length(ends) != 2)
        return fail(error, "'%s' is not a range; write LO:HI", text);
    if (!format_parse(format, g_strstrip(ends[0]), low, error) ||
        !format_parse(format, g_strstrip(ends[1]), high, error))
        return false;
    if (is_nan(format, *low) || is_nan(format, *high))
        return fail(error, "the range %s has NaN as an end", text);
    return *low <= *high ||
           fail(error, "the range %s is empty: its low end is above its high end", text);
}

/* Code can tell one NaN from another, so an input may name the sign and the fraction's bits. */
static bool argument_parse(const Format *format, const char *text, uint64_t *ordinal,
                           GError **error) {
    const char *payload = strstr(text, "nan(");
    if (!format_parse(format, text, ordinal, error))
        return false;
    if (!payload)
        return true;
    uint64_t fraction = g_ascii_strtoull(payload + strlen("nan("), NULL, 16);
    if (fraction == 0 || fraction >> (format->precision - 1) != 0)
        return fail(error, "'%s' is not a NaN of %s", text, format->name);
    *ordinal = *text == '-' ? format_ordinal(format, -INFINITY) - fraction
                            : format_ordinal(format, INFINITY) + fraction;
    return true;
}

char *input_spell(const Format *format, int arity, Input input) {
    GString *text = g_string_new(NULL);
    uint64_t low = format_ordinal(format, -INFINITY);
    uint64_t high = format_ordinal(format, INFINITY);
    for (int i = 0; i < arity; i++) {
        uint64_t ordinal = input.at[i];
        g_string_append(text, i > 0 ? "," : "");
        if (!is_nan(format, ordinal) || ordinal == format_ordinal(format, NAN))
            g_string_append(text, format_spell(format, ordinal).text);
        else
            g_string_append_printf(text, "%snan(0x%" G_GINT64_MODIFIER "x)",
                                   ordinal < low ? "-" : "",
                                   ordinal < low ? low - ordinal : ordinal - high);
    }
    return g_string_free(text, FALSE);
}

bool input_parse(const Format *format, int arity, const char *text, Input *input, GError **error) {
    g_auto(GStrv) values = g_strsplit(text, ",", 0);
    *input = (Input){0};
    if ((int)g_strv_length(values) != arity)
        return fail(error, "'%s' is not an input of an op that takes %s", text,
                    arity == 1 ? "X" : "X,Y");
    for (int i = 0; i < arity; i++)
        if (!argument_parse(format, g_strstrip(values[i]), &input->at[i], error))
            return false;
    return true;
}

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
static void set_value(Op *op, size_t index, double value) {
    const Format *format = op->format;
    op->parameters[index].value = value;
    op->arguments.slots[index] = format_bits(format, value);
    if (format->native_type)
        op->arguments.slots[index] |= (uint64_t)float_bits((float)value) << 32;
}

static bool set_parameter(Op *op, size_t index, GError **error) {
    Parameter *parameter = &op->parameters[index];
    const char *text = op->parameter_texts[index];
    uint64_t ordinal = 0;
    if (parameter->integer) {
        if (!format_parse(format_find("i32", NULL), text, &ordinal, NULL))
            return fail(error, "'%s' is not a 32-bit integer", text);
        int64_t value = (int64_t)ordinal + INT32_MIN;
        parameter->value = (double)value;
        op->arguments.slots[index] = (uint32_t)value;
        return true;
    }
    if (!format_parse(op->format, text, &ordinal, error))
        return false;
    if (op->method == METHOD_FIRST) {
        set_value(op, index, format_value(op->format, ordinal));
        return true;
    }
    set_value(op, index, kept_in(op->format, text));
    errno = 0;
    long double written = strtold(text, NULL);
    bool lost = (parameter->value == 0 || isinf(parameter->value)) &&
                (errno == ERANGE || written != (long double)parameter->value);
    return !lost || fail(error, "%s would become %g, even as a double", text, parameter->value);
}

static bool read_formula(Op *op, GError **error) {
    g_clear_pointer(&op->formula, formula_free);
    op->formula = formula_parse(op_text(op, "math"), op->parameters, op->parameter_count, error);
    if (op->formula)
        op->formula->of_first_method = op->method == METHOD_FIRST;
    if (op->formula && (format_is_float(op->format) || whole_supports(op->formula, error)))
        return true;
    g_prefix_error(error, "math, ");
    return false;
}

bool op_declare_parameter(Op *op, size_t index, const Format *declared, GError **error) {
    if (op->parameters[index].integer || op->method == METHOD_FIRST)
        return true;
    set_value(op, index,
              kept_in(format_is_float(declared) ? declared : format_find("f64", NULL),
                      op->parameter_texts[index]));
    return read_formula(op, error);
}

static bool add_parameter(Op *op, const char *declaration, const json_t *overrides,
                          GError **error) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\s*(int\\s+|)([A-Za-z_][A-Za-z0-9_]*)\\s*=", declaration, 0, 0);
    if (g_strv_length(parts) != 4)
        return fail(error, "'%s' is not a parameter; write NAME=VALUE or int NAME=VALUE",
                    declaration);
    const char *name = parts[2];
    bool taken =
        g_strv_contains((const char *const[]){"x", "y", "pi", "inf", "nan", "T", "U", NULL}, name);
    for (size_t i = 0; i < op->parameter_count; i++)
        taken |= g_str_equal(name, op->parameters[i].name);
    if (taken)
        return fail(error, "the name '%s' is taken, so a parameter cannot have it", name);
    if (op->parameter_count == OP_MAX_PARAMETERS)
        return fail(error, "an op can have at most %d parameters", OP_MAX_PARAMETERS);

    size_t index = op->parameter_count++;
    op->parameters[index] = (Parameter){.name = g_strdup(name), .integer = *parts[1] != '\0'};
    const char *override = json_text(overrides, name);
    op->parameter_texts[index] = g_strdup(override ? override : g_strstrip(parts[3]));
    if (set_parameter(op, index, error))
        return true;
    g_prefix_error(error, "parameter %s: ", name);
    return false;
}

/* Timing needs finite inputs. A mistake in the range is for the plan to report. */
static void take_selected_range(Op *op, const char *range) {
    const Format *format = op->format;
    uint64_t low = 0;
    uint64_t high = 0;
    if (!range_parse(format, range, &low, &high, NULL))
        return;
    uint64_t least = format_ordinal(format, -INFINITY) + format_is_float(format);
    uint64_t most = format_ordinal(format, INFINITY) - format_is_float(format);
    op->typical_low = CLAMP(low, least, most);
    op->typical_high = CLAMP(high, least, most);
}

static bool read_typical(Op *op, const json_t *selection, GError **error) {
    const char *typical = op_text(op, "typical");
    op->typical_low = format_ordinal(op->format, -10);
    op->typical_high = format_ordinal(op->format, 10);
    if (typical && !range_parse(op->format, typical, &op->typical_low, &op->typical_high, error))
        return false;
    if (!json_flag(op->stanza, "built_in") &&
        (!typical || json_flag(op->stanza, "borrows_typical")))
        op->typical_source = TYPICAL_ASSUMED;
    const char *range = json_text(selection, "range");
    if (op->method > METHOD_FIRST && (range || json_member(selection, "at")))
        op->typical_source = TYPICAL_SELECTED;
    if (op->method > METHOD_FIRST && range)
        take_selected_range(op, range);
    return !format_is_float(op->format) ||
           (isfinite(format_value(op->format, op->typical_low)) &&
            isfinite(format_value(op->format, op->typical_high))) ||
           fail(error, "the typical range must be finite in %s", op->format->name);
}

static bool read_hard_inputs(Op *op, GError **error) {
    const char *list = op_text(op, "hard");
    g_auto(GStrv) texts = g_regex_split_simple("\\s+", list ? list : "", 0, 0);
    g_array_set_size(op->hard, g_strv_length(texts));
    for (guint i = 0; texts[i]; i++)
        if (!input_parse(op->format, op->arity, texts[i], &g_array_index(op->hard, Input, i),
                         error))
            return false;
    return true;
}

/* A bound without a type is about f32. Rounding an f32 result to 16 bits can be one step off. */
static bool read_bound(Op *op, const Variant *variant, GError **error) {
    Bound *bound = &op->bounds[variant - variants];
    if (variant > variant_find("fast-math", NULL))
        return true;
    bound->normal_only = variant_is(variant, "fast-math") && computes_in_f32(op);
    bool intrinsic = g_str_has_prefix(op_source_key(op, variant), "intrinsic");
    const char *key = intrinsic            ? "intrinsic_bound"
                      : bound->normal_only ? "fast_math_bound"
                                           : "bound";
    const char *text =
        typed_key(op, key) || g_str_equal(op->format->name, "f32") ? op_text(op, key) : NULL;
    if (!text && op->format->native_type && g_str_equal(key, "bound") && json_text(op->stanza, key))
        text = "1";
    /* The catalog's bounds are documented for its own flags and types. */
    g_auto(GStrv) added = users_flags(op, variant_find("precise", NULL), "options");
    bool changed =
        json_flag(op->stanza, "built_in") && (*added || (asks_for_native(op) && !intrinsic));
    return changed || !text || bound_parse(text, bound, error);
}

static bool check_keys(const Op *op, GError **error) {
    bool source = op_text(op, "source");
    if (!op_text(op, "math") ||
        !(source || op_text(op, "cuda") || op_text(op, "chain") || op_text(op, "cpu")))
        return fail(error, "the key '%s' is missing", op_text(op, "math") ? "cuda" : "math");
    if (source && (op_text(op, "cuda") || op_text(op, "chain")))
        return fail(error, "choose one of source, cuda and chain");
    if (source && !(op_text(op, "kernel") && op_text(op, "args")))
        return fail(error, "a source needs a kernel, and its args, as in n,x,out");
    return source ||
           !(op_text(op, "kernel") || op_text(op, "args") || op_text(op, "block") ||
             op_text(op, "multiple")) ||
           fail(error, "kernel, args, block and multiple go with a source");
}

static bool read_stanza(Op *op, const json_t *selection, GError **error) {
    if (!check_keys(op, error))
        return false;
    const char *declared = op_text(op, "param");
    if (declared && !format_is_float(op->format))
        return fail(error, "an op on %s cannot have parameters", op->format->name);
    g_auto(GStrv) declarations = g_strsplit(declared ? declared : "", ",", 0);
    for (char **declaration = declarations; *declaration; declaration++)
        if (!add_parameter(op, *declaration, json_object_get(selection, "params"), error))
            return false;

    if (!read_formula(op, error))
        return false;
    op->arity = op->formula->uses_y ? 2 : 1;
    for (size_t i = 0; i < VARIANT_COUNT; i++)
        if (!read_bound(op, &variants[i], error))
            return false;
    return read_typical(op, selection, error) && read_hard_inputs(op, error);
}

Op *op_new(json_t *stanza, const Format *format, const json_t *selection, GError **error) {
    g_autoptr(Op) op = g_new0(Op, 1);
    op->stanza = json_incref(stanza);
    op->name = json_text(stanza, "name");
    op->format = format;
    op->hard = g_array_new(FALSE, FALSE, sizeof(Input));
    op->method = json_member(selection, "method") ? (int)json_number(selection, "method") : METHOD;
    if (read_stanza(op, selection, error))
        return g_steal_pointer(&op);
    stanza_prefix_error(stanza, error);
    return NULL;
}

Op *op_new_step(const Op *chain, size_t step, GError **error) {
    const json_t *entry = json_array_get(json_object_get(chain->stanza, "steps"), step);
    json_t *stanza = json_object_get(entry, "stanza");
    /* A value may be the name of one of the chain's own parameters. */
    g_autoptr(json_t) values = json_deep_copy(json_object_get(entry, "params"));
    const char *name;
    json_t *value;
    json_object_foreach(values, name, value) {
        for (size_t i = 0; i < chain->parameter_count; i++)
            if (g_str_equal(json_string_value(value), chain->parameters[i].name))
                json_string_set(value, format_hex(chain->parameters[i].value).text);
    }
    g_autoptr(json_t) selection = json_pack("{sO si}", "params", values, "method", chain->method);
    g_autoptr(Op) op = op_new(stanza, chain->format, selection, error);
    for (size_t i = 0; op && i < op->parameter_count; i++)
        json_object_del(values, op->parameters[i].name);
    if (op && json_object_size(values) > 0) {
        error_set(error, "the step %s of %s has no parameter '%s'", op->name, chain->name,
                  json_object_iter_key(json_object_iter(values)));
        return NULL;
    }
    return g_steal_pointer(&op);
}

void op_free(Op *op) {
    g_array_unref(op->hard);
    for (size_t i = 0; i < op->parameter_count; i++) {
        g_free(op->parameters[i].name);
        g_free(op->parameter_texts[i]);
    }
    if (op->formula)
        formula_free(op->formula);
    json_decref(op->stanza);
    g_free(op);
}
