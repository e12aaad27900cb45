#include "harness/run/gpu_keeper.h"

#include "base/process.h"
#include "harness/backends/driver.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

GPid gpu_keeper_start(void) {
    GPid parent = getpid();
    GPid keeper = fork();
    if (keeper != 0)
        return MAX(keeper, 0);
    int count = 0;
    const char *absence = NULL;
    /* What is wrong with the driver is for a worker to report. */
    if (!process_die_with(parent) || !driver_count_devices(&count, &absence, NULL))
        _exit(EXIT_FAILURE);
    for (;;)
        pause();
}

void gpu_keeper_stop(GPid keeper) {
    if (keeper == 0)
        return;
    kill(keeper, SIGKILL);
    waitpid(keeper, NULL, 0);
}
