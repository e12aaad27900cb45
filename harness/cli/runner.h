/* Carries out an agenda's jobs, one worker after another. */
#pragma once

#include "harness/cli/agenda.h"
#include "harness/cli/journal.h"

/* Gives the results document. `journal` may be null. */
json_t *runner_run(const Agenda *agenda, Journal *journal);

/* Fails if some variant could not be measured, or if none was. */
bool runner_check(const json_t *document, GError **error);

/* Writes the document to `path`, if that is not null, and then the text to standard output, unless
 * the document went there. A document without rows never replaces a file. */
bool runner_deliver(const json_t *document, const char *path, const char *text, Journal *journal,
                    GError **error);
