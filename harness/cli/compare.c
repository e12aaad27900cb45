#include "harness/cli/commands.h"
#include "reports/comparison.h"
#include "reports/figures.h"
#include "reports/results.h"
#include "reports/text.h"

static const char examples[] = "Example:\n"
                               "  ulpscope run --cuda 'expf(x) - 1' --math expm1 --json old.json\n"
                               "  ulpscope run --cuda 'expm1f(x)' --math expm1 --json new.json\n"
                               "  ulpscope compare old.json new.json\n";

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
    g_autoptr(json_t) first = results_read(paths[0], error);
    g_autoptr(json_t) second = first ? results_read(paths[1], error) : NULL;
    if (!second)
        return false;
    g_autoptr(json_t) cases = comparison_cases(first, second);
    g_autofree char *text = comparison_text(cases);
    if (!text)
        return fail(error, "%s and %s have no op, type and variant in common", paths[0], paths[1]);
    g_autoptr(GString) out = g_string_new(NULL);
    for (int side = 0; side < 2; side++) {
        g_autofree char *target =
            figure_target(json_object_get(side ? second : first, "environment"));
        g_autofree char *name = g_filename_display_name(paths[side]);
        text_wrap(out, 0, "%c: %s%s%s", 'A' + side, name, target ? ", " : "", target ? target : "");
    }
    g_string_append_printf(out, "\n%s", text);
    return text_print(out->str, error);
}
