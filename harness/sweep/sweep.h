/* Runs kernels over a plan's inputs on all threads, judges them, and searches for worse inputs. */
#pragma once

#include "harness/sweep/setup.h"
#include "model/row.h"

/* Fills in the `accuracy`, `standing` and, for a shard, `tally` of a row for each kernel. The rows
 * must be cleared after a failure too. */
bool sweep_run(const Sweep *sweep, Row *rows, GError **error);
