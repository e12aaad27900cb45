#include "harness/worker/worker.h"

#include "base/signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The job waits in a file in memory, so handing it over can neither block nor raise SIGPIPE. */
static bool spawn(const json_t *job, GPid *child, int *answers, GError **error) {
    const char *const arguments[] = {"/proc/self/exe", "ulpscope", "worker", NULL};
    int input = memfd_create("job", MFD_CLOEXEC);
    bool spawned =
        (input >= 0 && json_dumpfd(job, input, JSON_COMPACT) == 0 && lseek(input, 0, SEEK_SET) == 0)
            ? g_spawn_async_with_pipes_and_fds(
                  NULL, arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO,
                  NULL, NULL, input, -1, -1, NULL, NULL, 0, child, NULL, answers, NULL, error)
            : fail(error, "cannot pass the job to a worker: %s", g_strerror(errno));
    if (input >= 0)
        close(input);
    return spawned;
}

/* What a worker has said so far. */
typedef struct {
    json_t *answer;
    char compiler[16]; /* empty unless one is at work */
} Heard;

/* Handles the complete lines in `text`, and removes them. */
static void take_lines(GString *text, const Watch *watch, Heard *heard) {
    for (const char *end; (end = memchr(text->str, '\n', text->len));) {
        g_autoptr(json_t) message = json_loadb(text->str, (size_t)(end - text->str), 0, NULL);
        g_string_erase(text, 0, end - text->str + 1);
        const char *compiler = json_text(message, "compiler");
        if (json_object_get(message, "progress"))
            watch->progress(watch->context, json_number(message, "progress"));
        else if (json_object_get(message, "compiler"))
            g_strlcpy(heard->compiler, compiler ? compiler : "", sizeof heard->compiler);
        else if (!heard->answer)
            heard->answer = g_steal_pointer(&message);
    }
}

/* Reads to the end, unless the child falls silent. Silence is counted in short waits rather than
 * by the clock, so that a run which was suspended is not taken for hung. */
static bool listen_to(int answers, const Watch *watch, Heard *heard) {
    enum { WAITS_PER_SECOND = 10 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint64 waits = 0;
         waits / WAITS_PER_SECOND < (*heard->compiler ? watch->compile_timeout : watch->timeout);
         waits++) {
        struct pollfd source = {.fd = answers, .events = POLLIN};
        if (poll(&source, 1, 1000 / WAITS_PER_SECOND) <= 0)
            continue;
        char bytes[1 << 16];
        ssize_t count = read(answers, bytes, sizeof bytes);
        if (count <= 0)
            return true;
        take_lines(g_string_append_len(text, bytes, count), watch, heard);
        waits = 0;
    }
    return false;
}

static _Atomic GPid worker;

/* The worker cleans up after its compiler before it dies of the signal. */
static void pass_on(int signal) {
    kill(worker, signal);
    kill(worker, SIGCONT);
}

/* Says whether the worker ended by itself. */
static bool see_through(GPid child, int answers, const Watch *watch, Heard *heard, int *status) {
    enum { CLEANING_MILLISECONDS = 2000 };
    worker = child;
    signals_defer();
    signals_on_waiting(pass_on);
    bool ended = listen_to(answers, watch, heard);
    if (!ended) {
        kill(child, SIGKILL);
        /* The cleaner of the worker's workspace has the pipe too, until it has finished. */
        poll(&(struct pollfd){.fd = answers}, 1, CLEANING_MILLISECONDS);
    }
    close(answers);
    signals_on_waiting(NULL);
    signals_resume();
    waitpid(child, status, 0);
    return ended;
}

static bool run_worker(const json_t *job, const Watch *watch, json_t *document, GError **error) {
    GPid child = 0;
    int answers = -1;
    if (!spawn(job, &child, &answers, error))
        return false;
    Heard heard = {0};
    int status = 0;
    bool ended = see_through(child, answers, watch, &heard, &status);
    g_autoptr(json_t) answer = heard.answer;

    if (!ended && *heard.compiler)
        return fail(error,
                    "%s was still compiling after %u s (ULPSCOPE_COMPILE_TIMEOUT sets that limit)",
                    heard.compiler, watch->compile_timeout);
    if (!ended)
        return fail(error, "it hung: nothing finished for %u s (see --timeout)", watch->timeout);
    if (json_text(answer, "error"))
        return fail(error, "%s", json_text(answer, "error"));
    if (WIFSIGNALED(status))
        return fail(error, "it crashed: %s", g_strsignal(WTERMSIG(status)));
    if (!json_object_get(answer, "results") || WEXITSTATUS(status) != 0)
        return fail(error, "it ended the process, with status %d", WEXITSTATUS(status));
    json_array_extend(json_object_get(document, "results"), json_object_get(answer, "results"));
    json_array_extend(json_object_get(document, "skipped"), json_object_get(answer, "skipped"));
    return true;
}

void supervise(const json_t *job, const Watch *watch, json_t *document) {
    g_autoptr(GError) error = NULL;
    if (run_worker(job, watch, document, &error))
        return;
    const json_t *names = json_object_get(job, "variants");
    if (json_array_size(names) == 1) {
        json_array_append_new(
            json_object_get(document, "failures"),
            json_pack("{ss ss sO so}", "op", json_text(json_object_get(job, "stanza"), "name"),
                      "dtype", json_text(job, "dtype"), "variant", json_array_get(names, 0),
                      "error", json_from_bytes(error->message)));
        return;
    }
    for (size_t i = 0; i < json_array_size(names); i++) {
        g_autoptr(json_t) alone = json_deep_copy(job);
        json_object_set_new(alone, "variants", json_pack("[O]", json_array_get(names, i)));
        supervise(alone, watch, document);
    }
}
