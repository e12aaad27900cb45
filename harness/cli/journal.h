/* Keeps each finished job of a run in FILE.partial, beside the results file that it will become.
 *
 * A line is {"job": a hash of the job and the environment, "results": its rows}. Lines are only
 * ever appended, so a kill can damage the last one alone. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct {
    char *path;       /* null if the results do not go to a regular file */
    json_t *finished; /* rows by hash; only when resuming */
    const json_t *environment;
} Journal;

/* `results` may be null. Resuming fails if the journal is of other jobs. */
bool journal_open(Journal *journal, const char *results, bool resume, const json_t *environment,
                  const json_t *jobs, GError **error);
void journal_clear(Journal *journal);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Journal, journal_clear)

/* The rows of a job that was finished before, or NULL. */
json_t *journal_find(const Journal *journal, const json_t *job);

/* A journal that cannot be written gets a warning, and does not end the run. */
void journal_add(Journal *journal, const json_t *job, json_t *rows);

/* For once the results are safe. */
void journal_remove(const Journal *journal);
