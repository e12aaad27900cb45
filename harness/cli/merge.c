#include "harness/run/merge.h"
#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/parse.h"
#include "harness/judge/row.h"
#include "harness/run/delivery.h"
#include "reports/terminal.h"

static const char examples[] = "Example:\n"
                               "  ulpscope run exp --exhaustive --shard 1/2 --json 1.json\n"
                               "  ulpscope run exp --exhaustive --shard 2/2 --json 2.json\n"
                               "  ulpscope merge 1.json 2.json --json exp.json\n";

bool command_merge(char **arguments, GError **error) {
    g_autofree char *json = NULL;
    const GOptionEntry entries[] = {{"json", 0, 0, G_OPTION_ARG_FILENAME, &json,
                                     "Write the results; - is standard output", "FILE"},
                                    G_OPTION_ENTRY_NULL};
    g_auto(GStrv) paths = command_parse(
        arguments, "PART.json...", "Joins the shards of a run into exactly the results of one run.",
        examples, entries, error);
    if (!paths || (json && !output_check(json, error)))
        return false;
    if (!*paths)
        return fail(error,
                    "merge needs the shards' results: ulpscope merge PART.json... --json FILE");
    g_auto(Results) merged = {0};
    if (!merge_shards(paths, &merged, error))
        return false;
    g_autofree char *table = terminal_render(&merged);
    return delivery_write(&merged, json, table, NULL, error);
}
