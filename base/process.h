/* Runs another program to its end, without a shell. */
#pragma once

#include "base/error.h"

/* Gives its standard output, if `output` is not null. If the program cannot start or fails, the
 * error carries what it printed. `directory` may be null. */
bool process_run(const char *const *arguments, const char *directory, char **output,
                 GError **error);
