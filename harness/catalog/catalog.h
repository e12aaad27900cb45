/* The catalog: the built-in stanzas of kernels/ops, then those of the user's ops files. */
#pragma once

#include "harness/catalog/stanza.h"

/* Gives an array of stanzas, or NULL. `paths` may be null. No name may be used twice. */
json_t *catalog_load(char *const *paths, GError **error);

/* The stanzas that the names of ops, aliases and groups (or "all") stand for, each once. Without
 * names, the user's stanzas if there are any, or else the core group. */
json_t *catalog_select(const json_t *catalog, char *const *names, GError **error);

/* The group of the stanza's file, and those of its `groups` key. */
GStrv catalog_groups(const json_t *stanza);
