#include "harness/cli/runner.h"

#include "base/output.h"
#include "harness/cli/progress.h"
#include "harness/worker/worker.h"
#include "reports/results.h"
#include "reports/text.h"

static void run_job(const json_t *job, const Watch *watch, json_t *document, Journal *journal) {
    g_autoptr(json_t) part = json_pack("{s[] s[] s[]}", "results", "skipped", "failures");
    g_autoptr(json_t) request = json_copy((json_t *)job);
    if (journal)
        json_object_set(request, "earlier", journal_find(journal, job));
    supervise(request, watch, part);
    if (journal && json_array_size(json_object_get(part, "failures")) == 0 &&
        !json_equal(json_object_get(part, "results"), json_object_get(request, "earlier")))
        journal_add(journal, job, json_object_get(part, "results"));
    const char *member;
    json_t *entries;
    json_object_foreach(part, member, entries) {
        json_array_extend(json_object_get(document, member), entries);
    }
}

json_t *runner_run(const Agenda *agenda, Journal *journal) {
    json_t *document = results_new(agenda->environment, agenda->selection);
    json_object_set(document, "reruns", agenda->reruns);
    json_object_set(document, "shard", agenda->shard);
    json_array_extend(json_object_get(document, "skipped"), agenda->skipped);
    Progress progress = progress_new(json_array_size(agenda->jobs));
    Watch watch = {agenda->timeout, agenda->compile_timeout, progress_show, &progress};
    for (; progress.done < progress.total; progress.done++) {
        const json_t *job = json_array_get(agenda->jobs, progress.done);
        progress.name = json_text(json_object_get(job, "stanza"), "name");
        progress_show(&progress, 0);
        run_job(job, &watch, document, journal);
    }
    progress_erase(&progress);
    return document;
}

static bool is_same_failure(const json_t *a, const json_t *b) {
    return json_equal(json_object_get(a, "op"), json_object_get(b, "op")) &&
           json_equal(json_object_get(a, "error"), json_object_get(b, "error"));
}

/* Variants that failed alike share one message. */
bool runner_check(const json_t *document, GError **error) {
    const json_t *failures = json_object_get(document, "failures");
    g_autoptr(GString) message = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *failure = json_array_get(failures, i);
        bool continues = i > 0 && is_same_failure(failure, json_array_get(failures, i - 1));
        if (!continues)
            g_string_append_printf(message, "%s%s", i > 0 ? "\nulpscope: " : "",
                                   json_text(failure, "op"));
        g_string_append_printf(message, "%s %s", continues ? "," : "",
                               json_text(failure, "variant"));
        if (!is_same_failure(failure, json_array_get(failures, i + 1)))
            g_string_append_printf(message, " %s not measured: %s", continues ? "were" : "was",
                                   json_text(failure, "error"));
    }
    if (message->len == 0 && json_array_size(json_object_get(document, "results")) == 0)
        return fail(error, "nothing was measured: %s",
                    json_text(json_array_get(json_object_get(document, "skipped"), 0), "reason"));
    return message->len == 0 || fail(error, "%s", message->str);
}

/* The file comes first, in case the text goes to a pipe that has closed. If the file cannot be
 * written after all, the text still shows what was measured. */
bool runner_deliver(const json_t *document, const char *path, const char *text, Journal *journal,
                    GError **error) {
    bool kept = path && !g_str_equal(path, "-") && !output_is_free(path) &&
                json_array_size(json_object_get(document, "results")) == 0;
    if (kept)
        fprintf(stderr, "ulpscope: %s is left as it was, since nothing was measured\n", path);
    bool saved = !path || kept || results_write(document, path, error);
    if (saved && !kept && journal && json_array_size(json_object_get(document, "failures")) == 0)
        journal_remove(journal);
    bool shown = g_strcmp0(path, "-") == 0 || text_print(text, saved ? error : NULL);
    return saved && shown;
}
