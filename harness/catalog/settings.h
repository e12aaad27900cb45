/* The keys that say how an op is compiled: `include`, `flags`, `source` and `compute`.
 *
 * They can come from a stanza and from the command line, each with paths from its own folder. Here
 * they become the stanza's "build", an object of arrays:
 *   lines     #define, #undef and #include lines, with absolute paths, for every compiler
 *   folders   absolute, to search for headers
 *   options   for the CUDA compiler
 *   fast_math those of the options that are fast math or a part of it
 *   flags, include   the words as they were typed
 * and "source", an absolute path. With "without_fast_math", only the variant `as-built` gets those
 * options. */
#pragma once

#include "harness/catalog/stanza.h"

/* Adds `settings` to the stanza and to the steps of its chain. It may be the stanza itself. */
bool settings_apply(json_t *stanza, const json_t *settings, const char *folder, GError **error);

/* One member of the build, or NULL. */
static inline json_t *settings_get(const json_t *stanza, const char *member) {
    return json_object_get(json_object_get(stanza, "build"), member);
}

/* Whether the op's code comes from the user's files, in part or whole. */
static inline bool settings_read_files(const json_t *stanza) {
    return settings_get(stanza, "source") || settings_get(stanza, "include");
}
