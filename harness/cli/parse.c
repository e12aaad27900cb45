#include "harness/cli/parse.h"

static bool takes_one_value(const GOptionEntry *entry) {
    return entry->arg == G_OPTION_ARG_STRING || entry->arg == G_OPTION_ARG_FILENAME;
}

/* GLib would keep the last of an option's values, and drop the others without a word. */
static bool keep_one_value(const GOptionEntry *entry, GStrv values, GError **error) {
    if (g_str_equal(entry->arg_description, "LIST")) {
        *(char **)entry->arg_data = g_strjoinv(",", values);
        return true;
    }
    for (char **value = values; *value; value++)
        if (!g_str_equal(*value, values[0]))
            return fail(error, "--%s is given twice, as '%s' and as '%s', but takes one value",
                        entry->long_name, values[0], *value);
    *(char **)entry->arg_data = g_strdup(values[0]);
    return true;
}

GStrv command_parse(char **arguments, const char *usage, const char *summary, const char *examples,
                    const GOptionEntry *entries, GError **error) {
    size_t count = 0;
    while (entries[count].long_name)
        count++;
    g_autofree GOptionEntry *repeatable = g_memdup2(entries, (count + 1) * sizeof *entries);
    g_autofree GStrv *values = g_new0(GStrv, count + 1);
    for (size_t i = 0; i < count; i++) {
        if (!takes_one_value(&entries[i]))
            continue;
        repeatable[i].arg = entries[i].arg == G_OPTION_ARG_STRING ? G_OPTION_ARG_STRING_ARRAY
                                                                  : G_OPTION_ARG_FILENAME_ARRAY;
        repeatable[i].arg_data = &values[i];
    }
    g_autofree char *name = g_strconcat("ulpscope ", arguments[0], NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, repeatable, NULL);
    g_auto(GStrv) remaining = g_strdupv(arguments);
    bool parsed = g_option_context_parse_strv(context, &remaining, error);
    for (size_t i = 0; i < count; i++) {
        if (parsed && values[i])
            parsed = keep_one_value(&entries[i], values[i], error);
        g_strfreev(values[i]);
    }
    if (!parsed) {
        g_prefix_error(error, "%s: ", arguments[0]);
        return NULL;
    }
    return g_strdupv(remaining + 1 + (g_strcmp0(remaining[1], "--") == 0));
}
