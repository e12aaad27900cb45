#include "harness/run/jobs.h"

#include "base/strings.h"
#include "harness/compile/group.h"
#include "harness/gate/advice.h"

void jobs_clear(Jobs *jobs) {
    FOR_EACH (job, *jobs)
        job_clear(job);
    g_free(jobs->at);
    *jobs = (Jobs){0};
}

static void add_variant(VariantList *variants, const Variant *variant) {
    FOR_EACH (taken, *variants)
        if (variant_is(taken, variant->name))
            return;
    LIST_ADD(*variants, *variant);
}

static char *variant_names(const Options *options, Purpose purpose) {
    if (purpose == PURPOSE_ADVICE)
        return g_strjoin(",", advice_variants, options->variants, NULL);
    return g_strdup(options->variants ? options->variants : "precise,intrinsic,fast-math,cpu");
}

bool jobs_choose_variants(const Options *options, Purpose purpose, VariantList *variants,
                          GError **error) {
    g_autofree char *list = variant_names(options, purpose);
    g_auto(GStrv) names = option_list_words(list);
    for (char **name = names; *name; name++) {
        const Variant *variant = variant_find(*name, error);
        if (!variant)
            return false;
        add_variant(variants, variant);
        if (variant_tail(variant))
            add_variant(variants, variant_tail(variant));
    }
    return true;
}

static GStrv dtype_names(const Options *options) {
    return option_list_words(options->dtypes ? options->dtypes : "f32");
}

static bool add_job(Jobs *jobs, const Stanza *stanza, const Format *format,
                    const VariantList *chosen, const JobSettings *settings, GError **error) {
    g_auto(VariantList) variants = {0};
    FOR_EACH (variant, *chosen)
        LIST_ADD(variants, *variant);
    /* Advice says how the flags fare as they are, if they have some fast math. */
    if (settings->purpose == PURPOSE_ADVICE && stanza->build.has_fast_math)
        add_variant(&variants, variant_find("as-built", NULL));
    Job *job = LIST_NEW(*jobs);
    if (!job_init(job, stanza, format, &variants, settings, error))
        return false;
    if (jobs->count > 1)
        job_share_policy(job, job - 1);
    return true;
}

static bool some_job_has(const Jobs *jobs, const char *parameter) {
    FOR_EACH (job, *jobs)
        for (size_t i = 0; i < job->problem->parameter_count; i++)
            if (g_str_equal(job->problem->parameters[i].name, parameter))
                return true;
    return false;
}

static void group_kernels(Jobs *jobs) {
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    g_autoptr(GPtrArray) problems = g_ptr_array_new();
    FOR_EACH (job, *jobs) {
        FOR_EACH (candidate, job->candidates) {
            g_ptr_array_add(candidates, candidate);
            g_ptr_array_add(problems, job->problem);
        }
    }
    cuda_group_kernels((Candidate *const *)candidates->pdata,
                       (const Problem *const *)problems->pdata, candidates->len);
}

bool jobs_list(Jobs *jobs, const Options *options, const Stanzas *stanzas,
               const VariantList *variants, const JobSettings *settings, GError **error) {
    g_auto(GStrv) dtypes = dtype_names(options);
    for (char **dtype = dtypes; *dtype; dtype++) {
        const Format *format = format_find(*dtype, error);
        if (!format)
            return false;
        FOR_EACH (stanza, *stanzas)
            if (stanza_has_type(*stanza, format) &&
                !add_job(jobs, *stanza, format, variants, settings, error))
                return false;
    }
    if (jobs->count == 0)
        return fail(error,
                    "none of the chosen ops has the chosen types; `ulpscope list` shows them");
    FOR_EACH (parameter, settings->selection->params)
        if (!some_job_has(jobs, parameter->name))
            return fail(error,
                        "none of the chosen ops has a parameter '%s'; `ulpscope list` shows them",
                        parameter->name);
    group_kernels(jobs);
    return true;
}

static bool has_some_type(const Stanza *stanza, char *const *dtypes) {
    for (; *dtypes; dtypes++)
        if (stanza_has_type(stanza, format_find(*dtypes, NULL)))
            return true;
    return false;
}

/* That a group has ops without a type goes without saying. */
void jobs_list_skipped(Omissions *skipped, const Options *options, const Stanzas *stanzas) {
    g_auto(GStrv) dtypes = dtype_names(options);
    const Format *format = format_find(dtypes[0], NULL);
    FOR_EACH (each, *stanzas) {
        const Stanza *stanza = *each;
        if (!has_some_type(stanza, dtypes) &&
            (!stanza->built_in || strings_contain(options->names, stanza->name)))
            omissions_add(skipped, &(RowKey){stanza->name, format, ALL_VARIANTS},
                          "it has none of the chosen types; see --dtype");
    }
    for (char **name = options->left_out; name && *name; name++)
        omissions_add(skipped, &(RowKey){*name, format, ALL_VARIANTS},
                      "the baseline does not select it; name it, with the others");
}

/* The jobs' first sections go to the shards in turn, so that small jobs spread too. */
void jobs_take_shard(Jobs *jobs, Shard shard) {
    uint64_t count = (uint64_t)shard.count;
    for (size_t i = 0; i < jobs->count; i++) {
        Plan *plan = &jobs->at[i].plan;
        plan->is_shard = true;
        plan->shards = count;
        plan->shard = ((uint64_t)shard.index - 1 + count - i % count) % count;
    }
}
