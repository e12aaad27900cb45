#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"
#include "harness/run/delivery.h"
#include "harness/run/runner.h"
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
    g_auto(Options) options = {0};
    g_autofree char *json = NULL;
    gboolean resume = FALSE;
    // clang-format off
    const GOptionEntry own[] = {
        {"json", 0, 0, G_OPTION_ARG_FILENAME, &json, "Write the results; - is standard output", "FILE"},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &resume, "Finish this same command after it was interrupted", NULL},
        G_OPTION_ENTRY_NULL};
    // clang-format on
    if (!options_parse(
            &options, SCOPE_SHARD, arguments, own,
            "Measures accuracy against MPFR, and cost. The default is the core group, on a sample.",
            examples, error))
        return false;
    g_auto(Run) run = {0};
    g_auto(Journal) journal = {0};
    if ((json && !output_check(json, error)) || !run_init(&run, &options, PURPOSE_RUN, error) ||
        !journal_open(&journal, &run, json, resume, error))
        return false;
    g_auto(Results) results = runner_run(&run, &journal);
    g_autofree char *table = terminal_render(&results);
    return delivery_write(&results, json, table, &journal, error) &&
           delivery_check(&results, error);
}
