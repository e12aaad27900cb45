#include "harness/cli/commands.h"
#include "harness/cli/parse.h"
#include "harness/gate/comparison.h"
#include "reports/comparison.h"
#include "reports/figures.h"
#include "reports/text.h"

static const char examples[] = "Example:\n"
                               "  ulpscope run --cuda 'expf(x) - 1' --math expm1 --json old.json\n"
                               "  ulpscope run --cuda 'expm1f(x)' --math expm1 --json new.json\n"
                               "  ulpscope compare old.json new.json\n";

static void add_heading(GString *out, char side, const char *path, const Results *results) {
    g_autofree char *target = figure_target(&results->environment);
    g_autofree char *name = g_filename_display_name(path);
    text_wrap(out, 0, "%c: %s%s%s", side, name, target ? ", " : "", target ? target : "");
}

bool command_compare(char **arguments, GError **error) {
    const GOptionEntry entries[] = {G_OPTION_ENTRY_NULL};
    g_auto(GStrv) paths =
        command_parse(arguments, "A.json B.json",
                      "Shows what got better and what got worse from A to B, by input region.",
                      examples, entries, error);
    if (!paths)
        return false;
    if (g_strv_length(paths) != 2)
        return fail(error, "compare takes two results files: ulpscope compare A.json B.json");
    g_auto(Results) a = {0};
    g_auto(Results) b = {0};
    if (!results_read(paths[0], &a, error) || !results_read(paths[1], &b, error))
        return false;
    g_auto(RowOutcomes) outcomes = comparison_between(&a, &b);
    g_autofree char *text = comparison_text(&outcomes);
    if (!text)
        return fail(error, "%s and %s have no op, type and variant in common", paths[0], paths[1]);
    g_autoptr(GString) out = g_string_new(NULL);
    add_heading(out, 'A', paths[0], &a);
    add_heading(out, 'B', paths[1], &b);
    g_string_append_printf(out, "\n%s", text);
    return text_print(out->str, error);
}
