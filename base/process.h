/* Runs another program to its end, without a shell. */
#pragma once

#include "base/error.h"

/* Any member may be null. */
typedef struct {
    const char *directory;
    char **environment;
    GSpawnChildSetupFunc prepare; /* runs in the child, before the program */
    void *context;
} Surroundings;

/* Gives its standard output and standard error, where `output` and `log` are not null. If the
 * program fails, the error is ERROR_REFUSED and carries what it printed. */
bool process_run_in(const char *const *arguments, const Surroundings *surroundings, char **output,
                    char **log, GError **error);

static inline bool process_run(const char *const *arguments, const char *directory, char **output,
                               GError **error) {
    return process_run_in(arguments, &(Surroundings){.directory = directory}, output, NULL, error);
}

/* Has this child killed when its parent ends. Fails if that is gone already. */
bool process_die_with(GPid parent);
