/* The options that a baseline remembers, and the command that repeats one result. */
#pragma once

#include "harness/cli/selection.h"

/* The options as typed, and "ops": the names. Code and paths are not among them. */
json_t *recall_write(const Selection *selection, char *const *names);

/* The same for a results document. */
json_t *recall_infer(const json_t *document);

/* Fills in what the command line leaves out. Without names, `names` become those of the remembered
 * ones that the catalog still has. */
bool recall_apply(Selection *selection, GStrv *names, const json_t *options, GError **error);

/* A command for a shell that runs a row at the input of an example. `stanza` may be null. */
char *recall_command(const Selection *selection, const json_t *stanza, const json_t *row,
                     const json_t *example);
