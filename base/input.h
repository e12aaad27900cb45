/* Reads a user's text file, which may also be a pipe. */
#pragma once

#include "base/error.h"

/* Refuses a file that is larger than the limit, or is not UTF-8. A byte order mark is left out. */
char *input_read(const char *path, size_t limit_mib, GError **error);
