#include "harness/judge/policy.h"

#include "harness/catalog/variant.h"

#include <math.h>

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
static bool add_preset(Policy *policy, const Problem *problem, const char *name, GError **error) {
    const Format *output = problem_output_format(problem);
    const char *opencl = output->native_type || !format_is_float(output) ? NULL : problem->opencl;
    double ulps = 0;
    if (g_str_equal(name, "nvidia"))
        policy->tolerances[policy->tolerance_count++] = documented;
    else if (g_str_equal(name, "torch"))
        policy->tolerances[policy->tolerance_count++] = of_torch(output);
    else if (!g_str_equal(name, "opencl"))
        return fail(error, "unknown tolerance '%s'; choose nvidia, torch or opencl", name);
    else if (!read_limit("opencl", opencl, &ulps, error))
        return false;
    else if (opencl)
        policy->tolerances[policy->tolerance_count++] = in_ulps(ulps);
    return true;
}

/* Also says whether the budget names a tolerance. */
static bool add_tolerance(Policy *policy, const Problem *problem, const Budget *budget, bool *named,
                          GError **error) {
    const char *ulps = budget->max_ulp;
    const char *rtol = budget->rtol;
    const char *atol = budget->atol;
    const char *preset = budget->tolerance;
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
    return !preset || add_preset(policy, problem, preset, error);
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
static bool add_waiver(Policy *policy, const Problem *problem, const char *text, GError **error) {
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text, 0, 0);
    Waiver waiver = {0};
    guint count = g_strv_length(words);
    if (count == 0)
        return true;
    const char *range = words[--count];
    waiver.kind = count > 0 ? fault_named(words[count - 1]) : FAULT_NONE;
    if (waiver.kind != FAULT_NONE)
        count--;
    const Variant *variant = count > 0 ? variant_find(words[count - 1], NULL) : NULL;
    if (variant) {
        waiver.variant = variant->name;
        count--;
    }
    const Format *format = problem_input_format(problem);
    bool single = !strchr(range, ':');
    if (!(single ? format_parse(format, range, &waiver.low, error)
                 : range_parse(format, range, &waiver.low, &waiver.high, error))) {
        g_prefix_error(error, "the waiver '%s' should read [OP] [VARIANT] [FAULT] LO:HI: ", text);
        return false;
    }
    waiver.high = single ? waiver.low : waiver.high;
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(name, "%s%s", i > 0 ? " " : "", words[i]);
    if (count > 0 && !g_str_equal(name->str, problem->name))
        return true;
    if (policy->waiver_count == MAX_WAIVERS ||
        g_strlcpy(waiver.text, text, sizeof waiver.text) >= sizeof waiver.text)
        return fail(error, "an op can have %d waivers, of under %zu characters each", MAX_WAIVERS,
                    sizeof waiver.text);
    policy->waivers[policy->waiver_count++] = waiver;
    return true;
}

static bool add_exemptions(Policy *policy, const Problem *problem, const Budget *budget,
                           GError **error) {
    const char *list = budget->waive;
    g_auto(GStrv) waivers = g_strsplit(list ? list : "", ";", 0);
    for (char **waiver = waivers; *waiver; waiver++)
        if (!add_waiver(policy, problem, g_strstrip(*waiver), error))
            return false;
    return add_allowances(policy, budget->allow, error);
}

static bool add_advice(Policy *policy, const Problem *problem, GError **error) {
    const Format *output = problem_output_format(problem);
    if (!format_is_float(output))
        return fail(error, "fast math does not touch %s, so there is nothing to advise on",
                    output->name);
    Tolerance *tolerances = policy->tolerances;
    policy->margin = default_margin(output);
    /* Where a preset has nothing for this problem, the stanza's tolerance serves, or the default.
     */
    size_t chosen = 0;
    while (chosen < policy->tolerance_count && tolerances[chosen].kind == TOLERANCE_DOCUMENTED &&
           problem->bound.count == 0)
        chosen++;
    if (chosen < policy->tolerance_count) {
        tolerances[0] = tolerances[chosen];
    } else {
        tolerances[0] = (Tolerance){TOLERANCE_PRECISE, .ulps = policy->margin};
        g_snprintf(tolerances[0].text, sizeof tolerances[0].text,
                   "precise's error plus %g ULP, and no new fault", policy->margin);
    }
    tolerances[1] = of_torch(output);
    memcpy(tolerances + STATED_TOLERANCES, tolerances, STATED_TOLERANCES * sizeof *tolerances);
    policy->tolerance_count = MAX_TOLERANCES;
    return true;
}

bool policy_init(Policy *policy, const Problem *problem, Purpose purpose,
                 const Budget *from_options, GError **error) {
    *policy = (Policy){.purpose = purpose};
    bool in_options = false;
    bool in_stanza = false;
    if (policy->purpose == PURPOSE_RUN)
        return true;
    if (!add_tolerance(policy, problem, from_options, &in_options, error) ||
        !add_exemptions(policy, problem, from_options, error))
        return false;
    const char *preset = from_options->tolerance;
    bool by_op = preset && !g_str_equal(preset, "torch") && problem->method > METHOD_FIRST &&
                 g_strcmp0(problem->budget.tolerance, preset) != 0;
    if (((!in_options || by_op) &&
         !add_tolerance(policy, problem, &problem->budget, &in_stanza, error)) ||
        !add_exemptions(policy, problem, &problem->budget, error)) {
        problem_prefix_error(problem, error);
        return false;
    }
    if (!in_options && !in_stanza && policy->purpose == PURPOSE_GATE)
        policy->tolerances[policy->tolerance_count++] = documented;
    return policy->purpose != PURPOSE_ADVICE || add_advice(policy, problem, error);
}

bool policy_singles_out(const Policy *policy, const Candidate *candidate) {
    for (size_t i = 0; i < policy->waiver_count; i++)
        if (policy->waivers[i].variant && waiver_is_for(&policy->waivers[i], candidate))
            return true;
    /* Fast math has a documented bound of its own. */
    if (policy->purpose == PURPOSE_ADVICE || !candidate_is(candidate, "fast-math"))
        return false;
    for (size_t i = 0; i < policy->tolerance_count; i++)
        if (policy->tolerances[i].kind == TOLERANCE_DOCUMENTED)
            return true;
    return false;
}

bool policy_needs_proof(const Policy *policy, size_t tolerance, const Problem *problem) {
    bool nvidias_own =
        policy->tolerances[tolerance].kind == TOLERANCE_DOCUMENTED && problem->built_in;
    return problem->method > METHOD_FIRST && (policy->purpose == PURPOSE_ADVICE || !nvidias_own);
}
