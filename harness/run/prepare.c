#include "harness/run/prepare.h"

#include "harness/compile/compilers.h"

/* A user's kernel is tried on the emulator before it runs on a GPU. */
static bool is_emulated(const Candidate *candidate, const Target *target) {
    return !candidate->on_host && (!target->gpu || candidate->kind == SOURCE_FILE);
}

static void add(Preparation *preparation, const Problem *problem, const Candidate *candidate,
                const Target *target, bool ahead) {
    if (candidate->lack)
        return;
    FOR_EACH (step, candidate->steps)
        add(preparation, step->problem, &step->candidate, target, ahead);
    if (candidate->kind != SOURCE_CHAIN && is_emulated(candidate, target) &&
        (!ahead || compilers_remember(problem, candidate)))
        preparation_add(preparation, problem, candidate, target->arch);
}

Preparation *prepare_job(const Job *job, const Candidate *only) {
    Preparation *preparation = preparation_new();
    FOR_EACH (candidate, job->candidates) {
        if (!only || candidate == only ||
            (policy_needs_precise(job->policy) && candidate_is(candidate, "precise")))
            add(preparation, job->problem, candidate, &job->target, false);
    }
    preparation_finish(preparation, job->threads);
    return preparation;
}

void prepare_jobs_ahead(const Job *jobs, size_t count) {
    g_autoptr(Preparation) preparation = preparation_new();
    for (const Job *job = jobs; job < jobs + count; job++) {
        FOR_EACH (candidate, job->candidates)
            add(preparation, job->problem, candidate, &job->target, true);
    }
    preparation_finish(preparation, 1);
}
