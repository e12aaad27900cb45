#include "harness/worker/measure.h"

#include "base/fast_math.h"
#include "harness/catalog/settings.h"
#include "harness/emulator/profile.h"
#include "harness/sweep/integers.h"
#include "harness/sweep/landmarks.h"
#include "harness/sweep/sweep.h"

typedef struct {
    const json_t *job;
    Sweep sweep; /* has only the first of kernels that are the same code */
    Kernel kernels[VARIANT_COUNT];
    size_t swept_as[VARIANT_COUNT];
    size_t count;
    size_t unasked; /* 1 if the first is there only because the policy needs precise */
    json_t *skipped;
} Measurement;

static void report_progress(const Measurement *measurement, double share) {
    if (measurement->sweep.progress)
        measurement->sweep.progress(share);
}

/* The same code may be held to different things. */
static bool singles_out(const Policy *policy, const Kernel *kernel) {
    bool named = false;
    for (size_t i = 0; policy->purpose != PURPOSE_ADVICE && i < policy->tolerance_count; i++)
        named |= policy->tolerances[i].kind == TOLERANCE_DOCUMENTED &&
                 variant_is(kernel->variant, "fast-math");
    for (size_t i = 0; i < policy->waiver_count; i++)
        named |= policy->waivers[i].variant == kernel->variant;
    return named;
}

static bool load_kernels(Measurement *measurement, GError **error) {
    const json_t *job = measurement->job;
    g_autoptr(json_t) names = json_copy(json_object_get(job, "variants"));
    if (policy_needs_precise(measurement->sweep.policy) &&
        g_strcmp0(json_string_value(json_array_get(names, 0)), "precise") != 0) {
        json_array_insert_new(names, 0, json_string("precise"));
        measurement->unasked = 1;
    }
    Target target = {json_flag(job, "gpu"), (int)json_number(job, "device"), json_text(job, "arch"),
                     measurement->sweep.progress, !json_flag(job, "timing")};
    Sweep *sweep = &measurement->sweep;
    for (size_t i = 0; i < MIN(json_array_size(names), VARIANT_COUNT); i++) {
        const Variant *variant = variant_find(json_string_value(json_array_get(names, i)), error);
        if (!variant)
            return false;
        Kernel *kernel = &measurement->kernels[measurement->count++];
        g_autoptr(GError) problem = NULL;
        if (!kernel_load(kernel, sweep->op, variant, &target, &problem)) {
            if (!g_error_matches(problem, ERROR_DOMAIN, ERROR_INAPPLICABLE) ||
                (i == 0 && policy_needs_precise(sweep->policy)))
                return fail(error, "%s", problem->message);
            json_array_append_new(measurement->skipped,
                                  json_pack("{ss ss ss so}", "op", sweep->op->name, "dtype",
                                            sweep->op->format->name, "variant", variant->name,
                                            "reason", json_from_bytes(problem->message)));
            kernel_unload(&measurement->kernels[--measurement->count], NULL);
            continue;
        }
        size_t same = 0;
        while (same < sweep->kernel_count &&
               (!g_str_equal(sweep->kernels[same]->identity, kernel->identity) ||
                singles_out(sweep->policy, kernel) ||
                singles_out(sweep->policy, sweep->kernels[same])))
            same++;
        if (same == sweep->kernel_count)
            sweep->kernels[sweep->kernel_count++] = kernel;
        measurement->swept_as[measurement->count - 1] = same;
        if (policy_needs_precise(sweep->policy) && variant_is(variant, "fast-math"))
            sweep->advised = sweep->kernels[same];
        report_progress(measurement, 0);
    }
    return true;
}

/* A parameter that goes to a user's kernel has the type that the kernel declares. */
static bool declare_parameters(Op *op, const Measurement *measurement, GError **error) {
    for (size_t i = 0; i < op->parameter_count; i++) {
        const Format *declared = NULL;
        for (size_t j = 0; !declared && j < measurement->count; j++)
            declared = measurement->kernels[j].signature.declared[i];
        if (declared && !op_declare_parameter(op, i, declared, error))
            return false;
    }
    return true;
}

static json_t *warnings_of(const Kernel *kernel, char *const *flags) {
    const Op *op = kernel->op;
    json_t *warnings = json_copy(kernel->warnings);
    if (json_text(op->stanza, "replaces"))
        json_array_append_new(
            warnings,
            json_sprintf("this is your own [%s], which takes the place of the built-in %s",
                         op->name, json_text(op->stanza, "replaces")));
    while (*flags && !flag_is_fast_math(*flags))
        flags++;
    if (*flags && variant_is(kernel->variant, "precise"))
        json_array_append_new(warnings, json_sprintf("your flags have %s, so precise has it too; "
                                                     "--without-fast-math leaves it out",
                                                     *flags));
    return warnings;
}

