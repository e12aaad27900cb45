/* Resolves the names by which stanzas refer to each other: in `math = other_op`, in the steps of a
 * chain, and where a user's stanza takes the place of a built-in one. */
#pragma once

#include "harness/catalog/stanza.h"

/* Maps names and aliases to stanzas, which it does not own. */
typedef struct {
    GHashTable *built_in;
    GHashTable *users;
} NameIndex;

/* Fails if a name is used twice among the built-in stanzas, or among the user's. The index must be
 * cleared either way. */
bool name_index_init(NameIndex *index, const Stanzas *stanzas, GError **error);
void name_index_clear(NameIndex *index);

/* A name that the user has taken is the user's. Gives NULL for an unknown one. */
Stanza *name_index_find(const NameIndex *index, const char *name);

/* Sets the error for a stanza that wants the owner's name, and yields false. */
bool name_is_taken(const char *name, const Stanza *stanza, const Stanza *owner, GError **error);

/* `own` is not among the stanzas, but may borrow from them. It may be null. */
bool links_resolve(const Stanzas *stanzas, Stanza *own, const NameIndex *index, GError **error);
