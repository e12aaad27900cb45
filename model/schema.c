#include "model/schema.h"

#include "base/input.h"

enum { MAX_FILE_MIB = 1024 };

bool schema_read(const Type *type, const json_t *json, void *value, GError **error) {
    Cursor cursor = {0};
    if (type->read(type, json, value, &cursor))
        return true;
    const char *path = cursor.path ? cursor.path + (*cursor.path == '.') : "it";
    error_set(error, "%s %s", path, cursor.problem);
    g_free(cursor.path);
    g_free(cursor.problem);
    return false;
}

json_t *schema_load(const char *path, const char *what, GError **error) {
    g_autofree char *text = input_read(path, MAX_FILE_MIB, error);
    if (!text)
        return NULL;
    json_error_t problem;
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!document)
        error_set(error,
                  "%s is not a %s that can be read: line %d: %s%s",
                  path,
                  what,
                  problem.line,
                  problem.text,
                  (size_t)problem.position >= strlen(text) ? "; the file is cut short" : "");
    return document;
}

bool schema_reject(Cursor *cursor, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    cursor->problem = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    return false;
}

bool schema_within_member(Cursor *cursor, const char *name) {
    g_autofree char *rest = cursor->path;
    cursor->path = g_strconcat(".", name, rest, NULL);
    return false;
}

bool schema_within_element(Cursor *cursor, size_t index) {
    g_autofree char *rest = cursor->path;
    cursor->path = g_strdup_printf("[%zu]%s", index, rest ? rest : "");
    return false;
}
