/* Jansson, with shorthand for reading documents whose shape has been checked. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A missing or null member reads as NULL, 0 or false. */
static inline const char *json_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline double json_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static inline bool json_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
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

/* A string from bytes of unknown origin, such as a compiler's message or a path. */
static inline json_t *json_from_bytes(const char *bytes) {
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    return json_string(text);
}
