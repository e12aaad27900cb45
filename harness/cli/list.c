#include "base/output.h"
#include "harness/catalog/catalog.h"
#include "harness/cli/commands.h"
#include "reports/results.h"

static json_t *words_json(GStrv owned) {
    g_auto(GStrv) words = owned;
    return json_from_strings(words);
}

static json_t *describe(const json_t *stanza) {
    json_t *types = json_array();
    for (const Format *format = formats; format->name; format++)
        if (stanza_has_type(stanza, format))
            json_array_append_new(types, json_string(format->name));
    return json_pack("{ss so so so ss? ss?}", "name", json_text(stanza, "name"), "groups",
                     words_json(catalog_groups(stanza)), "dtypes", types, "aliases",
                     words_json(stanza_words(stanza, "aliases")), "math", json_text(stanza, "math"),
                     "param", json_text(stanza, "param"));
}

static void add_line(GString *text, const json_t *stanza) {
    static const char *const notes[][2] = {{"math", " "},
                                           {"param", "; with "},
                                           {"aliases", "; also named "},
                                           {"groups", "; also in "},
                                           {"dtypes", "; for "},
                                           {"replaces", "; in place of the built-in "}};
    g_string_append_printf(text, "%-20s %-11s", json_text(stanza, "name"),
                           json_text(stanza, "group"));
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        if (json_text(stanza, notes[i][0]))
            g_string_append_printf(text, "%s%s", notes[i][1], json_text(stanza, notes[i][0]));
    g_string_append_c(text, '\n');
}

bool command_list(char **arguments, GError **error) {
    g_autofree char *json = NULL;
    g_auto(GStrv) files = NULL;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_FILENAME, &json, "Write the list as JSON; - is standard output",
         "FILE"},
        {"ops", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, "Add the ops of this file", "FILE"},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) rest = command_parse(
        arguments, NULL, "Shows the ops, their groups and their formulas.",
        "Examples:\n  ulpscope list\n  ulpscope list --ops mine.ini --json -\n", entries, error);
    if (!rest)
        return false;
    if (rest[0])
        return fail(error, "list takes no argument such as '%s'", rest[0]);
    g_autoptr(json_t) catalog = catalog_load(files, NULL, error);
    if (!catalog)
        return false;

    g_autoptr(json_t) document = json_pack("{s[]}", "ops");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%-20s %-11s %s\n", "op", "group", "math");
    for (size_t i = 0; i < json_array_size(catalog); i++) {
        json_array_append_new(json_object_get(document, "ops"),
                              describe(json_array_get(catalog, i)));
        add_line(text, json_array_get(catalog, i));
    }
    return json ? output_check(json, error) && results_write(document, json, error)
                : output_write("-", text->str, error);
}
