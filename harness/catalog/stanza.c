#include "harness/catalog/stanza.h"

Stanza *stanza_new(const char *name, const char *origin) {
    Stanza *stanza = g_new0(Stanza, 1);
    stanza->name = g_strdup(name);
    stanza->origin = g_strdup(origin);
    return stanza;
}

Stanza *stanza_copy(const Stanza *stanza) {
    Stanza *copy = stanza_new(stanza->name, stanza->origin);
    copy->group = g_strdup(stanza->group);
    copy->file = g_strdup(stanza->file);
    copy->folder = g_strdup(stanza->folder);
    copy->built_in = stanza->built_in;
    copy->from_command_line = stanza->from_command_line;
    copy->replaces = g_strdup(stanza->replaces);
    copy->borrows_typical = stanza->borrows_typical;
    copy->build = build_copy(&stanza->build);
    FOR_EACH (entry, stanza->entries)
        stanza_set_typed(copy, entry->key, entry->type, entry->text);
    FOR_EACH (step, stanza->steps)
        LIST_ADD(copy->steps, {stanza_copy(step->stanza), settings_copy(&step->params)});
    return copy;
}

static void entry_clear(StanzaEntry *entry) {
    g_free(entry->type);
    g_free(entry->text);
}

void stanza_free(Stanza *stanza) {
    if (!stanza)
        return;
    FOR_EACH (entry, stanza->entries)
        entry_clear(entry);
    FOR_EACH (step, stanza->steps) {
        stanza_free(step->stanza);
        settings_clear(&step->params);
    }
    build_clear(&stanza->build);
    g_free(stanza->entries.at);
    g_free(stanza->steps.at);
    g_free(stanza->name);
    g_free(stanza->origin);
    g_free(stanza->group);
    g_free(stanza->file);
    g_free(stanza->folder);
    g_free(stanza->replaces);
    g_free(stanza);
}

void stanzas_take(Stanzas *stanzas, Stanza *stanza) {
    Stanza **last = (Stanza **)list_grow(stanzas, sizeof(Stanza *));
    *last = stanza;
}

void stanzas_clear(Stanzas *stanzas) {
    FOR_EACH (stanza, *stanzas)
        stanza_free(*stanza);
    g_free((void *)stanzas->at);
    *stanzas = (Stanzas){0};
}

/* Gives the number of entries if there is no such one. */
static size_t index_of(const Stanza *stanza, StanzaKey key, const char *type) {
    for (size_t i = 0; i < stanza->entries.count; i++) {
        const StanzaEntry *entry = &stanza->entries.at[i];
        if (entry->key == key && g_strcmp0(entry->type, type) == 0)
            return i;
    }
    return stanza->entries.count;
}

void stanza_set_typed(Stanza *stanza, StanzaKey key, const char *type, const char *text) {
    size_t count = stanza->entries.count;
    size_t before = index_of(stanza, key, type);
    if (text)
        LIST_ADD(stanza->entries, {key, g_strdup(type), g_strdup(text)});
    if (before < count) {
        StanzaEntry *entries = stanza->entries.at;
        entry_clear(&entries[before]);
        entries[before] = entries[--stanza->entries.count];
    }
}

const StanzaEntry *stanza_entry(const Stanza *stanza, StanzaKey key, const char *type) {
    size_t index = index_of(stanza, key, type);
    return index < stanza->entries.count ? &stanza->entries.at[index] : NULL;
}

const StanzaEntry *stanza_entry_for(const Stanza *stanza, StanzaKey key, const Format *format) {
    const char *types[] = {format->name, format->family, format_is_float(format) ? "float" : NULL,
                           NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        const StanzaEntry *entry = stanza_entry(stanza, key, types[i]);
        if (entry)
            return entry;
    }
    return NULL;
}

const char *stanza_text(const Stanza *stanza, StanzaKey key) {
    const StanzaEntry *entry = stanza_entry(stanza, key, NULL);
    return entry ? entry->text : NULL;
}

