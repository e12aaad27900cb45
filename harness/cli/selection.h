/* The options that say what to measure and where, checked and turned into jobs for workers. */
#pragma once

#include "harness/cli/own_op.h"
#include "harness/sweep/policy.h"

/* As typed; null where not given. */
typedef struct {
    char *dtypes, *variants, *backend, *arch, *device, *threads, *timeout;
    char *samples, *seed, *range, *shard, *profile, *max_ulp, *rtol, *atol, *tolerance;
    GStrv points, parameters, files, allowances, waivers;
    gboolean exhaustive, no_timing, full_timing;
    OwnOp own;
    const char *default_variants; /* null for those of `run` */
    const char *first_variants;   /* those that the command needs in any case */
    Purpose purpose;              /* only `run` has no tolerance */
} Selection;

/* As command_parse, with the options of the selection before the command's own. */
GStrv selection_parse(Selection *selection, char **arguments, const GOptionEntry *own,
                      const char *summary, const char *examples, GError **error);

/* The "selection" of a results document. */
json_t *selection_inputs(const Selection *selection, GError **error);
void selection_clear(Selection *selection);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

typedef struct {
    json_t *selection, *environment, *shard; /* for the results document */
    json_t *jobs;                            /* as measure.h describes them */
    unsigned timeout;
} Agenda;

/* Finds every mistake that can be found without compiling. `names` are ops and groups. */
bool selection_resolve(const Selection *selection, char *const *names, Agenda *agenda,
                       GError **error);
void agenda_clear(Agenda *agenda);

/* The job that a row comes from, or NULL. */
json_t *agenda_job(const Agenda *agenda, const json_t *row);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Agenda, agenda_clear)
