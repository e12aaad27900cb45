/* The inside of a worker: the child process that supervisor.h forks and watches. It does one thing,
 * answers through a pipe in the lines of model/message.h, and exits. */
#pragma once

#include "model/message.h"

/* Fills in an empty reply. */
typedef bool WorkerFunction(void *context, Reply *reply, GError **error);

/* For right after the fork. `answers` is the pipe. Gives the status to exit with. */
int worker_main(WorkerFunction *function, void *context, int answers, GPid parent);

/* From any thread of a worker: a sign of life, with the share of its work that is done. */
void worker_report_progress(double share);
