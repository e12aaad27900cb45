#include "harness/sweep/policy.h"

#include "reports/results.h"

#include <math.h>

/* The stanza's keys may be given per type. */
static const char *setting(const Op *op, const json_t *options, const char *key) {
    return options ? json_text(options, key) : op_text(op, key);
}

static bool read_limit(const char *key, const char *text, double *limit, GError **error) {
    char *end = NULL;
    *limit = text ? g_ascii_strtod(text, &end) : 0;
    return !text || (end != text && !*end && *limit >= 0 && isfinite(*limit)) ||
           fail(error, "%s is a finite number from 0 up, not '%s'", key, text);
}

static Tolerance in_ulps(double ulps) {
    Tolerance tolerance = {TOLERANCE_ULP, .ulps = ulps};
    g_snprintf(tolerance.text, sizeof tolerance.text, "%g ULP", ulps);
    return tolerance;
}

static Tolerance close_to(double rtol, double atol) {
    Tolerance tolerance = {TOLERANCE_CLOSE, .rtol = rtol, .atol = atol};
    g_snprintf(tolerance.text, sizeof tolerance.text, "rtol %g, atol %g", rtol, atol);
    return tolerance;
}

/* The defaults of torch.testing.assert_close. */
static Tolerance of_torch(const Format *format) {
    static const struct {
        const char *dtype;
        double rtol, atol;
    } defaults[] = {
        {"f16", 1e-3, 1e-5}, {"bf16", 1.6e-2, 1e-5}, {"f32", 1.3e-6, 1e-5}, {"f64", 1e-7, 1e-7}};
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        if (g_str_equal(format->name, defaults[i].dtype))
            return close_to(defaults[i].rtol, defaults[i].atol);
    return close_to(0, 0);
}

static const Tolerance documented = {TOLERANCE_DOCUMENTED, .text = "the documented bound"};

/* An op for which OpenCL sets no limit gets no tolerance. */
static bool add_preset(Policy *policy, const Op *op, const char *name, GError **error) {
    const char *opencl =
        op->format->native_type || !format_is_float(op->format) ? NULL : op_text(op, "opencl");
    double ulps = 0;
    if (g_str_equal(name, "nvidia"))
        policy->tolerances[policy->tolerance_count++] = documented;
    else if (g_str_equal(name, "torch"))
        policy->tolerances[policy->tolerance_count++] = of_torch(op->format);
    else if (!g_str_equal(name, "opencl"))
        return fail(error, "unknown tolerance '%s'; choose nvidia, torch or opencl", name);
    else if (!read_limit("opencl", opencl, &ulps, error))
        return false;
    else if (opencl)
        policy->tolerances[policy->tolerance_count++] = in_ulps(ulps);
    return true;
}

/* Reads the options, or the stanza if they are null, and says if they name a tolerance. */
static bool add_tolerance(Policy *policy, const Op *op, const json_t *options, bool *named,
                          GError **error) {
    const char *ulps = setting(op, options, "max_ulp");
    const char *rtol = setting(op, options, "rtol");
    const char *atol = setting(op, options, "atol");
    const char *preset = setting(op, options, "tolerance");
    double limits[3];
    *named = ulps || rtol || atol || preset;
    if ((ulps != NULL) + (rtol || atol) + (preset != NULL) > 1)
        return fail(error, "choose one of max-ulp, rtol with atol, and tolerance");
    if (!read_limit("max-ulp", ulps, &limits[0], error) ||
        !read_limit("rtol", rtol, &limits[1], error) ||
        !read_limit("atol", atol, &limits[2], error))
        return false;
    if (ulps || rtol || atol)
        policy->tolerances[policy->tolerance_count++] =
            ulps ? in_ulps(limits[0]) : close_to(limits[1], limits[2]);
    return !preset || add_preset(policy, op, preset, error);
}

static Fault fault_named(const char *name) {
    Fault kind = FAULT_KINDS - 1;
    while (kind != FAULT_NONE && !g_str_equal(name, fault_names[kind]))
        kind--;
    return kind;
}

static bool add_allowances(Policy *policy, const char *list, GError **error) {
    g_auto(GStrv) words = g_regex_split_simple("[,\\s]+", list ? list : "", 0, 0);
    for (char **word = words; *word; word++) {
        bool subnormals = g_str_equal(*word, "subnormals");
        if (!subnormals && fault_named(*word) == FAULT_NONE)
            return fail(error, "cannot allow '%s': it is neither `subnormals` nor a kind of fault",
                        *word);
        policy->allows_subnormals |= subnormals;
        policy->allowed |= subnormals ? 0 : 1U << fault_named(*word);
    }
    return true;
}

