#include "model/type.h"

#include "base/output.h"
#include "model/schema.h"

void model_clear(const Type *type, void *value) {
    if (type->clear)
        type->clear(type, value);
    memset(value, 0, type->size);
}

void model_copy(const Type *type, void *to, const void *from) {
    memcpy(to, from, type->size);
    if (type->deepen)
        type->deepen(type, to);
}

static json_t *to_json(const Type *type, const void *value) {
    return type->write(type, value, &(Cursor){0});
}

static bool are_equal(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

bool model_equal(const Type *type, const void *a, const void *b) {
    g_autoptr(json_t) first = to_json(type, a);
    g_autoptr(json_t) second = to_json(type, b);
    return are_equal(first, second);
}

const char *model_difference(const Type *type, const void *a, const void *b,
                             const char *const *names) {
    g_autoptr(json_t) first = schema_write_some(type, a, names);
    g_autoptr(json_t) second = schema_write_some(type, b, names);
    while (*names && are_equal(json_object_get(first, *names), json_object_get(second, *names)))
        names++;
    return *names;
}

bool model_save(const Type *type, const void *value, const char *path, GError **error) {
    g_autoptr(json_t) json = to_json(type, value);
    /* Errors are known to 40 bits, which is 12 digits. */
    g_autofree char *dump = json_dumps(json, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    g_clear_pointer(&json, json_decref);
    g_autofree char *text = g_strconcat(dump, "\n", NULL);
    return output_write(path, text, error);
}

char *model_to_line(const Type *type, const void *value) {
    g_autoptr(json_t) json = to_json(type, value);
    return json_dumps(json, JSON_COMPACT);
}

bool model_from_line(const Type *type, const char *line, size_t length, void *value,
                     GError **error) {
    json_error_t problem;
    g_autoptr(json_t) json = json_loadb(line, length, 0, &problem);
    if (!json)
        return fail(error, "%s", problem.text);
    return schema_read(type, json, value, error);
}
