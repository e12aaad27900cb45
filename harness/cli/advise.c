#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/runner.h"
#include "harness/gate/advice.h"
#include "reports/advice_text.h"

static const char examples[] =
    "Examples:\n"
    "  ulpscope advise activations\n"
    "  ulpscope advise sin --range -1e5:1e5 --tolerance torch\n"
    "  ulpscope advise --cuda 'x / (1 + expf(-x))' --math silu --max-ulp 8\n";

bool command_advise(char **arguments, GError **error) {
    g_auto(Selection) selection = {
        .purpose = PURPOSE_ADVICE, .first_variants = advice_variants, .without_fast_math = TRUE};
    g_autofree char *json = NULL;
    const GOptionEntry own[] = {{"json", 0, 0, G_OPTION_ARG_FILENAME, &json,
                                 "Write the advice and results; - is standard output", "FILE"},
                                G_OPTION_ENTRY_NULL};
    g_auto(GStrv) names = selection_parse(
        &selection, arguments, own,
        "Says whether fast math is safe for each op, which part of it is to blame, what it gains,\n"
        "and what to use instead. The default tolerance is precise's error plus 4 ULP, or 1 ULP\n"
        "in 16-bit types, and no new fault.",
        examples, error);
    g_auto(Agenda) agenda = {0};
    if (!names || (json && !output_check(json, error)) ||
        !agenda_init(&selection, names, &agenda, error))
        return false;
    g_autoptr(json_t) document = runner_run(&agenda, NULL);
    g_autoptr(GError) lack = NULL;
    advice_add(document, &lack);
    g_autofree char *text = advice_render(document);
    return runner_deliver(document, json, text, NULL, error) && runner_check(document, error) &&
           (!lack || fail(error, "%s", lack->message));
}