/* [OP] [VARIANT] [KIND] RANGE, where the range is LO:HI, or one value. */
static bool add_waiver(Policy *policy, const Op *op, const char *text, GError **error) {
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text, 0, 0);
    Waiver waiver = {0};
    guint count = g_strv_length(words);
    if (count == 0)
        return true;
    const char *range = words[--count];
    if (count > 0 && (waiver.kind = fault_named(words[count - 1])) != FAULT_NONE)
        count--;
    if (count > 0 && (waiver.variant = variant_find(words[count - 1], NULL)))
        count--;
    bool single = !strchr(range, ':');
    if (!(single ? format_parse(op->format, range, &waiver.low, error)
                 : range_parse(op->format, range, &waiver.low, &waiver.high, error))) {
        g_prefix_error(error, "the waiver '%s' should read [OP] [VARIANT] [FAULT] LO:HI: ", text);
        return false;
    }
    waiver.high = single ? waiver.low : waiver.high;
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(name, "%s%s", i > 0 ? " " : "", words[i]);
    if (count > 0 && !g_str_equal(name->str, op->name))
        return true;
    if (policy->waiver_count == MAX_WAIVERS ||
        g_strlcpy(waiver.text, text, sizeof waiver.text) >= sizeof waiver.text)
        return fail(error, "an op can have %d waivers, of under %zu characters each", MAX_WAIVERS,
                    sizeof waiver.text);
    policy->waivers[policy->waiver_count++] = waiver;
    return true;
}

static bool add_exemptions(Policy *policy, const Op *op, const json_t *options, GError **error) {
    const char *list = setting(op, options, "waive");
    g_auto(GStrv) waivers = g_strsplit(list ? list : "", ";", 0);
    for (char **waiver = waivers; *waiver; waiver++)
        if (!add_waiver(policy, op, g_strstrip(*waiver), error))
            return false;
    return add_allowances(policy, setting(op, options, "allow"), error);
}

static bool add_advice(Policy *policy, const Op *op, GError **error) {
    if (!format_is_float(op->format))
        return fail(error, "fast math does not touch %s, so there is nothing to advise on",
                    op->format->name);
    Tolerance *tolerances = policy->tolerances;
    policy->margin = results_margin(op->format);
    /* Where a preset has nothing for this op, the stanza's tolerance serves, or the default. */
    size_t chosen = 0;
    while (chosen < policy->tolerance_count && tolerances[chosen].kind == TOLERANCE_DOCUMENTED &&
           op->bounds[0].count == 0)
        chosen++;
    if (chosen < policy->tolerance_count) {
        tolerances[0] = tolerances[chosen];
    } else {
        tolerances[0] = (Tolerance){TOLERANCE_PRECISE, .ulps = policy->margin};
        g_snprintf(tolerances[0].text, sizeof tolerances[0].text,
                   "precise's error plus %g ULP, and no new fault", policy->margin);
    }
    tolerances[1] = of_torch(op->format);
    memcpy(tolerances + STATED_TOLERANCES, tolerances, STATED_TOLERANCES * sizeof *tolerances);
    policy->tolerance_count = MAX_TOLERANCES;
    return true;
}

bool policy_init(Policy *policy, const Op *op, const json_t *options, GError **error) {
    *policy = (Policy){.purpose = (Purpose)json_number(options, "purpose")};
    bool in_options = false;
    bool in_stanza = false;
    if (policy->purpose == PURPOSE_RUN)
        return true;
    if (!add_tolerance(policy, op, options, &in_options, error) ||
        !add_exemptions(policy, op, options, error))
        return false;
    const char *preset = json_text(options, "tolerance");
    bool by_op = preset && !g_str_equal(preset, "torch") && op->method > METHOD_FIRST &&
                 g_strcmp0(op_text(op, "tolerance"), preset) != 0;
    if (((!in_options || by_op) && !add_tolerance(policy, op, NULL, &in_stanza, error)) ||
        !add_exemptions(policy, op, NULL, error)) {
        stanza_prefix_error(op->stanza, error);
        return false;
    }
    if (!in_options && !in_stanza && policy->purpose == PURPOSE_GATE)
        policy->tolerances[policy->tolerance_count++] = documented;
    return policy->purpose != PURPOSE_ADVICE || add_advice(policy, op, error);
}

bool policy_needs_proof(const Policy *policy, size_t tolerance, const Op *op) {
    bool nvidias_own = policy->tolerances[tolerance].kind == TOLERANCE_DOCUMENTED &&
                       json_flag(op->stanza, "built_in");
    return op->method > METHOD_FIRST && (policy->purpose == PURPOSE_ADVICE || !nvidias_own);
}
