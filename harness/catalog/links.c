#include "harness/catalog/links.h"

enum { MAX_CHAIN_STEPS = 16 };

bool name_is_taken(const char *name, const Stanza *stanza, const Stanza *owner, GError **error) {
    return fail(error, "%s: the name '%s' is already used at %s", stanza->origin, name,
                owner->origin);
}

static bool claim(GHashTable *owners, const char *name, Stanza *stanza, GError **error) {
    const Stanza *owner = g_hash_table_lookup(owners, name);
    if (owner)
        return name_is_taken(name, stanza, owner, error);
    g_hash_table_insert(owners, g_strdup(name), stanza);
    return true;
}

static bool claim_names(GHashTable *owners, Stanza *stanza, GError **error) {
    if (!claim(owners, stanza->name, stanza, error))
        return false;
    g_auto(GStrv) aliases = stanza_words(stanza, KEY_ALIASES);
    for (char **alias = aliases; *alias; alias++)
        if (!claim(owners, *alias, stanza, error))
            return false;
    return true;
}

bool name_index_init(NameIndex *index, const Stanzas *stanzas, GError **error) {
    index->built_in = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    index->users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (stanza, *stanzas)
        if (!claim_names((*stanza)->built_in ? index->built_in : index->users, *stanza, error))
            return false;
    return true;
}

void name_index_clear(NameIndex *index) {
    g_clear_pointer(&index->built_in, g_hash_table_unref);
    g_clear_pointer(&index->users, g_hash_table_unref);
}

Stanza *name_index_find(const NameIndex *index, const char *name) {
    Stanza *users = g_hash_table_lookup(index->users, name);
    return users ? users : g_hash_table_lookup(index->built_in, name);
}

/* A built-in stanza means the built-in op by a name, and so does a user's that has that name. */
static Stanza *referred_to(const Stanza *stanza, const char *name, const NameIndex *index) {
    Stanza *owner = name_index_find(index, name);
    if (owner == stanza || stanza->built_in)
        return g_hash_table_lookup(index->built_in, name);
    return owner;
}

/* Reads names and values in turn. A name that is repeated has its last value. */
static bool read_step_params(Settings *params, char *const *words) {
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *const *word = words; *word && **word; word += 2) {
        if (!word[1] || !*word[1])
            return false;
        if (g_hash_table_insert(values, word[0], word[1]))
            LIST_NEW(*params)->name = g_strdup(word[0]);
    }
    FOR_EACH (param, *params)
        param->text = g_strdup(g_hash_table_lookup(values, param->name));
    return true;
}

static bool add_step(Stanza *chain, const char *text, const NameIndex *index, GError **error) {
    g_auto(GStrv) words = g_regex_split_simple("[\\s()=]+", text, 0, 0);
    const Stanza *named = words[0] ? referred_to(chain, words[0], index) : NULL;
    if (!named || stanza_text(named, KEY_CHAIN))
        return fail(error, "the step '%s' is not an op, or is a chain itself", text);
    StanzaStep *step = LIST_NEW(chain->steps);
    step->stanza = stanza_copy(named);
    return read_step_params(&step->params, words + 1) ||
           fail(error, "the step '%s' should read op(NAME=VALUE ...)", text);
}

static bool link_chain(Stanza *chain, const NameIndex *index, GError **error) {
    g_auto(GStrv) texts = g_strsplit(stanza_text(chain, KEY_CHAIN), ",", 0);
    if (g_strv_length(texts) > MAX_CHAIN_STEPS)
        return fail(error, "a chain can have at most %d steps", MAX_CHAIN_STEPS);
    for (char **text = texts; *text; text++)
        if (!add_step(chain, g_strstrip(*text), index, error))
            return false;
    return true;
}

/* Adds the lender's parameters that the stanza does not declare itself. */
static void borrow_parameters(Stanza *stanza, const StanzaEntry *lent) {
    const StanzaEntry *entry = stanza_entry(stanza, KEY_PARAM, lent->type);
    const char *own = entry ? entry->text : NULL;
    g_autoptr(GString) all = g_string_new(own);
    g_auto(GStrv) declarations = g_strsplit(lent->text, ",", 0);
    for (char **declaration = declarations; *declaration; declaration++) {
        g_auto(GStrv) match = g_regex_split_simple("(\\w+)\\s*=", *declaration, 0, 0);
        if (g_strv_length(match) < 2 || !stanza_mentions(own, match[1]))
            g_string_append_printf(all, "%s%s", all->len > 0 ? "," : "", *declaration);
    }
    stanza_set_typed(stanza, KEY_PARAM, lent->type, all->str);
}

static void borrow_entries(Stanza *stanza, const Stanza *lender) {
    FOR_EACH (lent, lender->entries) {
        if (!key_rules[lent->key].borrowed)
            continue;
        if (lent->key == KEY_PARAM) {
            borrow_parameters(stanza, lent);
        } else if (!stanza_entry(stanza, lent->key, lent->type)) {
            stanza_set_typed(stanza, lent->key, lent->type, lent->text);
            stanza->borrows_typical |= lent->key == KEY_TYPICAL;
        }
    }
}

/* The op that the stanza's `math` is the name of, or NULL. */
static Stanza *lender_of(const Stanza *stanza, const NameIndex *index) {
    const char *name = stanza_text(stanza, KEY_MATH);
    Stanza *lender = name ? referred_to(stanza, name, index) : NULL;
    if (!lender || g_str_equal(name, "x") || g_str_equal(name, "y") ||
        stanza_mentions(stanza_text(stanza, KEY_PARAM), name))
        return NULL;
    return lender;
}

/* If `math` is the name of another op, the stanza takes over what defines that op's values. That op
 * may borrow in its turn, so the last of the line lends first. */
static void borrow_math(Stanza *stanza, const NameIndex *index) {
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    while (stanza) {
        g_ptr_array_add(line, stanza);
        Stanza *lender = lender_of(stanza, index);
        /* With the key gone first, stanzas that name each other end up without one. */
        if (lender)
            stanza_set(stanza, KEY_MATH, NULL);
        stanza = lender;
    }
    for (guint i = line->len - 1; i > 0; i--)
        borrow_entries(line->pdata[i - 1], line->pdata[i]);
}

bool links_resolve(const Stanzas *stanzas, Stanza *own, const NameIndex *index, GError **error) {
    if (own)
        borrow_math(own, index);
    FOR_EACH (stanza, *stanzas)
        borrow_math(*stanza, index);
    for (size_t i = 0; i < stanzas->count; i++) {
        Stanza *stanza = stanzas->at[i];
        const Stanza *namesake = g_hash_table_lookup(index->built_in, stanza->name);
        if (namesake && namesake != stanza)
            stanza->replaces = g_strdup(namesake->name);
        if (stanza_text(stanza, KEY_CHAIN) && !link_chain(stanza, index, error)) {
            g_prefix_error(error, "%s: ", stanza->origin);
            return false;
        }
    }
    return true;
}
