/* The catalog: the built-in stanzas of kernels/ops, then those of the user's ops files. */
#pragma once

#include "harness/catalog/stanza.h"

/* Gives an array of stanzas, or NULL. A user's stanza may take a built-in op's name, and then has
 * that op's as "replaces". No other name may be used twice. `own` is a stanza from the command
 * line, which stays outside the catalog but may refer to it. It and `paths` may be null. */
json_t *catalog_load(char *const *paths, json_t *own, GError **error);

/* Copies of the stanzas that the names of ops, aliases and groups (or "all") stand for, each once,
 * and then of `own`. Without either, those of the user's files, or else the core group. Each has
 * its own settings applied. */
json_t *catalog_select(const json_t *catalog, char *const *names, json_t *own, GError **error);

bool catalog_knows(const json_t *catalog, const char *name);

/* The group of the stanza's file, and those of its `groups` key. */
GStrv catalog_groups(const json_t *stanza);
