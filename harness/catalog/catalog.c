#include "harness/catalog/catalog.h"

#include "base/embedded.h"
#include "harness/catalog/settings.h"

static const char built_in[] = "kernels/ops/";

GStrv catalog_groups(const json_t *stanza) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) others = stanza_words(stanza, "groups");
    g_strv_builder_add(builder, json_text(stanza, "group"));
    g_strv_builder_addv(builder, (const char **)others);
    return g_strv_builder_end(builder);
}

static bool claim(json_t *owners, const char *name, json_t *stanza, GError **error) {
    const json_t *owner = json_object_get(owners, name);
    if (owner)
        return fail(error, "%s: the name '%s' is already used at %s", json_text(stanza, "origin"),
                    name, json_text(owner, "origin"));
    json_object_set(owners, name, stanza);
    return true;
}

/* Maps each name and alias to its stanza, among the built-in ones or among the user's. */
static json_t *index_some(const json_t *catalog, bool built_in_ones, GError **error) {
    g_autoptr(json_t) owners = json_object();
    for (size_t i = 0; i < json_array_size(catalog); i++) {
        json_t *stanza = json_array_get(catalog, i);
        if (json_flag(stanza, "built_in") != built_in_ones)
            continue;
        if (!claim(owners, json_text(stanza, "name"), stanza, error))
            return NULL;
        g_auto(GStrv) aliases = stanza_words(stanza, "aliases");
        for (char **alias = aliases; *alias; alias++)
            if (!claim(owners, *alias, stanza, error))
                return NULL;
    }
    return g_steal_pointer(&owners);
}

/* The same among all. A name that the user has taken is the user's. */
static json_t *index_names(const json_t *catalog, GError **error) {
    json_t *users = index_some(catalog, false, error);
    json_t *owners = users ? index_some(catalog, true, error) : NULL;
    json_object_update_new(owners, users);
    return owners;
}

/* A built-in stanza means the built-in op by a name, and so does a user's that has taken the name.
 */
static json_t *referred_to(const json_t *stanza, const char *name, const json_t *owners,
                           const json_t *built_ins) {
    json_t *owner = json_object_get(owners, name);
    return owner == stanza || json_flag(stanza, "built_in") ? json_object_get(built_ins, name)
                                                            : owner;
}

/* Gives a chain its "steps": for each of `op` or `op(NAME=VALUE ...)`, the stanza and the values.
 */
static bool link_chain(json_t *stanza, const json_t *owners, const json_t *built_ins,
                       GError **error) {
    g_auto(GStrv) texts = g_strsplit(json_text(stanza, "chain"), ",", 0);
    json_t *steps = json_array();
    json_object_set_new(stanza, "steps", steps);
    if (g_strv_length(texts) > CHAIN_MAX_STEPS)
        return fail(error, "a chain can have at most %d steps", CHAIN_MAX_STEPS);
    for (char **text = texts; *text; text++) {
        g_auto(GStrv) words = g_regex_split_simple("[\\s()=]+", g_strstrip(*text), 0, 0);
        json_t *step = words[0] ? referred_to(stanza, words[0], owners, built_ins) : NULL;
        if (!step || json_text(step, "chain"))
            return fail(error, "the step '%s' is not an op, or is a chain itself", *text);
        json_t *values = json_object();
        json_array_append_new(
            steps, json_pack("{so so}", "stanza", json_deep_copy(step), "params", values));
        for (char **word = words + 1; *word && **word; word += 2) {
            if (!word[1] || !*word[1])
                return fail(error, "the step '%s' should read op(NAME=VALUE ...)", *text);
            json_object_set_new(values, word[0], json_string(word[1]));
        }
    }
    return true;
}

/* Adds the lender's parameters that the stanza does not declare itself. */
static void borrow_parameters(json_t *stanza, const char *key, const char *lent) {
    const char *own = json_text(stanza, key);
    g_autoptr(GString) all = g_string_new(own);
    g_auto(GStrv) declarations = g_strsplit(lent, ",", 0);
    for (char **declaration = declarations; *declaration; declaration++) {
        g_auto(GStrv) parts = g_regex_split_simple("(\\w+)\\s*=", *declaration, 0, 0);
        if (g_strv_length(parts) < 2 || !stanza_mentions(own, parts[1]))
            g_string_append_printf(all, "%s%s", all->len > 0 ? "," : "", *declaration);
    }
    json_object_set_new(stanza, key, json_string(all->str));
}

/* If `math` is the name of another op, the stanza takes over what defines that op's values. */
static void borrow_math(json_t *stanza, const json_t *owners, const json_t *built_ins) {
    const char *name = json_text(stanza, "math");
    json_t *lender = name ? referred_to(stanza, name, owners, built_ins) : NULL;
    if (!lender || g_str_equal(name, "x") || g_str_equal(name, "y") ||
        stanza_mentions(json_text(stanza, "param"), name))
        return;
    /* With the key gone first, stanzas that name each other end up without one. */
    json_object_del(stanza, "math");
    borrow_math(lender, owners, built_ins);
    const char *key;
    json_t *value;
    json_object_foreach(lender, key, value) {
        if (g_str_has_prefix(key, "param")) {
            borrow_parameters(stanza, key, json_string_value(value));
        } else if (g_regex_match_simple("^(math|typical|hard|opencl)\\b", key, 0, 0) &&
                   !json_object_get(stanza, key)) {
            json_object_set(stanza, key, value);
            if (g_str_has_prefix(key, "typical"))
                json_object_set_new(stanza, "borrows_typical", json_true());
        }
    }
}

