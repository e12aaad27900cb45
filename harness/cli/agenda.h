/* A selection, checked and turned into jobs for workers. */
#pragma once

#include "harness/cli/selection.h"

typedef struct {
    json_t *selection, *environment, *shard, *reruns; /* for the results document */
    json_t *jobs;                                     /* as measure.h describes them */
    json_t *skipped; /* ops that the user named or wrote, and that have none of the chosen types */
    unsigned timeout, compile_timeout;
} Agenda;

/* Finds every mistake that can be found without compiling. `names` are ops and groups. */
bool agenda_init(const Selection *selection, char *const *names, Agenda *agenda, GError **error);
void agenda_clear(Agenda *agenda);

/* The job that a row comes from, or NULL. */
json_t *agenda_job(const Agenda *agenda, const json_t *row);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Agenda, agenda_clear)
