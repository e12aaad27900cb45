/* A job: some variants of one op in one type, with all that it takes to measure them. It is built
 * once, while the command line is checked, and a worker inherits it. */
#pragma once

#include "harness/backends/kernel.h"
#include "harness/catalog/op.h"
#include "harness/inputs/plan.h"
#include "harness/judge/policy.h"

typedef LIST_OF(Variant) VariantList;

static inline void variant_list_clear(VariantList *variants) {
    g_free(variants->at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VariantList, variant_list_clear)

/* What the jobs of a run have in common. */
typedef struct {
    const Selection *selection;
    int method;
    Purpose purpose;
    Budget budget; /* from the options */
    int threads;
    bool full_timing;
} JobSettings;

typedef struct {
    const Stanza *stanza; /* that it was made from */
    Problem *problem;
    Candidates candidates;
    Plan plan;
    Policy *policy; /* counts its references */
    Target target;  /* owns neither its arch nor its profile */
    int threads;
    bool full_timing;
} Job;

/* Fills in all but the target. After a failure, `job` must still be cleared. */
bool job_init(Job *job, const Stanza *stanza, const Format *format, const VariantList *variants,
              const JobSettings *settings, GError **error);
void job_clear(Job *job);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

/* A policy is most of a job's size, and is often the same from one job to the next. If it is, they
 * keep just one. */
void job_share_policy(Job *job, const Job *other);

/* The candidate with this name, or NULL. */
const Candidate *job_candidate(const Job *job, const char *name);

/* The key of a candidate's row. It points into both, and is not to be cleared. */
static inline RowKey job_row_key(const Job *job, const Candidate *candidate) {
    return (RowKey){job->problem->name, problem_input_format(job->problem), candidate->name};
}
