/* Null-terminated arrays of strings, in which a null array counts as an empty one. */
#pragma once

#include <glib.h>

static inline size_t strings_count(char *const *strings) {
    return strings ? g_strv_length((char **)strings) : 0;
}

static inline bool strings_contain(char *const *strings, const char *wanted) {
    return strings && g_strv_contains((const char *const *)strings, wanted);
}

static inline char *strings_join(char *const *strings, const char *separator) {
    return strings ? g_strjoinv(separator, (char **)strings) : g_strdup("");
}

/* Appends a string, and takes it over. This is for short arrays, since it counts them each time. */
static inline void strings_take(GStrv *strings, char *string) {
    size_t count = strings_count(*strings);
    *strings = g_renew(char *, *strings, count + 2);
    (*strings)[count] = string;
    (*strings)[count + 1] = NULL;
}

static inline void strings_add_all(GStrv *strings, char *const *more) {
    for (; more && *more; more++)
        strings_take(strings, g_strdup(*more));
}
