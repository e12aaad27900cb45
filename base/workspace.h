/* A temporary folder to run programs in, of which nothing is left however this process ends.
 *
 * A cleaner process, in a process group of its own, waits on a socket. When that closes, even by
 * SIGKILL, the cleaner kills the running program with all its children, and removes the folder.
 * A process has one workspace at a time. */
#pragma once

#include "base/error.h"

typedef struct {
    char *folder;
    GStrv environment; /* of its programs, with TMPDIR set to the folder */
    GPid cleaner;
    int socket;
} Workspace;

Workspace *workspace_new(GError **error);
void workspace_free(Workspace *workspace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* As process_run. `log` receives standard error, if it is not null. */
bool workspace_run(Workspace *workspace, const char *const *arguments, char **output, char **log,
                   GError **error);
