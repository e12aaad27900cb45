#include "base/signals.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <unistd.h>

static _Atomic int deferrals, waiting;
static void (*_Atomic stop_work)(int signal);

static void act(void) {
    int number = waiting;
    void (*stop)(int) = stop_work;
    if (number && deferrals == 0) {
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(number);
        /* The first process of a container is immune to that. */
        _exit(128 + number);
    } else if (number && stop) {
        stop(number);
    }
}

static void handle(int number) {
    int saved = errno;
    waiting = number;
    act();
    errno = saved;
}

void signals_install(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction inherited;
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(
                numbers[i],
                &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART | SA_NODEFER},
                NULL);
    }
}

void signals_defer(void) {
    /* A handler on another thread may have found no deferral just now, and be ending the process.
     */
    if (deferrals++ == 0 && waiting)
        signals_resume();
}

void signals_resume(void) {
    deferrals--;
    act();
}

void signals_on_waiting(void (*stop)(int signal)) {
    stop_work = stop;
    act();
}
