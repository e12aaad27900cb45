/* A stanza: an op as it is written, in an ops file or on the command line. It holds texts, for all
 * types at once. op.h makes a Problem and Candidates of it, in one format. */
#pragma once

#include "harness/catalog/build.h"
#include "harness/catalog/key.h"
#include "model/selection.h"
#include "reference/number/format.h"

/* One `key = text`, or `key.type = text`. */
typedef struct {
    StanzaKey key;
    char *type; /* null if it is for all types */
    char *text;
} StanzaEntry;

typedef struct Stanza Stanza;

/* One `op` or `op(NAME=VALUE ...)` of a chain. */
typedef struct {
    Stanza *stanza;
    Settings params;
} StanzaStep;

/* It owns all that it points to. */
struct Stanza {
    char *name;
    char *origin; /* for messages: a file and line, or "the command line" */
    char *group;  /* its file's name without the extension; may be null outside a catalog */
    char *file;   /* absolute; null unless it is from a user's file */
    char *folder; /* that its paths start from; null if it is built in */
    bool built_in;
    bool from_command_line;
    LIST_OF(StanzaEntry) entries;

    /* The catalog fills in the rest. */
    char *replaces;       /* the built-in op whose name it has taken, or null */
    bool borrows_typical; /* from the op that its `math` names */
    LIST_OF(StanzaStep) steps;
    BuildSettings build;
};

typedef LIST_OF(Stanza *) Stanzas;

Stanza *stanza_new(const char *name, const char *origin);
Stanza *stanza_copy(const Stanza *stanza);
void stanza_free(Stanza *stanza);

/* Appends a stanza, and takes it over. */
void stanzas_take(Stanzas *stanzas, Stanza *stanza);
void stanzas_clear(Stanzas *stanzas);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stanza, stanza_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stanzas, stanzas_clear)

/* Copies the text. A null one removes the key. `type` is null for all types. */
void stanza_set_typed(Stanza *stanza, StanzaKey key, const char *type, const char *text);

static inline void stanza_set(Stanza *stanza, StanzaKey key, const char *text) {
    stanza_set_typed(stanza, key, NULL, text);
}

/* The entry that is spelled with just this type, which may be null. NULL if there is none. */
const StanzaEntry *stanza_entry(const Stanza *stanza, StanzaKey key, const char *type);

/* The most specific entry for a format: key.f16, or else key.half, key.float or key; or NULL. */
const StanzaEntry *stanza_entry_for(const Stanza *stanza, StanzaKey key, const Format *format);

/* The text of the key without a type, or NULL. */
const char *stanza_text(const Stanza *stanza, StanzaKey key);

/* The text of stanza_entry_for, or NULL. */
const char *stanza_text_for(const Stanza *stanza, StanzaKey key, const Format *format);

/* The words of a key whose value is a list. */
GStrv stanza_words(const Stanza *stanza, StanzaKey key);

/* Its own group, and those of its `groups` key. */
GStrv stanza_groups(const Stanza *stanza);

/* Whether the op is defined for a format. Without `dtypes` it is for the floats. */
bool stanza_has_type(const Stanza *stanza, const Format *format);

/* Whether it asks to compute in this 16-bit format itself, and not in f32. */
bool stanza_asks_for_native(const Stanza *stanza, const Format *format);

/* Whether a text, which may be null, has the name as a word of its own. */
bool stanza_mentions(const char *text, const char *name);

/* Adds to how the op is compiled, and each step of its chain too. */
bool stanza_add_build(Stanza *stanza, const BuildRequest *request, GError **error);

/* Feeds in all of the stanza that bears on results. */
void stanza_digest(const Stanza *stanza, GChecksum *checksum);

/* Puts where the stanza is, and its name, before an error's message. */
void stanza_prefix_error(const Stanza *stanza, GError **error);
