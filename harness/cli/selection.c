#include "harness/cli/selection.h"

#include "harness/catalog/catalog.h"
#include "harness/catalog/op.h"
#include "harness/cli/commands.h"
#include "harness/cli/environment.h"
#include "harness/emulator/profile.h"

#include <math.h>

enum { MAX_THREADS = 1024, DEFAULT_TIMEOUT = 30, MAX_TIMEOUT = 86400 };

GStrv selection_parse(Selection *selection, char **arguments, const GOptionEntry *own,
                      const char *summary, const char *examples, GError **error) {
    const GOptionArg text = G_OPTION_ARG_STRING;
    const GOptionArg texts = G_OPTION_ARG_STRING_ARRAY;
    // clang-format off
    const GOptionEntry options[] = {
        {"variant", 0, 0, text, &selection->variants, "precise, intrinsic, fast-math, cpu (the default four), cpu-simd, cpu-fast-math", "LIST"},
        {"dtype", 0, 0, text, &selection->dtypes, "f32 (the default), f64, f16, bf16, i8..u64, bool", "LIST"},
        {"exhaustive", 0, 0, G_OPTION_ARG_NONE, &selection->exhaustive, "Try every input", NULL},
        {"samples", 0, 0, text, &selection->samples, "Try at least N inputs; default 2^24, or 2^20 for 64 bits", "N"},
        {"seed", 0, 0, text, &selection->seed, "The seed of the sample; default 0", "S"},
        {"at", 0, 0, texts, &selection->points, "Try just this input; repeatable", "X[,Y]"},
        {"range", 0, 0, text, &selection->range, "Only inputs from LO to HI, both included", "LO:HI"},
        {"param", 0, 0, texts, &selection->parameters, "Set a parameter; repeatable", "NAME=VALUE"},
        {"ops", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &selection->files, "Add the ops of this file; repeatable", "FILE"},
        {"backend", 0, 0, text, &selection->backend, "auto (the default), gpu or emulator", "NAME"},
        {"device", 0, 0, text, &selection->device, "Which GPU; default 0", "N"},
        {"arch", 0, 0, text, &selection->arch, "Compile for this; default the GPU's, or sm_90", "sm_NN"},
        {"profile", 0, 0, G_OPTION_ARG_FILENAME, &selection->profile, "The emulator's unit: from calibrate, or nominal; default an H100's", "FILE"},
        {"threads", 0, 0, text, &selection->threads, "Default: one for each processor", "N"},
        {"timeout", 0, 0, text, &selection->timeout, "Give up on a stalled variant; default 30", "SECONDS"},
        {"no-timing", 0, 0, G_OPTION_ARG_NONE, &selection->no_timing, "Measure accuracy only", NULL},
        {"full-timing", 0, 0, G_OPTION_ARG_NONE, &selection->full_timing, "Also time by size and by layout", NULL},
    };
    const GOptionEntry tolerances[] = {
        {"max-ulp", 0, 0, text, &selection->max_ulp, "Tolerance: this error, and no fault", "N"},
        {"rtol", 0, 0, text, &selection->rtol, "Tolerance: |got - want| <= atol + rtol |want|", "R"},
        {"atol", 0, 0, text, &selection->atol, "See --rtol; each is 0 unless given", "A"},
        {"tolerance", 0, 0, text, &selection->tolerance, "Tolerance: nvidia, torch or opencl", "PRESET"},
        {"allow", 0, 0, texts, &selection->allowances, "Exempt a kind of fault, or all `subnormals`; repeatable", "KIND"},
        {"waive", 0, 0, texts, &selection->waivers, "Exempt '[OP] [VARIANT] [KIND] LO:HI'; repeatable", "WAIVER"},
    };
    // clang-format on
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    g_array_append_vals(entries, tolerances,
                        selection->purpose == PURPOSE_RUN ? 0 : G_N_ELEMENTS(tolerances));
    g_array_append_vals(entries, options, G_N_ELEMENTS(options));
    own_op_add_options(&selection->own, entries);
    return command_parse(arguments, "[OP|GROUP...]", summary, examples,
                         (const GOptionEntry *)entries->data, error);
}

void selection_clear(Selection *selection) {
    char *texts[] = {
        selection->dtypes,  selection->variants, selection->backend, selection->arch,
        selection->device,  selection->threads,  selection->timeout, selection->samples,
        selection->seed,    selection->range,    selection->shard,   selection->profile,
        selection->max_ulp, selection->rtol,     selection->atol,    selection->tolerance};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(selection->points);
    g_strfreev(selection->parameters);
    g_strfreev(selection->files);
    g_strfreev(selection->allowances);
    g_strfreev(selection->waivers);
    own_op_clear(&selection->own);
}

