/* Reads ops files: `[name]` headers, `key = value` lines, and comments that start with # or ;.
 *
 * A stanza is a JSON object of strings: its keys, with "name", "group", "origin" (file:line),
 * "file" and "folder" added. That is also the form in which it travels to the worker. GKeyFile is
 * not used because it merges repeated names and keys silently, and reports no line numbers. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "reference/format.h"

enum { STANZA_MAX_FILE_MIB = 1, CHAIN_MAX_STEPS = 16 };

/* Gives an array of stanzas, or NULL. Their group is the file's name without its extension. */
json_t *stanzas_parse(const char *path, const char *text, GError **error);
json_t *stanzas_read(const char *path, GError **error);

/* Puts where the stanza is, and its name, before an error's message. */
static inline void stanza_prefix_error(const json_t *stanza, GError **error) {
    g_prefix_error(error, "%s: [%s]: ", json_text(stanza, "origin"), json_text(stanza, "name"));
}

/* The words of a key whose value is a list. */
GStrv stanza_words(const json_t *stanza, const char *key);

/* Whether a text, which may be null, has the name as a whole word. */
bool stanza_mentions(const char *text, const char *name);

/* Whether the op is defined for a format. Without `dtypes` it is for the floats. */
bool stanza_has_type(const json_t *stanza, const Format *format);
