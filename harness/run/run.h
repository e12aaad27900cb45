/* A run: the options of a command, checked and turned into jobs. runner.h carries it out. */
#pragma once

#include "harness/run/jobs.h"
#include "harness/run/supervisor.h"
#include "model/options.h"

/* All zeros is a run without jobs. It points into itself, so it must not be moved. */
typedef struct {
    Jobs jobs;
    JobSettings settings;
    Timeouts timeouts;

    /* For the results. */
    Selection selection;
    Environment environment;
    Shard *shard;
    Reruns reruns;
    Omissions skipped; /* ops that the user named or wrote, and that have no job */

    Stanzas stanzas;  /* that the jobs come from */
    Profile *profile; /* of their targets */
} Run;

/* Finds every mistake that can be found without compiling. After a failure, `run` must still be
 * cleared. */
bool run_init(Run *run, const Options *options, Purpose purpose, GError **error);
void run_clear(Run *run);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* The job with a row's op and type, or NULL. */
const Job *run_find_job(const Run *run, const RowKey *key);