void agenda_clear(Agenda *agenda) {
    json_decref(agenda->selection);
    json_decref(agenda->environment);
    json_decref(agenda->shard);
    json_decref(agenda->jobs);
}

json_t *agenda_job(const Agenda *agenda, const json_t *row) {
    for (size_t i = 0; i < json_array_size(agenda->jobs); i++) {
        json_t *job = json_array_get(agenda->jobs, i);
        if (g_str_equal(json_text(json_object_get(job, "stanza"), "name"), json_text(row, "op")) &&
            g_str_equal(json_text(job, "dtype"), json_text(row, "dtype")))
            return job;
    }
    return NULL;
}

/* Leaves the default in `value` if there is no text. 1e6 and 0x1000 are whole numbers too. */
static bool read_whole(const char *option, const char *text, json_int_t lowest, json_int_t highest,
                       json_int_t *value, GError **error) {
    if (!text)
        return true;
    char *end = NULL;
    long double number = strtold(text, &end);
    if (end == text || *end || !(number >= lowest && number <= highest) || number != floorl(number))
        return fail(error, "--%s takes a whole number from %lld to %lld, not '%s'", option, lowest,
                    highest, text);
    *value = (json_int_t)number;
    return true;
}

/* The keys are names, or else declarations, which may start with `int`. */
static json_t *read_parameters(char *const *settings, bool as_names, GError **error) {
    g_autoptr(json_t) parameters = json_object();
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        if (g_strv_length(parts) != 2) {
            error_set(error, "--param takes NAME=VALUE, not '%s'", *settings);
            return NULL;
        }
        const char *space = strrchr(g_strstrip(parts[0]), ' ');
        json_object_set_new(parameters, space && as_names ? space + 1 : parts[0],
                            json_string(g_strstrip(parts[1])));
    }
    return g_steal_pointer(&parameters);
}

static bool check_choices(const Selection *selection, GError **error) {
    bool sampling = selection->samples || selection->seed;
    if ((selection->exhaustive != 0) + sampling + (selection->points != NULL) > 1)
        return fail(error, "choose one of --exhaustive, --samples (with --seed) and --at");
    if (selection->no_timing && selection->full_timing)
        return fail(error, "choose one of --no-timing and --full-timing");
    return !selection->points || !selection->range ||
           fail(error, "--at names the inputs, so --range cannot go with it");
}

json_t *selection_inputs(const Selection *selection, GError **error) {
    json_int_t samples = 0;
    json_int_t seed = 0;
    json_t *parameters =
        check_choices(selection, error) &&
                read_whole("samples", selection->samples, 1, INT64_MAX, &samples, error) &&
                read_whole("seed", selection->seed, 0, INT64_MAX, &seed, error)
            ? read_parameters(selection->parameters, true, error)
            : NULL;
    if (!parameters)
        return NULL;
    json_t *points = selection->points ? json_from_strings(selection->points) : json_null();
    return json_pack("{sb so sI ss? so so}", "exhaustive", selection->exhaustive, "samples",
                     samples ? json_integer(samples) : json_null(), "seed", seed, "range",
                     selection->range, "at", points, "params", parameters);
}

static json_t *policy_options(const Selection *selection) {
    g_autofree char *allow = selection->allowances ? g_strjoinv(",", selection->allowances) : NULL;
    g_autofree char *waive = selection->waivers ? g_strjoinv(";", selection->waivers) : NULL;
    return json_pack("{si ss* ss* ss* ss* ss* ss*}", "purpose", (int)selection->purpose, "max_ulp",
                     selection->max_ulp, "rtol", selection->rtol, "atol", selection->atol,
                     "tolerance", selection->tolerance, "allow", allow, "waive", waive);
}

