/* Keeps each finished job of a run in FILE.partial, beside the results file that it will become.
 *
 * Each line is a JournalLine (model/message.h). Lines are only ever appended, so a kill can damage
 * the last one alone. */
#pragma once

#include "harness/run/run.h"

typedef struct {
    char *path;           /* null if the results do not go to a regular file */
    GChecksum *of_run;    /* of what its jobs have in common */
    GHashTable *finished; /* JournalLine by checksum; empty unless resuming */
} Journal;

/* `results` may be null. Resuming fails if the journal is of other jobs. */
bool journal_open(Journal *journal, const Run *run, const char *results, bool resume,
                  GError **error);
void journal_clear(Journal *journal);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Journal, journal_clear)

/* The rows of a job that was finished before, or NULL. */
const Rows *journal_find(const Journal *journal, const Job *job);

/* A journal that cannot be written gets a warning, and does not end the run. */
void journal_add(Journal *journal, const Job *job, const Rows *rows);

/* For once the results are safe. */
void journal_remove(const Journal *journal);
