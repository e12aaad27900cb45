#include "base/workspace.h"

#include "base/process.h"
#include "base/signals.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic int open_socket;

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
                        [[maybe_unused]] int kind, [[maybe_unused]] struct FTW *place) {
    remove(path);
    return 0;
}

/* The socket brings the process group of each program as it starts, and 0 once it has ended. */
[[noreturn]] static void clean_up_after(int socket, const char *folder) {
    enum { OPEN_FOLDERS = 16, ATTEMPTS = 100 };
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    pid_t group = 0;
    for (pid_t told; recv(socket, &told, sizeof told, MSG_WAITALL) == sizeof told;)
        group = told;
    if (group > 0)
        kill(-group, SIGKILL);
    /* A program that is being killed can still finish making a file. */
    for (int attempt = 0; attempt < ATTEMPTS && access(folder, F_OK) == 0; attempt++) {
        if (attempt > 0)
            g_usleep(G_USEC_PER_SEC / ATTEMPTS);
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    _exit(EXIT_SUCCESS);
}

static bool tell_cleaner(const Workspace *workspace, pid_t group) {
    return send(workspace->socket, &group, sizeof group, MSG_NOSIGNAL) == sizeof group;
}

static void wake_cleaner([[maybe_unused]] int signal) {
    shutdown(open_socket, SHUT_WR);
}

/* The cleaner comes before the folder, so that the folder is never without one. */
Workspace *workspace_new(GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set(error, "cannot make a socket: %s", g_strerror(errno));
        return NULL;
    }
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *path = g_strconcat(g_get_tmp_dir(), "/ulpscope-", unique, NULL);
    char *folder = g_canonicalize_filename(path, NULL);
    signals_defer();
    pid_t cleaner = fork();
    if (cleaner == 0) {
        close(ends[0]);
        clean_up_after(ends[1], folder);
    }
    bool made = cleaner > 0 && setpgid(cleaner, cleaner) == 0 && mkdir(folder, 0700) == 0;
    if (!made)
        error_set(error, "cannot make a temporary folder in %s: %s", g_get_tmp_dir(),
                  g_strerror(errno));
    close(ends[1]);
    g_autoptr(Workspace) workspace = g_new(Workspace, 1);
    *workspace = (Workspace){folder, g_environ_setenv(g_get_environ(), "TMPDIR", folder, TRUE),
                             cleaner, ends[0]};
    open_socket = workspace->socket;
    signals_on_waiting(wake_cleaner);
    return made ? g_steal_pointer(&workspace) : NULL;
}

void workspace_free(Workspace *workspace) {
    signals_on_waiting(NULL);
    shutdown(workspace->socket, SHUT_WR);
    close(workspace->socket);
    if (workspace->cleaner > 0)
        waitpid(workspace->cleaner, NULL, 0);
    g_free(workspace->folder);
    g_strfreev(workspace->environment);
    g_free(workspace);
    signals_resume();
}

/* Runs in the program's process, which must not start if the cleaner has stopped listening. */
static void lead_own_group(void *workspace) {
    if (setpgid(0, 0) != 0 || !tell_cleaner(workspace, getpid()))
        _exit(EXIT_FAILURE);
}

bool workspace_run(Workspace *workspace, const char *const *arguments, char **output, char **log,
                   GError **error) {
    Surroundings surroundings = {workspace->folder, workspace->environment, lead_own_group,
                                 workspace};
    bool succeeded = process_run_in(arguments, &surroundings, output, log, error);
    tell_cleaner(workspace, 0);
    return succeeded;
}