/* The jobs' first sections go to the shards in turn, so that small jobs spread too. */
static bool share_out(const char *text, Agenda *agenda, GError **error) {
    enum { MAX_SHARDS = 100000 };
    g_auto(GStrv) parts = g_strsplit(text, "/", 0);
    json_int_t index = 0;
    json_int_t count = 1;
    if (g_strv_length(parts) != 2 || !read_whole("shard", parts[1], 1, MAX_SHARDS, &count, NULL) ||
        !read_whole("shard", parts[0], 1, count, &index, NULL))
        return fail(error, "--shard takes I/N, with I from 1 to N and N up to %d, not '%s'",
                    MAX_SHARDS, text);
    agenda->shard = json_pack("{sI sI}", "index", index, "count", count);
    for (json_int_t i = 0; i < (json_int_t)json_array_size(agenda->jobs); i++)
        json_object_update_new(json_array_get(agenda->jobs, (size_t)i),
                               json_pack("{sI sI}", "shard",
                                         (index - 1 + count - i % count) % count, "shards", count));
    return true;
}

/* The words of a list with commas, each once. An empty list is one empty word, which no table has.
 */
static json_t *split_list(const char *list) {
    json_t *words = json_array();
    g_auto(GStrv) parts = g_strsplit(*list ? list : " ", ",", 0);
    for (size_t i = 0; parts[i]; i++) {
        g_strstrip(parts[i]);
        size_t first = 0;
        while (!g_str_equal(parts[first], parts[i]))
            first++;
        if (first == i)
            json_array_append_new(words, json_string(parts[i]));
    }
    return words;
}

/* The tail of a vector loop comes with its body. */
static json_t *read_variants(const Selection *selection, Needs *needs, GError **error) {
    const char *list = selection->variants ? selection->variants : selection->default_variants;
    g_autofree char *with_first =
        selection->first_variants ? g_strjoin(",", selection->first_variants, list, NULL) : NULL;
    g_autoptr(json_t) names = split_list(with_first ? with_first
                                         : list     ? list
                                                    : "precise,intrinsic,fast-math,cpu");
    g_autoptr(json_t) chosen = json_array();
    bool taken[VARIANT_COUNT] = {false};
    for (size_t i = 0; i < json_array_size(names); i++) {
        const Variant *variant = variant_find(json_string_value(json_array_get(names, i)), error);
        if (!variant)
            return NULL;
        needs->needs_host |= variant->on_host;
        needs->needs_cuda |= !variant->on_host;
        for (const Variant *last = variant + (variant->path == PATH_BODY); variant <= last;
             variant++) {
            if (!taken[variant - variants])
                json_array_append_new(chosen, json_string(variant->name));
            taken[variant - variants] = true;
        }
    }
    return g_steal_pointer(&chosen);
}

static bool check_steps(const Op *op, GError **error) {
    for (size_t i = 0; i < json_array_size(json_object_get(op->stanza, "steps")); i++) {
        g_autoptr(Op) step = op_new_step(op, i, error);
        if (!step)
            return false;
        if (!stanza_has_type(step->stanza, op->format))
            return fail(error, "the step %s of %s is not defined for %s", step->name, op->name,
                        op->format->name);
    }
    return true;
}

/* Adds a job for each stanza that has the type, and removes from `unused` the parameters that they
 * have. */
static bool add_jobs(Agenda *agenda, const json_t *stanzas, const char *dtype, json_t *options,
                     json_t *unused, GError **error) {
    const Format *format = format_find(dtype, error);
    if (!format)
        return false;
    for (size_t i = 0; i < json_array_size(stanzas); i++) {
        json_t *stanza = json_array_get(stanzas, i);
        if (!stanza_has_type(stanza, format))
            continue;
        g_autoptr(Op) op =
            op_new(stanza, format, json_object_get(agenda->selection, "params"), error);
        g_auto(Plan) plan = {0};
        Policy policy;
        if (!op || !check_steps(op, error) || !policy_init(&policy, op, options, error))
            return false;
        if (!plan_init(&plan, op->format, op->arity, agenda->selection, error)) {
            g_prefix_error(error, "%s: ", op->name);
            return false;
        }
        for (size_t j = 0; j < op->parameter_count; j++)
            json_object_del(unused, op->parameters[j].name);
        json_array_append_new(agenda->jobs,
                              json_pack("{sO sO ss sO}", "policy", options, "stanza", stanza,
                                        "dtype", dtype, "selection", agenda->selection));
    }
    return true;
}

