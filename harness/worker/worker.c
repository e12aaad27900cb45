#include "harness/worker/worker.h"

#include "harness/compile/activity.h"
#include "harness/worker/measure.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

static FILE *channel;

static bool send_message(json_t *owned) {
    g_autoptr(json_t) message = owned;
    flockfile(channel);
    bool sent = json_dumpf(message, channel, JSON_COMPACT) == 0 && fputc('\n', channel) != EOF &&
                fflush(channel) == 0;
    funlockfile(channel);
    return sent;
}

static void send_progress(double share) {
    static _Atomic gint64 due;
    gint64 now = g_get_monotonic_time();
    gint64 expected = due;
    if (now >= expected &&
        atomic_compare_exchange_strong(&due, &expected, now + G_USEC_PER_SEC / 10))
        send_message(json_pack("{sf}", "progress", share));
}

static void send_activity(const char *compiler) {
    send_message(json_pack("{ss?}", "compiler", compiler));
}

bool worker_serve(GError **error) {
    /* An endless kernel must not outlive the parent, and what a kernel prints is no answer. */
    channel = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (!channel || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return fail(error, "cannot set up the worker: %s", g_strerror(errno));
    json_error_t problem;
    g_autoptr(json_t) job = json_loadf(stdin, 0, &problem);
    if (!job || !json_text(job, "dtype"))
        return fail(error, "`worker` is for ulpscope's own use");

    activity_listen(send_activity);
    g_autoptr(GError) failure = NULL;
    json_t *part = measure_job(job, send_progress, &failure);
    return send_message(part ? part
                             : json_pack("{so}", "error", json_from_bytes(failure->message))) ||
           fail(error, "cannot answer: %s", g_strerror(errno));
}
