/* Reads ops files: `[name]` headers, `key = value` lines, and comments that start with # or ;.
 *
 * GKeyFile is not used because it merges repeated names and keys silently, and reports no line
 * numbers. */
#pragma once

#include "harness/catalog/stanza.h"

/* These append to `stanzas`, which must be cleared after a failure too. */
bool ops_file_read(Stanzas *stanzas, const char *path, GError **error);

/* The path is only for the stanzas' group and origin. */
bool ops_file_parse(Stanzas *stanzas, const char *path, const char *text, GError **error);
