#include "harness/run/stored_options.h"

#include "base/strings.h"
#include "harness/catalog/catalog.h"

/* Other flags could bring in code, or choose the program that compiles. */
static bool check_flags(const Options *stored, GError **error) {
    static const char harmless[] =
        "^(\\s*(--?(use_fast_math|(ftz|prec-div|prec-sqrt|fmad)[= ](true|"
        "false))|-O\\d)(?=\\s|$))*\\s*\\z";
    g_autofree char *flags = options_key(stored, "flags");
    if (!flags || g_regex_match_simple(harmless, flags, 0, 0))
        return true;
    return fail(error,
                "the baseline was made with --flags '%s', which must be given again, since a "
                "file may not bring in code",
                flags);
}

/* A file of which the names select nothing can only have been given for its ops to be added. Any
 * other may have ops that were left out on purpose. */
static void add_unused_files(Options *options, const Catalog *catalog) {
    g_auto(Stanzas) chosen = {0};
    if (!catalog_select(catalog, options->names, NULL, &chosen, NULL))
        return;
    g_autoptr(GHashTable) chosen_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) used_files = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (stanza, chosen) {
        g_hash_table_add(chosen_names, (*stanza)->name);
        if ((*stanza)->file)
            g_hash_table_add(used_files, (*stanza)->file);
    }
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GStrvBuilder) left_out = g_strv_builder_new();
    g_strv_builder_addv(names, (const char **)options->names);
    FOR_EACH (each, catalog->stanzas) {
        const Stanza *stanza = *each;
        if (stanza->built_in || g_hash_table_contains(chosen_names, stanza->name))
            continue;
        bool file_is_used = stanza->file && g_hash_table_contains(used_files, stanza->file);
        g_strv_builder_add(file_is_used ? left_out : names, stanza->name);
    }
    g_strfreev(options->names);
    options->names = g_strv_builder_end(names);
    options->left_out = g_strv_builder_end(left_out);
}

static bool take_names(Options *options, const Options *stored, GError **error) {
    g_autoptr(Catalog) catalog = catalog_load(options->files, NULL, error);
    if (!catalog)
        return false;
    g_autoptr(GStrvBuilder) known = g_strv_builder_new();
    for (char **name = stored->names; name && *name; name++)
        if (catalog_knows(catalog, *name))
            g_strv_builder_add(known, *name);
    g_strfreev(options->names);
    options->names = g_strv_builder_end(known);
    if (options->names[0])
        add_unused_files(options, catalog);
    return true;
}

bool stored_options_apply(Options *options, const Options *stored, GError **error) {
    if (!options->flags && !check_flags(stored, error))
        return false;
    options_fill_in(options, stored);
    return strings_count(options->names) > 0 || take_names(options, stored, error);
}
