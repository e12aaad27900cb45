/* Measures some variants of one op, in this process.
 *
 * A job is a JSON object, so that it can travel to a worker:
 *   stanza, dtype, variants   what to measure
 *   selection                 the inputs (see plan_init), and "params"
 *   gpu, device, arch         the Target
 *   profile                   its text, unless it is the built-in one
 *   policy                    the options of policy_init
 *   shard, shards             as in Plan
 *   earlier                   its rows from an interrupted run, kept if the code is the same
 *   threads, timing, full_timing */
#pragma once

#include "harness/catalog/op.h"

Op *job_op(const json_t *job, GError **error);
bool job_install_profile(const json_t *job, GError **error);

/* Gives the job's part of a results document, or NULL: "results" has a row for each variant that
 * "skipped" does not. `progress` is as in Sweep. */
json_t *measure_job(const json_t *job, void (*progress)(double share), GError **error);
