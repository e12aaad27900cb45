#include "base/process.h"

bool process_run_in(const char *const *arguments, const char *directory, char **environment,
                    char **output, GError **error) {
    g_autofree char *printed = NULL;
    g_autofree char *complaints = NULL;
    int status = 0;
    if (!g_spawn_sync(directory, (char **)arguments, environment, G_SPAWN_SEARCH_PATH, NULL, NULL,
                      &printed, &complaints, &status, error))
        return false;
    if (!g_spawn_check_wait_status(status, NULL))
        return fail_as(ERROR_REFUSED, error, "%s failed:\n%s", arguments[0],
                       g_strchomp(*complaints ? complaints : printed));
    if (output)
        *output = g_steal_pointer(&printed);
    return true;
}
