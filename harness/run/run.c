#include "harness/run/run.h"

#include "base/strings.h"
#include "harness/compile/arch.h"
#include "harness/run/environment.h"
#include "harness/run/option_values.h"
#include "harness/run/reruns.h"
#include "harness/run/stanzas.h"

enum {
    MAX_THREADS = 1024,
    MAX_SHARDS = 100000,
    DEFAULT_TIMEOUT = 30,
    DEFAULT_COMPILE_TIMEOUT = 900,
    MAX_TIMEOUT = 86400
};

void run_clear(Run *run) {
    jobs_clear(&run->jobs);
    budget_clear(&run->settings.budget);
    selection_clear(&run->selection);
    environment_clear(&run->environment);
    g_free(run->shard);
    reruns_clear(&run->reruns);
    FOR_EACH (omission, run->skipped)
        model_clear(&skipped_type, omission);
    g_free(run->skipped.at);
    stanzas_clear(&run->stanzas);
    g_free(run->profile);
    *run = (Run){0};
}

const Job *run_find_job(const Run *run, const RowKey *key) {
    FOR_EACH (job, run->jobs)
        if (problem_input_format(job->problem) == key->format &&
            g_str_equal(job->problem->name, key->op))
            return job;
    return NULL;
}

/* To name a device is to ask for a GPU. */
static bool read_needs(Needs *needs, VariantList *variants, const Options *options, Purpose purpose,
                       GError **error) {
    const char *backend = options->backend ? options->backend : "auto";
    if (!g_strv_contains((const char *const[]){"auto", "gpu", "emulator", NULL}, backend))
        return fail(error, "unknown backend '%s'; choose auto, gpu or emulator", backend);
    if (options->device && g_str_equal(backend, "auto"))
        backend = "gpu";
    int64_t device = 0;
    if (!jobs_choose_variants(options, purpose, variants, error) ||
        !option_integer("device", options->device, 0, INT32_MAX, &device, error))
        return false;
    *needs = (Needs){.backend = backend, .arch = options->arch, .device = (int)device};
    FOR_EACH (variant, *variants) {
        needs->needs_host |= variant->on_host;
        needs->needs_cuda |= !variant->on_host;
    }
    return true;
}

static bool read_timeouts(Timeouts *timeouts, const Options *options, GError **error) {
    int64_t running = DEFAULT_TIMEOUT;
    if (!option_integer("timeout", options->timeout, 1, MAX_TIMEOUT, &running, error))
        return false;
    const char *text = g_getenv("ULPSCOPE_COMPILE_TIMEOUT");
    guint64 compiling = DEFAULT_COMPILE_TIMEOUT;
    if (text && *text && !g_ascii_string_to_unsigned(text, 10, 1, UINT_MAX, &compiling, NULL))
        return fail(error,
                    "ULPSCOPE_COMPILE_TIMEOUT is a whole number of seconds from 1 up, not '%s'",
                    text);
    *timeouts = (Timeouts){(unsigned)running, (unsigned)compiling};
    return true;
}

static Budget budget_of(const Options *options) {
    return (Budget){.max_ulp = g_strdup(options->max_ulp),
                    .rtol = g_strdup(options->rtol),
                    .atol = g_strdup(options->atol),
                    .tolerance = g_strdup(options->tolerance),
                    .allow = options->allowances ? g_strjoinv(",", options->allowances) : NULL,
                    .waive = options->waivers ? g_strjoinv(";", options->waivers) : NULL};
}

static bool read_settings(Run *run, const Options *options, Purpose purpose, GError **error) {
    int64_t threads = MIN(environment_threads(), MAX_THREADS);
    if (!option_integer("threads", options->threads, 1, MAX_THREADS, &threads, error) ||
        !read_timeouts(&run->timeouts, options, error) ||
        !options_selection(options, &run->selection, error))
        return false;
    run->settings = (JobSettings){.selection = &run->selection,
                                  .method = METHOD,
                                  .purpose = purpose,
                                  .budget = budget_of(options),
                                  .threads = (int)threads,
                                  .full_timing = options->full_timing};
    return true;
}

static bool read_shard(Run *run, const char *text, GError **error) {
    g_auto(GStrv) numbers = g_strsplit(text, "/", 0);
    int64_t index = 0;
    int64_t count = 1;
    if (g_strv_length(numbers) != 2 ||
        !option_integer("shard", numbers[1], 1, MAX_SHARDS, &count, NULL) ||
        !option_integer("shard", numbers[0], 1, count, &index, NULL))
        return fail(error, "--shard takes I/N, with I from 1 to N and N up to %d, not '%s'",
                    MAX_SHARDS, text);
    run->shard = g_new(Shard, 1);
    *run->shard = (Shard){(int)index, (int)count};
    jobs_take_shard(&run->jobs, *run->shard);
    return true;
}

static bool read_profile(Run *run, const char *name, GError **error) {
    run->profile = profile_find(name, error);
    if (!run->profile)
        return false;
    if (g_strcmp0(run->environment.backend, "emulator") == 0) {
        g_autofree char *text = profile_format(run->profile);
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
        run->environment.profile = g_strdup_printf("%s, %.8s", run->profile->source, hash);
    }
    return true;
}

/* A stanza's own architecture serves unless --arch is given. The environment lists those in use. */
static bool settle_archs(Run *run, const Options *options, GError **error) {
    g_auto(GStrv) used = NULL;
    FOR_EACH (job, run->jobs) {
        const char *own = options->arch ? NULL : stanza_text(job->stanza, KEY_ARCH);
        if (own && !environment_check_arch(own, run->environment.gpu, error)) {
            stanza_prefix_error(job->stanza, error);
            return false;
        }
        Arch arch = arch_parse(own ? own : run->environment.arch);
        job->target.arch = g_intern_string(arch.name);
        if (!strings_contain(used, arch.name))
            strings_take(&used, g_strdup(arch.name));
    }
    g_free(run->environment.arch);
    run->environment.arch = strings_join(used, ", ");
    return true;
}

static bool set_targets(Run *run, const Options *options, const Needs *needs, GError **error) {
    if (!environment_prepare(needs, &run->environment, error) ||
        !read_profile(run, options->profile, error))
        return false;
    FOR_EACH (job, run->jobs)
        job->target = (Target){.gpu = run->environment.gpu != NULL,
                               .device = needs->device,
                               .untimed = options->no_timing,
                               .profile = run->profile};
    return !needs->needs_cuda || settle_archs(run, options, error);
}

bool run_init(Run *run, const Options *options, Purpose purpose, GError **error) {
    Needs needs;
    g_auto(VariantList) variants = {0};
    if (!read_needs(&needs, &variants, options, purpose, error) ||
        !read_settings(run, options, purpose, error) ||
        !stanzas_choose(options, &run->stanzas, error) ||
        !jobs_list(&run->jobs, options, &run->stanzas, &variants, &run->settings, error))
        return false;
    jobs_list_skipped(&run->skipped, options, &run->stanzas);
    FOR_EACH (stanza, run->stanzas)
        LIST_ADD(run->reruns, {g_strdup((*stanza)->name), rerun_words(options, *stanza)});
    if (options->shard && !read_shard(run, options->shard, error))
        return false;
    return set_targets(run, options, &needs, error);
}
