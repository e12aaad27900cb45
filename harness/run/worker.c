#include "harness/run/worker.h"

#include "base/process.h"
#include "harness/compile/activity.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_WORKER_BROKEN = 2 };

static FILE *channel;

static bool send_message(const Message *message) {
    g_autofree char *line = model_to_line(&message_type, message);
    flockfile(channel);
    bool sent = fputs(line, channel) != EOF && fputc('\n', channel) != EOF && fflush(channel) == 0;
    funlockfile(channel);
    return sent;
}

void worker_report_progress(double share) {
    static _Atomic gint64 due;
    gint64 now = g_get_monotonic_time();
    gint64 expected = due;
    if (now >= expected &&
        atomic_compare_exchange_strong(&due, &expected, now + G_USEC_PER_SEC / 10))
        send_message(&(Message){.kind = MESSAGE_PROGRESS, .share = share});
}

static void report_activity(const char *compiler) {
    send_message(&(Message){.kind = MESSAGE_COMPILER, .text = (char *)compiler});
}

/* A kernel reads nothing from the terminal, and what it prints is not among the command's output.
 * Where a standard stream was closed, the pipe may have taken its number. */
static bool set_up_streams(int answers) {
    channel = fdopen(fcntl(answers, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    close(answers);
    close(STDIN_FILENO);
    if (!channel || open("/dev/null", O_RDWR) != STDIN_FILENO)
        return false;
    return dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 || dup2(STDIN_FILENO, STDOUT_FILENO) >= 0;
}

int worker_main(WorkerFunction *function, void *context, int answers, GPid parent) {
    /* An endless kernel must not outlive the parent. */
    if (!set_up_streams(answers) || !process_die_with(parent)) {
        fprintf(stderr, "ulpscope: cannot set up the worker: %s\n", g_strerror(errno));
        return EXIT_WORKER_BROKEN;
    }
    /* If this stayed ignored, a compiler's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    activity_listen(report_activity);
    g_auto(Message) last = {.kind = MESSAGE_REPLY};
    g_autoptr(GError) error = NULL;
    if (!function(context, &last.reply, &error)) {
        message_clear(&last);
        last = (Message){.kind = MESSAGE_ERROR, .text = g_strdup(error->message)};
    }
    if (send_message(&last))
        return EXIT_SUCCESS;
    fprintf(stderr, "ulpscope: cannot answer: %s\n", g_strerror(errno));
    return EXIT_WORKER_BROKEN;
}
