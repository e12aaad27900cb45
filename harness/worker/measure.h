/* Measures some variants of one op, in this process.
 *
 * A job is a JSON object, so that it can travel to a worker:
 *   stanza, dtype, variants   what to measure
 *   selection                 the inputs (see plan_init), and "params"
 *   gpu, device, arch         the Target
 *   threads, timing, full_timing */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Gives a row for each variant, or NULL. `progress` is as in Sweep. */
json_t *measure_job(const json_t *job, void (*progress)(double share), GError **error);
