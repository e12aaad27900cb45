/* Compiled code on disk, in $XDG_CACHE_HOME/ulpscope.
 *
 * An entry is named by a hash of all that went into it, is written atomically, and ends with a
 * checksum. So runs can share the cache, and a damaged entry is simply a miss. */
#pragma once

#include "base/error.h"

/* Creates the directory if need be, and checks that it is writable. */
char *cache_directory(GError **error);
char *cache_subdirectory(const char *name, GError **error);

/* The path of an entry, without extension, for the given compiler, options and source. */
char *cache_entry(const char *compiler, const char *const *options, const char *source,
                  GError **error);

/* Appends the size and dates of a file, which stand for its contents where that is too large to
 * hash. Appends nothing for a folder or a missing file. */
void cache_stamp(GString *identity, const char *path);

/* Gives NULL on a miss. A null byte follows the data. */
GBytes *cache_read(const char *entry, const char *extension);
bool cache_write(const char *entry, const char *extension, GBytes *data, GError **error);
