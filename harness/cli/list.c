#include "base/output.h"
#include "harness/catalog/catalog.h"
#include "harness/cli/commands.h"
#include "reports/results.h"

static json_t *describe(const json_t *stanza) {
    json_t *aliases = json_array();
    g_auto(GStrv) names = catalog_aliases(stanza);
    for (char **name = names; *name; name++)
        json_array_append_new(aliases, json_string(*name));
    return json_pack("{ss s[s] s[s] so ss? ss?}", "name", json_text(stanza, "name"), "groups",
                     json_text(stanza, "group"), "dtypes", "f32", "aliases", aliases, "math",
                     json_text(stanza, "math"), "param", json_text(stanza, "param"));
}

static void add_line(GString *text, const json_t *stanza) {
    const char *aliases = json_text(stanza, "aliases");
    const char *math = json_text(stanza, "math");
    const char *parameters = json_text(stanza, "param");
    g_autofree char *names = g_strdup_printf("%s%s%s", json_text(stanza, "name"),
                                             aliases ? ", " : "", aliases ? aliases : "");
    g_string_append_printf(text, "%-16s %-8s %s%s%s\n", names, json_text(stanza, "group"),
                           math ? math : "", parameters ? "  with " : "",
                           parameters ? parameters : "");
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
        arguments, NULL, "Shows the ops, their groups and their formulas.", NULL, entries, error);
    if (!rest)
        return false;
    if (rest[0])
        return fail(error, "list takes no argument such as '%s'", rest[0]);
    g_autoptr(json_t) catalog = catalog_load(files, error);
    if (!catalog)
        return false;

    g_autoptr(json_t) document = json_pack("{s[]}", "ops");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%-16s %-8s %s\n", "op", "group", "math");
    for (size_t i = 0; i < json_array_size(catalog); i++) {
        json_array_append_new(json_object_get(document, "ops"),
                              describe(json_array_get(catalog, i)));
        add_line(text, json_array_get(catalog, i));
    }
    return json ? output_check(json, error) && results_write(document, json, error)
                : output_write("-", text->str, error);
}
