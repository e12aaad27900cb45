/* Lists the jobs of a run: one for each of the chosen ops and types, with the chosen variants. */
#pragma once

#include "harness/run/job.h"
#include "model/options.h"

typedef LIST_OF(Job) Jobs;

void jobs_clear(Jobs *jobs);

/* The variants of --variant, or else the default four. Advice has its own, first and in any case.
 * The tail of a vector loop comes with its body. */
bool jobs_choose_variants(const Options *options, Purpose purpose, VariantList *variants,
                          GError **error);

/* The jobs point to the stanzas. After a failure, they must still be cleared. */
bool jobs_list(Jobs *jobs, const Options *options, const Stanzas *stanzas,
               const VariantList *variants, const JobSettings *settings, GError **error);

/* Appends the ops that the user named or wrote, and that get no job. For after jobs_list. */
void jobs_list_skipped(Omissions *skipped, const Options *options, const Stanzas *stanzas);

/* Leaves each job only this shard's share of its inputs. */
void jobs_take_shard(Jobs *jobs, Shard shard);
