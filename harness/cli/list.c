#include "base/output.h"
#include "harness/catalog/catalog.h"
#include "harness/cli/commands.h"
#include "harness/cli/parse.h"
#include "model/listing.h"

static ListedOp describe(const Stanza *stanza) {
    g_autoptr(GStrvBuilder) dtypes = g_strv_builder_new();
    for (const Format *format = formats; format->name; format++)
        if (stanza_has_type(stanza, format))
            g_strv_builder_add(dtypes, format->name);
    return (ListedOp){.name = g_strdup(stanza->name),
                      .groups = stanza_groups(stanza),
                      .dtypes = g_strv_builder_end(dtypes),
                      .aliases = stanza_words(stanza, KEY_ALIASES),
                      .math = g_strdup(stanza_text(stanza, KEY_MATH)),
                      .param = g_strdup(stanza_text(stanza, KEY_PARAM))};
}

static bool save_listing(const Catalog *catalog, const char *path, GError **error) {
    g_auto(Listing) listing = {0};
    FOR_EACH (stanza, catalog->stanzas)
        LIST_ADD(listing.ops, describe(*stanza));
    return output_check(path, error) && model_save(&listing_type, &listing, path, error);
}

static void add_note(GString *text, const char *lead, const char *note) {
    if (note)
        g_string_append_printf(text, "%s%s", lead, note);
}

static void add_line(GString *text, const Stanza *stanza) {
    g_string_append_printf(text, "%-20s %-11s", stanza->name, stanza->group);
    add_note(text, " ", stanza_text(stanza, KEY_MATH));
    add_note(text, "; with ", stanza_text(stanza, KEY_PARAM));
    add_note(text, "; also named ", stanza_text(stanza, KEY_ALIASES));
    add_note(text, "; also in ", stanza_text(stanza, KEY_GROUPS));
    add_note(text, "; for ", stanza_text(stanza, KEY_DTYPES));
    add_note(text, "; in place of the built-in ", stanza->replaces);
    g_string_append_c(text, '\n');
}

static bool print_table(const Catalog *catalog, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%-20s %-11s %s\n", "op", "group", "math");
    FOR_EACH (stanza, catalog->stanzas)
        add_line(text, *stanza);
    return output_write("-", text->str, error);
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
    g_autoptr(Catalog) catalog = catalog_load(files, NULL, error);
    if (!catalog)
        return false;
    return json ? save_listing(catalog, json, error) : print_table(catalog, error);
}
