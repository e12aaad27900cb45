#include "harness/cli/agenda.h"

#include "harness/catalog/catalog.h"
#include "harness/catalog/flags.h"
#include "harness/catalog/includes.h"
#include "harness/catalog/op.h"
#include "harness/catalog/settings.h"
#include "harness/cli/environment.h"
#include "harness/cli/recall.h"
#include "harness/compile/arch.h"
#include "harness/emulator/profile.h"
#include "reports/results.h"

enum {
    MAX_THREADS = 1024,
    DEFAULT_TIMEOUT = 30,
    DEFAULT_COMPILE_TIMEOUT = 900,
    MAX_TIMEOUT = 86400
};

void agenda_clear(Agenda *agenda) {
    json_decref(agenda->selection);
    json_decref(agenda->environment);
    json_decref(agenda->shard);
    json_decref(agenda->reruns);
    json_decref(agenda->jobs);
    json_decref(agenda->skipped);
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
    if (g_strv_length(parts) != 2 ||
        !selection_whole("shard", parts[1], 1, MAX_SHARDS, &count, NULL) ||
        !selection_whole("shard", parts[0], 1, count, &index, NULL))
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
        g_autoptr(Op) op = op_new(stanza, format, agenda->selection, error);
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

/* The environment's flags are for nvcc, which compiles only what comes from files. */
static bool settle_fast_math(const Selection *selection, const json_t *stanzas, GError **error) {
    g_autofree char *from_environment = flags_take_from_environment(error);
    for (size_t i = 0; from_environment && i < json_array_size(stanzas); i++) {
        json_t *stanza = json_array_get(stanzas, i);
        g_autoptr(json_t) settings =
            json_pack("{ss* sb}", "flags", settings_read_files(stanza) ? from_environment : NULL,
                      "without_fast_math", selection->without_fast_math);
        if (!settings_apply(stanza, settings, NULL, error)) {
            g_prefix_error(error, "NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS: ");
            return false;
        }
    }
    return from_environment != NULL;
}

static json_t *choose_stanzas(const Selection *selection, char *const *names, GError **error) {
    g_autoptr(json_t) keys = own_op_keys(&selection->own, error);
    g_autoptr(json_t) declared = selection_parameters(selection, false, NULL);
    g_autoptr(json_t) own = NULL;
    if (!keys || !own_op_stanza(keys, declared, &own, error))
        return NULL;
    g_autoptr(json_t) catalog = catalog_load(selection->files, own, error);
    g_autoptr(json_t) stanzas = catalog ? catalog_select(catalog, names, own, error) : NULL;
    for (size_t i = 0; i < json_array_size(stanzas); i++)
        if (!own_op_apply(keys, json_array_get(stanzas, i), error) ||
            !includes_protect(json_array_get(stanzas, i), error))
            return NULL;
    return stanzas && settle_fast_math(selection, stanzas, error) ? g_steal_pointer(&stanzas)
                                                                  : NULL;
}

/* That a group has ops without a type goes without saying. */
static json_t *list_skipped(const json_t *stanzas, char *const *names, const json_t *dtypes) {
    json_t *skipped = json_array();
    for (size_t i = 0; i < json_array_size(stanzas); i++) {
        const json_t *stanza = json_array_get(stanzas, i);
        const char *name = json_text(stanza, "name");
        bool named = g_strv_contains((const char *const *)names, name);
        bool has_type = false;
        for (size_t j = 0; j < json_array_size(dtypes); j++)
            has_type |= stanza_has_type(
                stanza, format_find(json_string_value(json_array_get(dtypes, j)), NULL));
        if (!has_type && (named || !json_flag(stanza, "built_in")))
            json_array_append_new(
                skipped, json_pack("{ss sO ss ss}", "op", name, "dtype", json_array_get(dtypes, 0),
                                   "variant", ALL_VARIANTS, "reason",
                                   "it has none of the chosen types; see --dtype"));
    }
    return skipped;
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
    agenda->reruns = json_object();
    for (size_t i = 0; i < json_array_size(stanzas); i++)
        json_object_set_new(agenda->reruns, json_text(json_array_get(stanzas, i), "name"),
                            recall_words(selection, json_array_get(stanzas, i)));
    for (size_t i = 0; i < json_array_size(dtypes); i++)
        if (!add_jobs(agenda, stanzas, json_string_value(json_array_get(dtypes, i)), options,
                      unused, error))
            return false;
    agenda->skipped = list_skipped(stanzas, names, dtypes);
    for (char **name = selection->left_out; name && *name; name++)
        json_array_append_new(
            agenda->skipped,
            json_pack("{ss sO ss ss}", "op", *name, "dtype", json_array_get(dtypes, 0), "variant",
                      ALL_VARIANTS, "reason",
                      "the baseline does not select it; name it, with the others"));
    if (json_array_size(agenda->jobs) == 0)
        return fail(error,
                    "none of the chosen ops has the chosen types; `ulpscope list` shows them");
    return json_object_size(unused) == 0 ||
           fail(error, "none of the chosen ops has a parameter '%s'; `ulpscope list` shows them",
                json_object_iter_key(json_object_iter(unused)));
}

/* Advice says how the flags fare as they are, if they have some fast math. */
static void add_as_built(json_t *job) {
    json_t *names = json_copy(json_object_get(job, "variants"));
    g_autofree char *list = json_join(names, ",");
    if (settings_get(json_object_get(job, "stanza"), "fast_math") && !strstr(list, "as-built"))
        json_array_append_new(names, json_string("as-built"));
    json_object_set_new(job, "variants", names);
}

/* A stanza's own architecture serves unless --arch is given. The environment lists those in use. */
static bool settle_archs(const Selection *selection, Agenda *agenda, GError **error) {
    g_autoptr(json_t) used = json_array();
    g_autoptr(json_t) seen = json_object();
    for (size_t i = 0; i < json_array_size(agenda->jobs); i++) {
        json_t *job = json_array_get(agenda->jobs, i);
        const json_t *stanza = json_object_get(job, "stanza");
        if (json_text(stanza, "arch") && !selection->arch) {
            if (!environment_check_arch(json_text(stanza, "arch"),
                                        json_member(agenda->environment, "gpu"), error)) {
                stanza_prefix_error(stanza, error);
                return false;
            }
            json_object_set_new(job, "arch",
                                json_string(arch_parse(json_text(stanza, "arch")).name));
        }
        if (!json_object_get(seen, json_text(job, "arch")))
            json_array_append(used, json_object_get(job, "arch"));
        json_object_set_new(seen, json_text(job, "arch"), json_true());
    }
    g_autofree char *list = json_join(used, ", ");
    json_object_set_new(agenda->environment, "arch", json_string(list));
    return true;
}

static bool read_compile_timeout(Agenda *agenda, GError **error) {
    const char *text = g_getenv("ULPSCOPE_COMPILE_TIMEOUT");
    guint64 seconds = DEFAULT_COMPILE_TIMEOUT;
    if (text && *text && !g_ascii_string_to_unsigned(text, 10, 1, UINT_MAX, &seconds, NULL))
        return fail(error,
                    "ULPSCOPE_COMPILE_TIMEOUT is a whole number of seconds from 1 up, not '%s'",
                    text);
    agenda->compile_timeout = (unsigned)seconds;
    return true;
}

bool agenda_init(const Selection *selection, char *const *names, Agenda *agenda, GError **error) {
    Needs needs = {.backend = selection->backend ? selection->backend : "auto",
                   .arch = selection->arch};
    if (!g_strv_contains((const char *const[]){"auto", "gpu", "emulator", NULL}, needs.backend))
        return fail(error, "unknown backend '%s'; choose auto, gpu or emulator", needs.backend);
    json_int_t device = 0;
    json_int_t threads = MIN(environment_threads(), MAX_THREADS);
    json_int_t timeout = DEFAULT_TIMEOUT;
    g_autoptr(json_t) chosen = read_variants(selection, &needs, error);
    if (!chosen || !selection_whole("device", selection->device, 0, INT32_MAX, &device, error) ||
        !selection_whole("threads", selection->threads, 1, MAX_THREADS, &threads, error) ||
        !selection_whole("timeout", selection->timeout, 1, MAX_TIMEOUT, &timeout, error) ||
        !read_compile_timeout(agenda, error) ||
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
        json_pack("{si ss* sO sb sI sO sI sb sb}", "method", METHOD, "profile",
                  selection->profile ? coefficients : NULL, "variants", chosen, "gpu",
                  json_member(agenda->environment, "gpu") != NULL, "device", device, "arch",
                  json_object_get(agenda->environment, "arch"), "threads", threads, "timing",
                  !selection->no_timing, "full_timing", selection->full_timing);
    for (size_t i = 0; i < json_array_size(agenda->jobs); i++) {
        json_t *job = json_array_get(agenda->jobs, i);
        json_object_update(job, common);
        if (selection->purpose == PURPOSE_ADVICE)
            add_as_built(job);
    }
    return !needs.needs_cuda || settle_archs(selection, agenda, error);
}
