#include "harness/run/job.h"

bool job_init(Job *job, const Stanza *stanza, const Format *format, const VariantList *variants,
              const JobSettings *settings, GError **error) {
    *job = (Job){.stanza = stanza,
                 .policy = g_rc_box_new0(Policy),
                 .threads = settings->threads,
                 .full_timing = settings->full_timing};
    job->problem =
        problem_from_stanza(stanza, format, settings->selection, settings->method, error);
    const Problem *problem = job->problem;
    if (!problem)
        return false;
    FOR_EACH (variant, *variants)
        if (!candidate_from_stanza(LIST_NEW(job->candidates), stanza, problem, variant, error))
            return false;
    if (!policy_init(job->policy, problem, settings->purpose, &settings->budget, error))
        return false;
    if (plan_init(&job->plan, problem_input_format(problem), problem->arity, settings->selection,
                  error))
        return true;
    g_prefix_error(error, "%s: ", problem->name);
    return false;
}

void job_clear(Job *job) {
    g_clear_pointer(&job->policy, g_rc_box_release);
    plan_clear(&job->plan);
    candidates_clear(&job->candidates);
    g_clear_pointer(&job->problem, problem_free);
}

void job_share_policy(Job *job, const Job *other) {
    /* Padding can only keep equal policies apart, which does no harm. */
    if (memcmp((const char *)job->policy, (const char *)other->policy, sizeof(Policy)) != 0)
        return;
    g_rc_box_release(job->policy);
    job->policy = g_rc_box_acquire(other->policy);
}

const Candidate *job_candidate(const Job *job, const char *name) {
    FOR_EACH (candidate, job->candidates)
        if (candidate_is(candidate, name))
            return candidate;
    return NULL;
}
