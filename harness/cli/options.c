#include "harness/cli/options.h"

#include "harness/cli/parse.h"

static const GOptionArg argument_kinds[] = {[OPTION_FLAG] = G_OPTION_ARG_NONE,
                                            [OPTION_TEXT] = G_OPTION_ARG_STRING,
                                            [OPTION_PATH] = G_OPTION_ARG_FILENAME,
                                            [OPTION_TEXTS] = G_OPTION_ARG_STRING_ARRAY,
                                            [OPTION_PATHS] = G_OPTION_ARG_FILENAME_ARRAY,
                                            [OPTION_OP_KEY] = G_OPTION_ARG_STRING_ARRAY,
                                            [OPTION_BUILD_KEY] = G_OPTION_ARG_STRING_ARRAY};

bool options_parse(Options *options, OptionScope scope, char **arguments, const GOptionEntry *own,
                   const char *summary, const char *examples, GError **error) {
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    FOR_EACH (option, option_table) {
        if (option->scope != SCOPE_COMMON && option->scope != scope)
            continue;
        GOptionEntry entry = {.long_name = option->name,
                              .arg = argument_kinds[option->kind],
                              .arg_data = option_member(option, options),
                              .description = option->help,
                              .arg_description = option->placeholder};
        g_array_append_val(entries, entry);
    }
    options->names = command_parse(arguments, "[OP|GROUP...]", summary, examples,
                                   (const GOptionEntry *)entries->data, error);
    return options->names != NULL;
}
