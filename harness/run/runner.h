/* Carries out a run's jobs, one worker after another. */
#pragma once

#include "harness/run/journal.h"
#include "harness/run/run.h"

/* What cannot be measured is among the results' failures. `journal` may be null. */
Results runner_run(const Run *run, Journal *journal);

/* Measures the variant of one row again, in a worker: on the inputs and with the parameters of
 * `selection`, and by `method`. Fills in an empty `row`, unless the run has no job for the key or
 * the variant cannot be measured so. */
bool runner_remeasure(const Run *run, const RowKey *key, const Selection *selection, int method,
                      bool timed, Row *row);
