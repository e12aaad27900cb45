/* Jansson, with shorthand for reading documents whose shape has been checked. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A missing or null member reads as NULL. */
static inline const char *json_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* The member, or NULL if it is missing or null. */
static inline json_t *json_member(const json_t *object, const char *key) {
    json_t *member = json_object_get(object, key);
    return json_is_null(member) ? NULL : member;
}

static inline json_t *json_from_strings(char *const *strings) {
    json_t *array = json_array();
    for (; strings && *strings; strings++)
        json_array_append_new(array, json_string(*strings));
    return array;
}

/* The strings of an array, with a separator between. */
static inline char *json_join(const json_t *strings, const char *separator) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(strings); i++) {
        const char *string = json_string_value(json_array_get(strings, i));
        g_string_append_printf(text, "%s%s", i > 0 ? separator : "", string ? string : "");
    }
    return g_string_free(text, FALSE);
}

/* The first object of an array that has this text as a member, or NULL. */
static inline json_t *json_find(const json_t *objects, const char *key, const char *text) {
    for (size_t i = 0; i < json_array_size(objects); i++)
        if (g_strcmp0(json_text(json_array_get(objects, i), key), text) == 0)
            return json_array_get(objects, i);
    return NULL;
}

/* A string from bytes of unknown origin, such as a compiler's message or a path. */
static inline json_t *json_from_bytes(const char *bytes) {
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    return json_string(text);
}
