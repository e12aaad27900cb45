/* Gets jobs' machine code ready for the emulator in bulk, since nvdisasm is slow to start. Nothing
 * here fails: whatever is wrong with a candidate shows when it is loaded. */
#pragma once

#include "harness/compile/cuda.h"
#include "harness/run/job.h"

/* For the loading of one job in this process: of all its candidates, or of `only` and those that
 * the policy needs beside it. */
Preparation *prepare_job(const Job *job, const Candidate *only);

/* Fills the cache for other processes. This leaves out code that they would have to compile again,
 * as that of the user's files. */
void prepare_jobs_ahead(const Job *jobs, size_t count);
