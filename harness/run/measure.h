/* Measures a job, in this process. */
#pragma once

#include "harness/run/job.h"
#include "model/message.h"

typedef struct {
    /* Measuring adds to its plan and may change its parameters, so a job serves a process once. */
    Job *job;
    const Candidate *only; /* one of the job's, or null for all */
    const Rows *earlier;   /* from an interrupted run, kept if the code is the same; or null */
    void (*progress)(double share); /* as in Sweep; may be null */
} Assignment;

/* Fills in an empty reply's rows, and the variants that are skipped. After a failure, it must still
 * be cleared. */
bool measure_job(const Assignment *assignment, Reply *reply, GError **error);