const char *stanza_text_for(const Stanza *stanza, StanzaKey key, const Format *format) {
    const StanzaEntry *entry = stanza_entry_for(stanza, key, format);
    return entry ? entry->text : NULL;
}

GStrv stanza_words(const Stanza *stanza, StanzaKey key) {
    const char *list = stanza_text(stanza, key);
    return list ? g_regex_split_simple("[,\\s]+", list, 0, 0) : g_new0(char *, 1);
}

GStrv stanza_groups(const Stanza *stanza) {
    g_autoptr(GStrvBuilder) groups = g_strv_builder_new();
    g_auto(GStrv) others = stanza_words(stanza, KEY_GROUPS);
    if (stanza->group)
        g_strv_builder_add(groups, stanza->group);
    g_strv_builder_addv(groups, (const char **)others);
    return g_strv_builder_end(groups);
}

bool stanza_has_type(const Stanza *stanza, const Format *format) {
    g_auto(GStrv) words = stanza_words(stanza, KEY_DTYPES);
    for (char **word = words; *word; word++)
        if (format_is_called(format, *word))
            return true;
    return !words[0] && format_is_float(format);
}

bool stanza_asks_for_native(const Stanza *stanza, const Format *format) {
    return format->native_type && g_strcmp0(stanza_text(stanza, KEY_COMPUTE), "native") == 0;
}

bool stanza_mentions(const char *text, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strconcat("\\b", escaped, "\\b", NULL);
    return text && g_regex_match_simple(pattern, text, 0, 0);
}

bool stanza_add_build(Stanza *stanza, const BuildRequest *request, GError **error) {
    if (!build_add(&stanza->build, request, error))
        return false;
    FOR_EACH (step, stanza->steps)
        if (!stanza_add_build(step->stanza, request, error))
            return false;
    /* This comes last, since the request may point to the text that it replaces. */
    if (request->compute)
        stanza_set(stanza, KEY_COMPUTE, request->compute);
    return true;
}

/* The length goes first, so that no two lists of texts give the same bytes. */
static void digest_text(GChecksum *checksum, const char *text) {
    gint64 length = text ? (gint64)strlen(text) : -1;
    g_checksum_update(checksum, (const guchar *)&length, sizeof length);
    if (text)
        g_checksum_update(checksum, (const guchar *)text, length);
}

static void digest_words(GChecksum *checksum, const BuildWords *words) {
    FOR_EACH (word, *words)
        digest_text(checksum, *word);
    digest_text(checksum, NULL);
}

/* What each format sees of each key, which does not depend on the order of the lines. */
static void digest_entries(GChecksum *checksum, const Stanza *stanza) {
    for (StanzaKey key = KEY_NONE + 1; key < KEY_COUNT; key++) {
        digest_text(checksum, stanza_text(stanza, key));
        for (const Format *format = formats; format->name; format++) {
            const StanzaEntry *entry = stanza_entry_for(stanza, key, format);
            if (entry && entry->type) {
                digest_text(checksum, entry->type);
                digest_text(checksum, entry->text);
            }
        }
        digest_text(checksum, NULL);
    }
}

void stanza_digest(const Stanza *stanza, GChecksum *checksum) {
    const BuildSettings *build = &stanza->build;
    const char *texts[] = {stanza->name,   stanza->origin,   stanza->file,
                           stanza->folder, stanza->replaces, build->source};
    const BuildWords *lists[] = {&build->lines, &build->folders, &build->options, &build->flags,
                                 &build->include};
    const guchar flags[] = {stanza->built_in, stanza->borrows_typical, build->without_fast_math};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest_text(checksum, texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        digest_words(checksum, lists[i]);
    g_checksum_update(checksum, flags, sizeof flags);
    digest_entries(checksum, stanza);
    /* The steps' number and their params are in the text of `chain`. */
    FOR_EACH (step, stanza->steps)
        stanza_digest(step->stanza, checksum);
}

void stanza_prefix_error(const Stanza *stanza, GError **error) {
    g_prefix_error(error, "%s: [%s]: ", stanza->origin, stanza->name);
}
