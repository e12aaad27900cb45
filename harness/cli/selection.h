/* The options that say what to measure and where, checked and turned into jobs for workers. */
#pragma once

#include "harness/cli/own_op.h"

/* As typed; null where not given. */
typedef struct {
    char *dtypes, *variants, *backend, *arch, *device, *threads, *timeout;
    char *samples, *seed, *range;
    GStrv points, parameters, files;
    gboolean exhaustive, no_timing, full_timing;
    OwnOp own;
    const char *default_variants; /* null for those of `run` */
} Selection;

/* Appends the GOptionEntry of each option. */
void selection_add_options(Selection *selection, GArray *entries);
void selection_clear(Selection *selection);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

typedef struct {
    json_t *selection, *environment; /* for the results document */
    json_t *jobs;                    /* as measure.h describes them */
    unsigned timeout;
} Agenda;

/* Finds every mistake that can be found without compiling. `names` are ops and groups. */
bool selection_resolve(const Selection *selection, char *const *names, Agenda *agenda,
                       GError **error);
void agenda_clear(Agenda *agenda);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Agenda, agenda_clear)
