/* A concluded tally as JSON, with nothing lost, so that shards merge as threads do. */
#pragma once

#include "harness/sweep/tally.h"

json_t *part_write(const Tally *tally, const Plan *plan);

/* The tally must be empty, and for the same plan. */
bool part_read(Tally *tally, const Plan *plan, json_t *part, GError **error);
