/* The options that a baseline remembers, and those that repeat one op. */
#pragma once

#include "harness/cli/selection.h"

/* The options as typed, and "ops": the names. Code and paths are not among them. */
json_t *recall_write(const Selection *selection, char *const *names);

/* The same for a results document. */
json_t *recall_infer(const json_t *document);

/* Fills in what the command line leaves out. Without names, `names` become those of the remembered
 * ones that the catalog still has. */
bool recall_apply(Selection *selection, GStrv *names, const json_t *options, GError **error);

/* The arguments that make `run` measure just this stanza again, in the same way. */
json_t *recall_words(const Selection *selection, const json_t *stanza);
