#include "harness/run/supervisor.h"

#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* A worker, and what it has said so far. */
typedef struct {
    GPid id;
    int answers;
    char compiler[16]; /* empty unless one is at work */
    bool has_answered;
    Message answer;
    GError *garbled; /* about the first line that could not be read */
    bool hung;
    int status;
} Worker;

static void worker_clear(Worker *worker) {
    message_clear(&worker->answer);
    g_clear_error(&worker->garbled);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

/* The child leaves through exit, so that what a kernel printed is flushed and a leak checker has
 * its turn. It would flush the parent's buffers a second time, if they were not empty. */
static bool start(Worker *worker, WorkerFunction *function, void *context, GError **error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot start a worker: %s", g_strerror(errno));
    GPid parent = getpid();
    fflush(NULL);
    worker->id = fork();
    if (worker->id == 0) {
        close(ends[0]);
        exit(worker_main(function, context, ends[1], parent));
    }
    int cause = errno;
    close(ends[1]);
    worker->answers = ends[0];
    if (worker->id > 0)
        return true;
    close(ends[0]);
    return fail(error, "cannot start a worker: %s", g_strerror(cause));
}

static void take_line(Worker *worker, const char *line, size_t length, const Watch *watch) {
    g_auto(Message) message = {0};
    if (!model_from_line(&message_type, line, length, &message,
                         worker->garbled ? NULL : &worker->garbled))
        return;
    if (message.kind == MESSAGE_PROGRESS) {
        if (watch->progress)
            watch->progress(watch->context, message.share);
    } else if (message.kind == MESSAGE_COMPILER) {
        g_strlcpy(worker->compiler, message.text ? message.text : "", sizeof worker->compiler);
    } else if (!worker->has_answered) {
        worker->has_answered = true;
        worker->answer = message;
        message = (Message){0};
    }
}

/* `line` has the start of one, from earlier bytes. */
static void take_bytes(Worker *worker, GString *line, const char *bytes, size_t count,
                       const Watch *watch) {
    const char *end = bytes + count;
    for (const char *stop; (stop = memchr(bytes, '\n', (size_t)(end - bytes))); bytes = stop + 1) {
        g_string_append_len(line, bytes, stop - bytes);
        take_line(worker, line->str, line->len, watch);
        g_string_truncate(line, 0);
    }
    g_string_append_len(line, bytes, end - bytes);
}

static unsigned timeout_of(const Worker *worker, const Watch *watch) {
    return *worker->compiler ? watch->timeouts.compiling : watch->timeouts.running;
}

/* Reads to the end, unless the worker falls silent. Silence is counted in short waits rather than
 * by the clock, so that a run which was suspended is not taken for hung. */
static bool listen_to(Worker *worker, const Watch *watch) {
    enum { WAITS_PER_SECOND = 10 };
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint64 waits = 0; waits / WAITS_PER_SECOND < timeout_of(worker, watch); waits++) {
        struct pollfd source = {.fd = worker->answers, .events = POLLIN};
        if (poll(&source, 1, 1000 / WAITS_PER_SECOND) <= 0)
            continue;
        char bytes[1 << 16];
        ssize_t count = read(worker->answers, bytes, sizeof bytes);
        if (count <= 0)
            return true;
        take_bytes(worker, line, bytes, (size_t)count, watch);
        waits = 0;
    }
    return false;
}

static _Atomic GPid watched;

/* The worker cleans up after its compiler before it dies of the signal. */
static void pass_on(int signal) {
    kill(watched, signal);
    kill(watched, SIGCONT);
}

static void see_through(Worker *worker, const Watch *watch) {
    enum { CLEANING_MILLISECONDS = 2000 };
    watched = worker->id;
    signals_defer();
    signals_on_waiting(pass_on);
    worker->hung = !listen_to(worker, watch);
    if (worker->hung) {
        kill(worker->id, SIGKILL);
        /* The cleaner of the worker's workspace has the pipe too, until it has finished. */
        poll(&(struct pollfd){.fd = worker->answers}, 1, CLEANING_MILLISECONDS);
    }
    close(worker->answers);
    signals_on_waiting(NULL);
    signals_resume();
    waitpid(worker->id, &worker->status, 0);
}

static bool check_ending(const Worker *worker, const Watch *watch, GError **error) {
    unsigned timeout = timeout_of(worker, watch);
    if (worker->hung && *worker->compiler)
        return fail(error,
                    "%s was still compiling after %u s (ULPSCOPE_COMPILE_TIMEOUT sets that limit)",
                    worker->compiler, timeout);
    if (worker->hung)
        return fail(error, "it hung: nothing finished for %u s (see --timeout)", timeout);
    if (worker->answer.kind == MESSAGE_ERROR)
        return fail(error, "%s", worker->answer.text);
    if (WIFSIGNALED(worker->status))
        return fail(error, "it crashed: %s", g_strsignal(WTERMSIG(worker->status)));
    if (!worker->has_answered && worker->garbled)
        return fail(error, "its answer cannot be read: %s", worker->garbled->message);
    if (!worker->has_answered || WEXITSTATUS(worker->status) != 0)
        return fail(error, "it ended the process, with status %d", WEXITSTATUS(worker->status));
    return true;
}

bool supervise(WorkerFunction *function, void *context, const Watch *watch, Reply *reply,
               GError **error) {
    g_auto(Worker) worker = {0};
    if (!start(&worker, function, context, error))
        return false;
    see_through(&worker, watch);
    if (!check_ending(&worker, watch, error))
        return false;
    *reply = worker.answer.reply;
    worker.answer.reply = (Reply){0};
    return true;
}
