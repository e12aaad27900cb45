#include "harness/catalog/catalog.h"

#include "base/embedded.h"
#include "base/strings.h"
#include "harness/catalog/ops_file.h"

static bool read_built_in(Stanzas *stanzas, GError **error) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, "kernels/ops/") &&
            !ops_file_parse(stanzas, file->path, file->text, error))
            return false;
    FOR_EACH (stanza, *stanzas)
        (*stanza)->built_in = true;
    return true;
}

Catalog *catalog_load(char *const *paths, Stanza *own, GError **error) {
    g_autoptr(Catalog) catalog = g_new0(Catalog, 1);
    if (!read_built_in(&catalog->stanzas, error))
        return NULL;
    size_t count = strings_count(paths);
    for (size_t i = 0; i < count; i++)
        if (!ops_file_read(&catalog->stanzas, paths[i], error))
            return NULL;
    if (!name_index_init(&catalog->names, &catalog->stanzas, error) ||
        !links_resolve(&catalog->stanzas, own, &catalog->names, error))
        return NULL;
    return g_steal_pointer(&catalog);
}

void catalog_free(Catalog *catalog) {
    if (!catalog)
        return;
    name_index_clear(&catalog->names);
    stanzas_clear(&catalog->stanzas);
    g_free(catalog);
}

/* Edits between two words, with a swap of neighbours as one. Long words are cut short. */
static size_t distance(const char *a, const char *b) {
    enum { LONGEST = 32 };
    size_t rows = strnlen(a, LONGEST);
    size_t columns = strnlen(b, LONGEST);
    size_t edits[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
                best = MIN(MIN(edits[i - 1][j], edits[i][j - 1]) + 1, edits[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

/* Tries one of the catalog's names, and then the group of its op. The first of equals stays. */
static void try_name(const Catalog *catalog, const char *name, const char *wanted, char **nearest) {
    const char *words[] = {name, name_index_find(&catalog->names, name)->group};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (distance(wanted, words[i]) < distance(wanted, *nearest)) {
            g_free(*nearest);
            *nearest = g_strdup(words[i]);
        }
    }
}

static char *nearest_name(const Catalog *catalog, const char *wanted) {
    char *nearest = g_strdup("all");
    FOR_EACH (stanza, catalog->stanzas) {
        try_name(catalog, (*stanza)->name, wanted, &nearest);
        g_auto(GStrv) aliases = stanza_words(*stanza, KEY_ALIASES);
        for (char **alias = aliases; *alias; alias++)
            try_name(catalog, *alias, wanted, &nearest);
    }
    return nearest;
}

static bool is_in_group(const Stanza *stanza, const char *group) {
    g_auto(GStrv) groups = stanza_groups(stanza);
    return g_str_equal(group, "all") || strings_contain(groups, group);
}

bool catalog_knows(const Catalog *catalog, const char *name) {
    if (name_index_find(&catalog->names, name))
        return true;
    FOR_EACH (stanza, catalog->stanzas)
        if (is_in_group(*stanza, name))
            return true;
    return false;
}

/* Copies of stanzas, each name once, in the order in which they were first asked for. */
typedef struct {
    const Catalog *catalog;
    Stanzas *copies;
    GHashTable *by_name;
} Picking;

/* A user's stanza is picked in place of the built-in one whose name it has. */
static void pick(Picking *picking, const Stanza *stanza) {
    if (g_hash_table_contains(picking->by_name, stanza->name))
        return;
    const Stanza *owner = name_index_find(&picking->catalog->names, stanza->name);
    Stanza *copy = stanza_copy(g_str_equal(owner->name, stanza->name) ? owner : stanza);
    stanzas_take(picking->copies, copy);
    g_hash_table_insert(picking->by_name, copy->name, copy);
}

static bool pick_named(Picking *picking, const char *name, GError **error) {
    const Catalog *catalog = picking->catalog;
    if (!catalog_knows(catalog, name)) {
        g_autofree char *nearest = nearest_name(catalog, name);
        return fail(error, "unknown op '%s'; did you mean '%s'? `ulpscope list` shows all", name,
                    nearest);
    }
    const Stanza *named = name_index_find(&catalog->names, name);
    if (named) {
        pick(picking, named);
        return true;
    }
    FOR_EACH (stanza, catalog->stanzas)
        if (is_in_group(*stanza, name))
            pick(picking, *stanza);
    return true;
}

static bool pick_default(Picking *picking, GError **error) {
    FOR_EACH (stanza, picking->catalog->stanzas)
        if (!(*stanza)->built_in)
            pick(picking, *stanza);
    return g_hash_table_size(picking->by_name) > 0 || pick_named(picking, "core", error);
}

static bool pick_own(Picking *picking, const Stanza *own, GError **error) {
    const Stanza *namesake = g_hash_table_lookup(picking->by_name, own->name);
    if (namesake)
        return name_is_taken(own->name, own, namesake, error);
    stanzas_take(picking->copies, stanza_copy(own));
    return true;
}

/* A step's own keys come before those of its chain. */
static bool apply_build_keys(Stanza *stanza, GError **error) {
    FOR_EACH (step, stanza->steps)
        if (!apply_build_keys(step->stanza, error))
            return false;
    BuildRequest request = {.flags = stanza_text(stanza, KEY_FLAGS),
                            .include = stanza_text(stanza, KEY_INCLUDE),
                            .source = stanza_text(stanza, KEY_SOURCE),
                            .compute = stanza_text(stanza, KEY_COMPUTE),
                            .folder = stanza->folder};
    if (stanza_add_build(stanza, &request, error))
        return true;
    stanza_prefix_error(stanza, error);
    return false;
}

bool catalog_select(const Catalog *catalog, char *const *names, const Stanza *own, Stanzas *chosen,
                    GError **error) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Picking picking = {catalog, chosen, by_name};
    size_t first = chosen->count;
    size_t count = strings_count(names);
    for (size_t i = 0; i < count; i++)
        if (!pick_named(&picking, names[i], error))
            return false;
    if (own && !pick_own(&picking, own, error))
        return false;
    if (!own && count == 0 && !pick_default(&picking, error))
        return false;
    for (size_t i = first; i < chosen->count; i++)
        if (!apply_build_keys(chosen->at[i], error))
            return false;
    return true;
}