static json_t *choose_stanzas(const Selection *selection, char *const *names, GError **error) {
    g_autoptr(json_t) keys = own_op_keys(&selection->own, error);
    g_autoptr(json_t) declared = read_parameters(selection->parameters, false, NULL);
    g_autoptr(json_t) own = NULL;
    if (!keys || !own_op_stanza(keys, declared, &own, error))
        return NULL;
    g_autoptr(json_t) catalog = catalog_load(selection->files, own, error);
    g_autoptr(json_t) stanzas = catalog ? catalog_select(catalog, names, own, error) : NULL;
    for (size_t i = 0; i < json_array_size(stanzas); i++)
        if (!own_op_apply(keys, json_array_get(stanzas, i), error))
            return NULL;
    return g_steal_pointer(&stanzas);
}

static bool list_jobs(const Selection *selection, char *const *names, Agenda *agenda,
                      GError **error) {
    g_autoptr(json_t) stanzas = choose_stanzas(selection, names, error);
    if (!stanzas)
        return false;
    g_autoptr(json_t) dtypes = split_list(selection->dtypes ? selection->dtypes : "f32");
    g_autoptr(json_t) unused = json_copy(json_object_get(agenda->selection, "params"));
    g_autoptr(json_t) options = policy_options(selection);
    agenda->jobs = json_array();
    for (size_t i = 0; i < json_array_size(dtypes); i++)
        if (!add_jobs(agenda, stanzas, json_string_value(json_array_get(dtypes, i)), options,
                      unused, error))
            return false;
    if (json_array_size(agenda->jobs) == 0)
        return fail(error,
                    "none of the chosen ops has the chosen types; `ulpscope list` shows them");
    return json_object_size(unused) == 0 ||
           fail(error, "none of the chosen ops has a parameter '%s'; `ulpscope list` shows them",
                json_object_iter_key(json_object_iter(unused)));
}

bool selection_resolve(const Selection *selection, char *const *names, Agenda *agenda,
                       GError **error) {
    Needs needs = {.backend = selection->backend ? selection->backend : "auto",
                   .arch = selection->arch};
    if (!g_strv_contains((const char *const[]){"auto", "gpu", "emulator", NULL}, needs.backend))
        return fail(error, "unknown backend '%s'; choose auto, gpu or emulator", needs.backend);
    json_int_t device = 0;
    json_int_t threads = MIN(environment_threads(), MAX_THREADS);
    json_int_t timeout = DEFAULT_TIMEOUT;
    g_autoptr(json_t) chosen = read_variants(selection, &needs, error);
    if (!chosen || !read_whole("device", selection->device, 0, INT32_MAX, &device, error) ||
        !read_whole("threads", selection->threads, 1, MAX_THREADS, &threads, error) ||
        !read_whole("timeout", selection->timeout, 1, MAX_TIMEOUT, &timeout, error) ||
        !(agenda->selection = selection_inputs(selection, error)) ||
        !list_jobs(selection, names, agenda, error) ||
        (selection->shard && !share_out(selection->shard, agenda, error)))
        return false;
    /* To name a device is to ask for a GPU. */
    if (selection->device && g_str_equal(needs.backend, "auto"))
        needs.backend = "gpu";
    needs.device = (int)device;
    agenda->timeout = (unsigned)timeout;
    agenda->environment = environment_prepare(&needs, error);
    g_autofree Profile *profile =
        agenda->environment ? profile_find(selection->profile, error) : NULL;
    if (!profile)
        return false;
    g_autofree char *coefficients = profile_format(profile);
    if (g_strcmp0(json_text(agenda->environment, "backend"), "emulator") == 0) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, coefficients, -1);
        json_object_set_new(agenda->environment, "profile",
                            json_sprintf("%s, %.8s", profile->source, hash));
    }

    g_autoptr(json_t) common =
        json_pack("{ss* sO sb sI sO sI sb sb}", "profile", selection->profile ? coefficients : NULL,
                  "variants", chosen, "gpu", json_member(agenda->environment, "gpu") != NULL,
                  "device", device, "arch", json_object_get(agenda->environment, "arch"), "threads",
                  threads, "timing", !selection->no_timing, "full_timing", selection->full_timing);
    for (size_t i = 0; i < json_array_size(agenda->jobs); i++) {
        json_t *job = json_array_get(agenda->jobs, i);
        const json_t *stanza = json_object_get(job, "stanza");
        json_object_update(job, common);
        if (!json_text(stanza, "arch") || selection->arch || !needs.needs_cuda)
            continue;
        json_object_set(job, "arch", json_object_get(stanza, "arch"));
        if (!environment_check_arch(json_text(job, "arch"), json_member(agenda->environment, "gpu"),
                                    error)) {
            stanza_prefix_error(stanza, error);
            return false;
        }
    }
    return true;
}
