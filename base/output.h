/* Writes result files so that a reader, or a crash, finds either the old one or the new one.
 *
 * A command says which files it reads and writes before it starts, and is refused if it would write
 * over one that it needs. */
#pragma once

#include "base/error.h"

/* For before any long work. The path "-" is standard output. It may not be an input, another
 * output, or source code, which any header may include. */
bool output_check(const char *path, GError **error);

/* The same for a file that is read, and then written anew on purpose. */
bool output_check_update(const char *path, GError **error);

/* Keeps an input from being written. Fails if it is an output already. */
bool output_protect(const char *path, GError **error);

/* Whether there is nothing at the path to lose, or what is there starts as the pattern says. */
bool output_is_free_or(const char *path, const char *pattern);

static inline bool output_is_free(const char *path) {
    return output_is_free_or(path, "(?!)");
}

/* A symbolic link is followed, and a device or pipe is written to, not replaced. */
bool output_write(const char *path, const char *text, GError **error);
