#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/progress.h"
#include "harness/cli/selection.h"
#include "harness/worker/worker.h"
#include "reports/results.h"
#include "reports/terminal.h"

static const char examples[] = "Examples:\n"
                               "  ulpscope run core --json core.json\n"
                               "  ulpscope run exp --exhaustive\n"
                               "  ulpscope run sin --range -1e5:1e5 --variant precise,fast-math\n"
                               "  ulpscope run powf --param p=2 --at -1\n"
                               "  ulpscope run activations --dtype f16,bf16\n";

static json_t *carry_out(const Agenda *agenda) {
    json_t *document = results_new(agenda->environment, agenda->selection);
    Progress progress = progress_new(json_array_size(agenda->jobs));
    Watch watch = {agenda->timeout, progress_show, &progress};
    for (; progress.done < progress.total; progress.done++) {
        const json_t *job = json_array_get(agenda->jobs, progress.done);
        progress.name = json_text(json_object_get(job, "stanza"), "name");
        progress_show(&progress, 0);
        supervise(job, &watch, json_object_get(document, "results"),
                  json_object_get(document, "failures"));
    }
    progress_erase(&progress);
    return document;
}

static bool report_failures(const json_t *failures, GError **error) {
    g_autoptr(GString) message = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *failure = json_array_get(failures, i);
        g_string_append_printf(message, "%s%s %s was not measured: %s", i > 0 ? "\nulpscope: " : "",
                               json_text(failure, "op"), json_text(failure, "variant"),
                               json_text(failure, "error"));
    }
    return message->len == 0 || fail(error, "%s", message->str);
}

bool command_run(char **arguments, GError **error) {
    g_auto(Selection) selection = {0};
    g_autofree char *json = NULL;
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    selection_add_options(&selection, entries);
    GOptionEntry output = {
        "json", 0, 0, G_OPTION_ARG_FILENAME, &json, "Write the results; - is standard output",
        "FILE"};
    g_array_append_val(entries, output);
    g_auto(GStrv) names = command_parse(
        arguments, "[OP|GROUP...]",
        "Measures accuracy against MPFR, and cost. The default is the core group, on a sample.",
        examples, (const GOptionEntry *)entries->data, error);
    g_auto(Agenda) agenda = {0};
    if (!names || (json && !output_check(json, error)) ||
        !selection_resolve(&selection, names, &agenda, error))
        return false;

    /* The file comes first, in case the table goes to a pipe that has closed. If the file cannot be
     * written after all, the table still shows what was measured. */
    g_autoptr(json_t) document = carry_out(&agenda);
    g_autofree char *table = terminal_render(document);
    bool saved = !json || results_write(document, json, error);
    bool shown = g_strcmp0(json, "-") == 0 || output_write("-", table, saved ? error : NULL);
    return saved && shown && report_failures(json_object_get(document, "failures"), error);
}
