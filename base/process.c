#include "base/process.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

bool process_run_in(const char *const *arguments, const Surroundings *surroundings, char **output,
                    char **log, GError **error) {
    g_autofree char *printed = NULL;
    g_autofree char *complaints = NULL;
    int status = 0;
    if (!g_spawn_sync(surroundings->directory, (char **)arguments, surroundings->environment,
                      G_SPAWN_SEARCH_PATH, surroundings->prepare, surroundings->context, &printed,
                      &complaints, &status, error))
        return false;
    if (!g_spawn_check_wait_status(status, NULL))
        return fail_as(ERROR_REFUSED, error, "%s failed:\n%s", arguments[0],
                       g_strchomp(*complaints ? complaints : printed));
    if (output)
        *output = g_steal_pointer(&printed);
    if (log)
        *log = g_steal_pointer(&complaints);
    return true;
}

bool process_die_with(GPid parent) {
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent;
}
