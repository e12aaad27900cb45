#include "harness/run/runner.h"

#include "base/strings.h"
#include "harness/compile/group.h"
#include "harness/run/gpu_keeper.h"
#include "harness/run/measure.h"
#include "harness/run/prepare.h"
#include "harness/run/progress.h"

static bool measure_in_worker(void *assignment, Reply *reply, GError **error) {
    return measure_job(assignment, reply, error);
}

static void move_reply(Results *results, Reply *reply) {
    FOR_EACH (row, reply->rows)
        LIST_ADD(results->rows, *row);
    FOR_EACH (omission, reply->skipped)
        LIST_ADD(results->skipped, *omission);
    reply->rows.count = 0;
    reply->skipped.count = 0;
}

/* If a job fails, each variant is run again alone, which names the culprits and keeps the others.
 * It is then compiled alone too, so that a message has the code that `inspect` shows. */
static void carry_out(Assignment assignment, const Watch *watch, Results *results) {
    const Job *job = assignment.job;
    g_auto(Reply) reply = {0};
    g_autoptr(GError) error = NULL;
    if (supervise(measure_in_worker, &assignment, watch, &reply, &error)) {
        move_reply(results, &reply);
        return;
    }
    bool was_grouped = false;
    FOR_EACH (candidate, job->candidates)
        was_grouped |= cuda_ungroup(candidate);
    if (assignment.only || (job->candidates.count == 1 && !was_grouped)) {
        RowKey key = job_row_key(job, assignment.only ? assignment.only : job->candidates.at);
        omissions_add(&results->failures, &key, error->message);
    } else {
        FOR_EACH (candidate, job->candidates) {
            assignment.only = candidate;
            carry_out(assignment, watch, results);
        }
    }
}

static void run_job(Job *job, const Watch *watch, Journal *journal, Results *results) {
    const Rows *earlier = journal ? journal_find(journal, job) : NULL;
    size_t rows_before = results->rows.count;
    size_t failures_before = results->failures.count;
    carry_out((Assignment){job, .earlier = earlier, .progress = worker_report_progress}, watch,
              results);
    if (!journal || results->failures.count > failures_before)
        return;
    Rows added = {.count = results->rows.count - rows_before};
    if (added.count > 0)
        added.at = &results->rows.at[rows_before];
    if (!earlier || !model_equal(&rows_type, &added, earlier))
        journal_add(journal, job, &added);
}

/* Their compiling takes some seconds, beside which one start of nvdisasm is little. */
enum { JOBS_AHEAD = 64 };

static bool prepare_in_worker(void *context, [[maybe_unused]] Reply *reply,
                              [[maybe_unused]] GError **error) {
    const Jobs *jobs = context;
    prepare_jobs_ahead(jobs->at, jobs->count);
    return true;
}

/* This only saves time, so it waits little for a compiler. After any failure, each job's own worker
 * does what is left, and reports what is wrong. */
static void prepare_ahead(const Run *run, size_t first) {
    Jobs jobs = {run->jobs.at + first, MIN(run->jobs.count - first, JOBS_AHEAD)};
    if (jobs.count < 2 || run->environment.gpu || !run->environment.backend)
        return;
    unsigned patience = MIN(run->timeouts.running, run->timeouts.compiling);
    g_auto(Reply) reply = {};
    supervise(prepare_in_worker, &jobs, &(Watch){.timeouts = {patience, patience}}, &reply, NULL);
}

/* A compiled file may be for another architecture than was asked for. */
static void list_archs(Results *results) {
    g_auto(GStrv) used = NULL;
    FOR_EACH (row, results->rows)
        if (row->arch && !strings_contain(used, row->arch))
            strings_take(&used, g_strdup(row->arch));
    if (!used)
        return;
    g_free(results->environment.arch);
    results->environment.arch = strings_join(used, ", ");
}

Results runner_run(const Run *run, Journal *journal) {
    Results results = {.method = METHOD,
                       .environment = environment_copy(&run->environment),
                       .selection = selection_copy(&run->selection),
                       .reruns = reruns_copy(&run->reruns),
                       .shard = g_memdup2(run->shard, sizeof(Shard))};
    FOR_EACH (omission, run->skipped)
        omissions_add(&results.skipped, &omission->key, omission->reason);
    GPid keeper = run->environment.gpu && run->jobs.count > 1 ? gpu_keeper_start() : 0;
    Progress progress = progress_new(run->jobs.count);
    const Watch watch = {run->timeouts, progress_show, &progress};
    FOR_EACH (job, run->jobs) {
        progress.name = job->problem->name;
        progress_show(&progress, 0);
        if (progress.done % JOBS_AHEAD == 0)
            prepare_ahead(run, progress.done);
        run_job(job, &watch, journal, &results);
        progress.done++;
    }
    progress_erase(&progress);
    gpu_keeper_stop(keeper);
    list_archs(&results);
    return results;
}

/* So that a file's code is found in the cache, and not compiled again for one kernel. */
static void copy_grouping(Candidate *candidate, const Candidate *original) {
    candidate->kernel.compiled_with = g_strdupv(original->kernel.compiled_with);
    for (size_t i = 0; i < MIN(candidate->steps.count, original->steps.count); i++)
        copy_grouping(&candidate->steps.at[i].candidate, &original->steps.at[i].candidate);
}

/* Builds a job like the original, with one variant and whatever its policy needs beside that. */
static bool derive_job(Job *job, const Job *original, const char *name,
                       const JobSettings *settings) {
    const Variant *variant = variant_find(name, NULL);
    /* A run of host variants alone has no architecture to compile for. */
    if (!variant || (!variant->on_host && !original->target.arch))
        return false;
    g_auto(VariantList) variants = {0};
    if (policy_needs_precise(original->policy) && !variant_is(variant, "precise"))
        LIST_ADD(variants, *variant_find("precise", NULL));
    LIST_ADD(variants, *variant);
    if (!job_init(job, original->stanza, problem_input_format(original->problem), &variants,
                  settings, NULL))
        return false;
    job->target = original->target;
    FOR_EACH (candidate, job->candidates) {
        const Candidate *namesake = job_candidate(original, candidate->name);
        if (namesake)
            copy_grouping(candidate, namesake);
    }
    return true;
}

bool runner_remeasure(const Run *run, const RowKey *key, const Selection *selection, int method,
                      bool timed, Row *row) {
    const Job *original = run_find_job(run, key);
    JobSettings settings = run->settings;
    settings.selection = selection;
    settings.method = method;
    g_auto(Job) job = {0};
    if (!original || !derive_job(&job, original, key->variant, &settings))
        return false;
    job.target.untimed = !timed;

    Progress progress = progress_new(1);
    progress.name = job.problem->name;
    progress_show(&progress, 0);
    Assignment assignment = {&job, job_candidate(&job, key->variant),
                             .progress = worker_report_progress};
    g_auto(Reply) reply = {0};
    bool measured = supervise(measure_in_worker, &assignment,
                              &(Watch){run->timeouts, progress_show, &progress}, &reply, NULL);
    progress_erase(&progress);
    if (!measured || reply.rows.count == 0)
        return false;
    *row = row_copy(&reply.rows.at[0]);
    return true;
}