static json_t *describe(const Kernel *kernel, const Kernel *swept, const char *arch) {
    static const char *const typical_sources[] = {"stated", "selected", "assumed"};
    const Op *op = kernel->op;
    g_auto(GStrv) flags = op_flags_as_typed(op, kernel->variant);
    const char *key = op_source_key(op, kernel->variant);
    bool foreign = g_str_equal(key, "source");
    /* Only the kernel that was swept has seen what the inputs do. */
    const Kernel *shown = kernel->doubt ? kernel : swept;
    json_t *parameters = json_object();
    for (size_t i = 0; i < op->parameter_count; i++)
        json_object_set_new(parameters, op->parameters[i].name,
                            json_string(format_hex(op->parameters[i].value).text));
    // clang-format off
    return json_pack("{ss ss ss ss ss? ss? ss si ss ss ss* ss* sO* so ss? ss? sb so s[ss] ss sb so}",
        "op", op->name, "dtype", op->format->name, "variant", kernel->variant->name,
        "evidence", shown->evidence, "estimated_because", shown->doubt,
        "same_as", kernel == swept ? NULL : swept->variant->name,
        "code", kernel->identity, "arguments", op->arity, "math", op_text(op, "math"),
        "source", json_text(op->stanza, key),
        "kernel", foreign ? op_text(op, "kernel") : NULL, "args", foreign ? op_text(op, "args") : NULL,
        "include", settings_get(op->stanza, "include"), "flags", json_from_strings(flags),
        "compiler", kernel->compiler, "arch", kernel->variant->on_host || !kernel->compiler ? NULL : arch,
        "native", op_is_native(op, kernel->variant), "params", parameters,
        "typical", format_spell(op->format, op->typical_low).text, format_spell(op->format, op->typical_high).text,
        "typical_source", typical_sources[op->typical_source], "own", !json_flag(op->stanza, "built_in"),
        "warnings", warnings_of(kernel, flags));
    // clang-format on
}

/* Whether rows from an interrupted run are of the code that has just been loaded. */
static bool is_unchanged(const Measurement *measurement, const json_t *rows) {
    bool same = json_array_size(rows) == measurement->count;
    for (size_t i = 0; same && i < measurement->count; i++)
        same = g_strcmp0(json_text(json_array_get(rows, i), "code"),
                         measurement->kernels[i].identity) == 0;
    return same;
}

static json_t *measure_kernels(Measurement *measurement, GError **error) {
    const Sweep *sweep = &measurement->sweep;
    if (sweep->kernel_count == 0)
        return json_array();
    if (is_unchanged(measurement, json_object_get(measurement->job, "earlier")))
        return json_incref(json_object_get(measurement->job, "earlier"));
    g_autoptr(json_t) measured =
        (format_is_float(sweep->op->format) ? sweep_run : integers_sweep)(sweep, error);
    if (!measured)
        return NULL;
    for (size_t i = 0; i < sweep->kernel_count; i++) {
        const Kernel *kernel = sweep->kernels[i];
        json_t *fields = json_array_get(measured, i);
        json_object_update_new(fields, json_pack("{sn sn}", "timing", "instructions"));
        if (((json_flag(measurement->job, "timing") && plan_owns(sweep->plan, 0)) ||
             !kernel->measures_time) &&
            !kernel_measure(kernel, json_flag(measurement->job, "full_timing"), fields, error))
            return NULL;
        report_progress(measurement, 1);
    }
    for (size_t i = 0; i < measurement->count; i++)
        kernel_review(&measurement->kernels[i]);
    json_t *rows = json_array();
    for (size_t i = measurement->unasked; i < measurement->count; i++) {
        size_t swept = measurement->swept_as[i];
        json_t *row = describe(&measurement->kernels[i], sweep->kernels[swept],
                               json_text(measurement->job, "arch"));
        json_object_update(row, json_array_get(measured, swept));
        if (sweep->plan->is_part)
            json_object_set_new(row, "hard", json_string(op_text(sweep->op, "hard")));
        json_array_append_new(rows, row);
    }
    return rows;
}

Op *job_op(const json_t *job, GError **error) {
    const Format *format = format_find(json_text(job, "dtype"), error);
    return format ? op_new(json_object_get(job, "stanza"), format,
                           json_object_get(job, "selection"), error)
                  : NULL;
}

bool job_install_profile(const json_t *job, GError **error) {
    const char *text = json_text(job, "profile");
    g_autofree Profile *profile = text ? profile_parse(text, error) : NULL;
    if (profile)
        unit_install(profile);
    return !text || profile;
}

json_t *measure_job(const json_t *job, void (*progress)(double share), GError **error) {
    const json_t *selection = json_object_get(job, "selection");
    if (!job_install_profile(job, error))
        return NULL;
    g_autoptr(Op) op = job_op(job, error);
    g_auto(Plan) plan = {0};
    Policy policy;
    if (!op || !plan_init(&plan, op->format, op->arity, selection, error) ||
        !policy_init(&policy, op, json_object_get(job, "policy"), error))
        return NULL;
    plan.shards = MAX((uint64_t)json_number(job, "shards"), 1);
    plan.is_part = json_member(job, "shards") != NULL;
    plan.shard = (uint64_t)json_number(job, "shard");

    g_autoptr(json_t) skipped = json_array();
    g_auto(Critical) critical = {0};
    Measurement measurement = {.job = job,
                               .skipped = skipped,
                               .sweep = {.op = op,
                                         .plan = &plan,
                                         .policy = &policy,
                                         .critical = &critical,
                                         .threads = (int)json_number(job, "threads"),
                                         .progress = progress}};
    g_autoptr(json_t) rows = NULL;
    if (load_kernels(&measurement, error) && declare_parameters(op, &measurement, error)) {
        if (plan_is_sample(&plan))
            landmarks_add(&plan, op);
        critical_init(&critical, op, &plan);
        rows = measure_kernels(&measurement, error);
    }
    bool clean = true;
    for (size_t i = 0; i < measurement.count; i++)
        clean &= kernel_unload(&measurement.kernels[i], error);
    return clean && rows ? json_pack("{sO sO}", "results", rows, "skipped", skipped) : NULL;
}
