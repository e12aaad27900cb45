/* Joins the shards of a run into exactly the results of one run. */
#pragma once

#include "model/results.h"

/* Reads the files one at a time, so that memory does not grow with their number. `merged` starts
 * out empty, and must be cleared after a failure too. */
bool merge_shards(char *const *paths, Results *merged, GError **error);
