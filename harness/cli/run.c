#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/runner.h"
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

bool command_run(char **arguments, GError **error) {
    g_auto(Selection) selection = {0};
    g_autofree char *json = NULL;
    gboolean resume = FALSE;
    // clang-format off
    const GOptionEntry own[] = {
        {"json", 0, 0, G_OPTION_ARG_FILENAME, &json, "Write the results; - is standard output", "FILE"},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &resume, "Finish this same command after it was interrupted", NULL},
        {"shard", 0, 0, G_OPTION_ARG_STRING, &selection.shard, "Do part I of N, from 1; `merge` joins the parts", "I/N"},
        G_OPTION_ENTRY_NULL};
    // clang-format on
    g_auto(GStrv) names = selection_parse(
        &selection, arguments, own,
        "Measures accuracy against MPFR, and cost. The default is the core group, on a sample.",
        examples, error);
    g_auto(Agenda) agenda = {0};
    g_auto(Journal) journal = {0};
    if (!names || (json && !output_check(json, error)) ||
        !agenda_init(&selection, names, &agenda, error) ||
        !journal_open(&journal, json, resume, agenda.environment, agenda.jobs, error))
        return false;
    g_autoptr(json_t) document = runner_run(&agenda, &journal);
    g_autofree char *table = terminal_render(document);
    return runner_deliver(document, json, table, &journal, error) && runner_check(document, error);
}
