#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/progress.h"
#include "harness/cli/selection.h"
#include "harness/worker/worker.h"
#include "reports/results.h"
#include "reports/terminal.h"

static const char examples[] =
    "Examples:\n"
    "  ulpscope run core --json core.json\n"
    "  ulpscope run exp --exhaustive\n"
    "  ulpscope run sin --range -1e5:1e5 --variant precise,fast-math\n"
    "  ulpscope run powf --param p=2 --at -1\n"
    "  ulpscope run activations --dtype f16,bf16\n"
    "  ulpscope run --cuda 'logf(1.0f+expf(x))' --math 'log(1+exp(x))'\n"
    "  ulpscope run --source gelu.cu --kernel gelu --args out,x,n --math gelu_tanh\n";

static json_t *carry_out(const Agenda *agenda) {
    json_t *document = results_new(agenda->environment, agenda->selection);
    Progress progress = progress_new(json_array_size(agenda->jobs));
    Watch watch = {agenda->timeout, progress_show, &progress};
    for (; progress.done < progress.total; progress.done++) {
        const json_t *job = json_array_get(agenda->jobs, progress.done);
        progress.name = json_text(json_object_get(job, "stanza"), "name");
        progress_show(&progress, 0);
        supervise(job, &watch, document);
    }
    progress_erase(&progress);
    return document;
}

static bool is_same_failure(const json_t *a, const json_t *b) {
    return json_equal(json_object_get(a, "op"), json_object_get(b, "op")) &&
           json_equal(json_object_get(a, "error"), json_object_get(b, "error"));
}

/* Variants that failed alike share one message. */
static bool report_failures(const json_t *document, GError **error) {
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
    return saved && shown && report_failures(document, error);
}
