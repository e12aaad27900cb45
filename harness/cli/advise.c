#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"
#include "harness/gate/advice.h"
#include "harness/run/delivery.h"
#include "harness/run/runner.h"
#include "reports/advice_text.h"

static const char examples[] =
    "Examples:\n"
    "  ulpscope advise activations\n"
    "  ulpscope advise sin --range -1e5:1e5 --tolerance torch\n"
    "  ulpscope advise --cuda 'x / (1 + expf(-x))' --math silu --max-ulp 8\n";

bool command_advise(char **arguments, GError **error) {
    g_auto(Options) options = {.without_fast_math = TRUE};
    g_autofree char *json = NULL;
    const GOptionEntry own[] = {{"json", 0, 0, G_OPTION_ARG_FILENAME, &json,
                                 "Write the advice and results; - is standard output", "FILE"},
                                G_OPTION_ENTRY_NULL};
    if (!options_parse(&options, SCOPE_TOLERANCE, arguments, own,
                       "Says whether fast math is safe for each op, which part of it is to blame, "
                       "what it gains,\n"
                       "and what to use instead. The default tolerance is precise's error plus 4 "
                       "ULP, or 1 ULP\n"
                       "in 16-bit types, and no new fault.",
                       examples, error))
        return false;
    g_auto(Run) run = {0};
    if ((json && !output_check(json, error)) || !run_init(&run, &options, PURPOSE_ADVICE, error))
        return false;
    g_auto(Results) results = runner_run(&run, NULL);
    g_autoptr(GError) lack = NULL;
    advice_add(&results, &lack);
    g_autofree char *text = advice_render(&results);
    return delivery_write(&results, json, text, NULL, error) && delivery_check(&results, error) &&
           (!lack || fail(error, "%s", lack->message));
}
