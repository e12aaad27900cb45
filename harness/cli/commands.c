#include "harness/cli/commands.h"

GStrv command_parse(char **arguments, const char *usage, const char *summary, const char *examples,
                    const GOptionEntry *entries, GError **error) {
    g_autofree char *name = g_strconcat("ulpscope ", arguments[0], NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) remaining = g_strdupv(arguments);
    if (!g_option_context_parse_strv(context, &remaining, error)) {
        g_prefix_error(error, "%s: ", arguments[0]);
        return NULL;
    }
    return g_strdupv(remaining + 1 + (g_strcmp0(remaining[1], "--") == 0));
}