/* Resolves the names of ops in each stanza, and marks the user's that have a built-in op's name. */
static bool link_stanzas(const json_t *catalog, json_t *own, GError **error) {
    g_autoptr(json_t) owners = index_names(catalog, error);
    g_autoptr(json_t) built_ins = index_some(catalog, true, NULL);
    if (!owners)
        return false;
    if (own)
        borrow_math(own, owners, built_ins);
    for (size_t i = 0; i < json_array_size(catalog); i++)
        borrow_math(json_array_get(catalog, i), owners, built_ins);
    for (size_t i = 0; i < json_array_size(catalog); i++) {
        json_t *stanza = json_array_get(catalog, i);
        const json_t *namesake = json_object_get(built_ins, json_text(stanza, "name"));
        if (namesake && namesake != stanza)
            json_object_set(stanza, "replaces", json_object_get(namesake, "name"));
        if (json_text(stanza, "chain") && !link_chain(stanza, owners, built_ins, error)) {
            g_prefix_error(error, "%s: ", json_text(stanza, "origin"));
            return false;
        }
    }
    return true;
}

json_t *catalog_load(char *const *paths, json_t *own, GError **error) {
    g_autoptr(json_t) catalog = json_array();
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!g_str_has_prefix(file->path, built_in))
            continue;
        g_autoptr(json_t) stanzas = stanzas_parse(file->path, file->text, error);
        if (!stanzas)
            return NULL;
        for (size_t i = 0; i < json_array_size(stanzas); i++)
            json_object_set_new(json_array_get(stanzas, i), "built_in", json_true());
        json_array_extend(catalog, stanzas);
    }
    for (char *const *path = paths; path && *path; path++) {
        g_autoptr(json_t) stanzas = stanzas_read(*path, error);
        if (!stanzas)
            return NULL;
        json_array_extend(catalog, stanzas);
    }
    return link_stanzas(catalog, own, error) ? g_steal_pointer(&catalog) : NULL;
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

static const char *nearest_name(json_t *owners, const char *wanted) {
    const char *nearest = "all";
    const char *name;
    json_t *stanza;
    json_object_foreach(owners, name, stanza) {
        const char *candidates[] = {name, json_text(stanza, "group")};
        for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
            if (distance(wanted, candidates[i]) < distance(wanted, nearest))
                nearest = candidates[i];
    }
    return nearest;
}

/* `chosen` is an object keyed by name, which keeps the first of repeated stanzas in its place. */
static bool choose(json_t *chosen, const json_t *catalog, json_t *owners, const char *name,
                   GError **error) {
    const json_t *named = json_object_get(owners, name);
    bool found = false;
    for (size_t i = 0; i < json_array_size(catalog); i++) {
        json_t *stanza = json_array_get(catalog, i);
        g_auto(GStrv) groups = catalog_groups(stanza);
        if (named
                ? stanza == named
                : g_str_equal(name, "all") || g_strv_contains((const char *const *)groups, name)) {
            const char *own_name = json_text(stanza, "name");
            json_t *owner = json_object_get(owners, own_name);
            bool replaced = g_str_equal(json_text(owner, "name"), own_name);
            json_object_set(chosen, own_name, replaced ? owner : stanza);
            found = true;
        }
    }
    return found || fail(error, "unknown op '%s'; did you mean '%s'? `ulpscope list` shows all",
                         name, nearest_name(owners, name));
}

bool catalog_knows(const json_t *catalog, const char *name) {
    g_autoptr(json_t) owners = index_names(catalog, NULL);
    g_autoptr(json_t) chosen = json_object();
    return choose(chosen, catalog, owners, name, NULL);
}

/* A step's own settings come before those of its chain. */
static bool apply_own_settings(json_t *stanza, GError **error) {
    const json_t *steps = json_object_get(stanza, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (!apply_own_settings(json_object_get(json_array_get(steps, i), "stanza"), error))
            return false;
    if (settings_apply(stanza, stanza, json_text(stanza, "folder"), error))
        return true;
    stanza_prefix_error(stanza, error);
    return false;
}

json_t *catalog_select(const json_t *catalog, char *const *names, json_t *own, GError **error) {
    g_autoptr(json_t) owners = index_names(catalog, error);
    g_autoptr(json_t) chosen = json_object();
    for (char *const *name = names; *name; name++)
        if (!choose(chosen, catalog, owners, *name, error))
            return NULL;
    for (size_t i = 0; !*names && !own && i < json_array_size(catalog); i++) {
        json_t *stanza = json_array_get(catalog, i);
        if (!json_flag(stanza, "built_in"))
            json_object_set(chosen, json_text(stanza, "name"), stanza);
    }
    if (own && !claim(chosen, json_text(own, "name"), own, error))
        return NULL;
    if (json_object_size(chosen) == 0 && !choose(chosen, catalog, owners, "core", error))
        return NULL;

    g_autoptr(json_t) stanzas = json_array();
    const char *name;
    json_t *stanza;
    json_object_foreach(chosen, name, stanza) {
        json_t *copy = json_deep_copy(stanza);
        json_array_append_new(stanzas, copy);
        if (!apply_own_settings(copy, error))
            return NULL;
    }
    return g_steal_pointer(&stanzas);
}
