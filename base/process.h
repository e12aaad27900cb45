/* Runs another program to its end, without a shell. */
#pragma once

#include "base/error.h"

/* Gives its standard output, if `output` is not null. If the program fails, the error is
 * ERROR_REFUSED and carries what it printed. `directory` and `environment` may be null. */
bool process_run_in(const char *const *arguments, const char *directory, char **environment,
                    char **output, GError **error);

static inline bool process_run(const char *const *arguments, const char *directory, char **output,
                               GError **error) {
    return process_run_in(arguments, directory, NULL, output, error);
}
