/* The stored forms of records, pointers, lists, dictionaries and sparse arrays. */
#include "model/schema.h"

static bool is_zero(const char *bytes, size_t size) {
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void clear(const Type *type, void *value) {
    if (type->clear)
        type->clear(type, value);
}

static void deepen(const Type *type, void *value) {
    if (type->deepen)
        type->deepen(type, value);
}

/* `only` is null for all fields. */
static void write_fields(const Type *type, const char *record, const char *const *only,
                         json_t *object, Cursor *cursor) {
    for (const Field *field = type->fields; field->type; field++) {
        const char *value = record + field->offset;
        if ((only && field->name && !g_strv_contains(only, field->name)) ||
            (field->when && !field->when(record, cursor)) ||
            (field->presence == UNLESS_ZERO && is_zero(value, field->type->size)))
            continue;
        if (!field->name) {
            write_fields(field->type, value, only, object, cursor);
            continue;
        }
        json_t *member = field->type->write(field->type, value, cursor);
        if (member || field->presence < OR_ABSENT)
            json_object_set_new_nocheck(object, field->name, member ? member : json_null());
    }
}

WRITE(schema_record_write) {
    json_t *object = json_object();
    write_fields(type, value, NULL, object, cursor);
    return object;
}

static bool has_field(const Type *type, const char *name) {
    for (const Field *field = type->fields; field->type; field++)
        if (field->name ? g_str_equal(field->name, name) : has_field(field->type, name))
            return true;
    return false;
}

json_t *schema_write_some(const Type *type, const void *record, const char *const *names) {
    for (const char *const *name = names; *name; name++)
        g_assert(has_field(type, *name));
    json_t *object = json_object();
    write_fields(type, record, names, object, &(Cursor){0});
    return object;
}

static bool read_member(const Field *field, const json_t *member, void *value, Cursor *cursor) {
    if (member && !json_is_null(member))
        return field->type->read(field->type, member, value, cursor);
    if (!member && field->presence <= REQUIRED_OR_NULL)
        return schema_reject(cursor, "is missing");
    return field->presence != REQUIRED || schema_reject(cursor, "is null");
}

READ(schema_record_read) {
    if (!json_is_object(json))
        return schema_reject(cursor, "is not an object");
    for (const Field *field = type->fields; field->type; field++) {
        void *member = (char *)value + field->offset;
        if (!field->name && !schema_record_read(field->type, json, member, cursor))
            return false;
        if (field->name && !read_member(field, json_object_get(json, field->name), member, cursor))
            return schema_within_member(cursor, field->name);
    }
    return !type->finish || type->finish(value, cursor);
}

void schema_record_clear(const Type *type, void *value) {
    for (const Field *field = type->fields; field->type; field++)
        clear(field->type, (char *)value + field->offset);
}

void schema_record_deepen(const Type *type, void *value) {
    for (const Field *field = type->fields; field->type; field++)
        deepen(field->type, (char *)value + field->offset);
}

WRITE(schema_pointer_write) {
    const void *target = *(void *const *)value;
    return target ? type->of->write(type->of, target, cursor) : NULL;
}

READ(schema_pointer_read) {
    void *target = *(void **)value = g_malloc0(type->of->size);
    return type->of->read(type->of, json, target, cursor);
}

void schema_pointer_clear(const Type *type, void *value) {
    g_autofree void *target = *(void **)value;
    if (target)
        clear(type->of, target);
}

void schema_pointer_deepen(const Type *type, void *value) {
    void *target = *(void **)value = g_memdup2(*(void **)value, type->of->size);
    if (target)
        deepen(type->of, target);
}

WRITE(schema_list_write) {
    const AnyList *list = value;
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++) {
        json_t *element = type->of->write(type->of, list->at + i * type->of->size, cursor);
        json_array_append_new(array, element ? element : json_null());
    }
    return array;
}

READ(schema_list_read) {
    if (!json_is_array(json))
        return schema_reject(cursor, "is not a list");
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!type->of->read(type->of,
                            json_array_get(json, i),
                            list_grow(value, type->of->size),
                            cursor))
            return schema_within_element(cursor, i);
    return true;
}

void schema_list_clear(const Type *type, void *value) {
    AnyList *list = value;
    for (size_t i = 0; i < list->count; i++)
        clear(type->of, list->at + i * type->of->size);
    g_free(list->at);
}

static void copy_elements(AnyList *list, size_t size) {
    AnyList original = *list;
    *list = (AnyList){0};
    for (size_t i = 0; i < original.count; i++)
        memcpy(list_grow(list, size), original.at + i * size, size);
}

void schema_list_deepen(const Type *type, void *value) {
    AnyList *list = value;
    copy_elements(list, type->of->size);
    for (size_t i = 0; i < list->count; i++)
        deepen(type->of, list->at + i * type->of->size);
}

/* An element of a dictionary. */
typedef struct {
    char *name;
    char value[];
} Named;

static size_t named_size(const Type *type) {
    return sizeof(Named) + type->of->size;
}

static Named *named_at(const Type *type, const AnyList *list, size_t index) {
    return (Named *)(list->at + index * named_size(type));
}

WRITE(schema_dictionary_write) {
    const AnyList *list = value;
    json_t *object = json_object();
    for (size_t i = 0; i < list->count; i++) {
        const Named *named = named_at(type, list, i);
        json_object_set_new(object, named->name, type->of->write(type->of, named->value, cursor));
    }
    return object;
}

READ(schema_dictionary_read) {
    if (!json_is_object(json))
        return schema_reject(cursor, "is not an object");
    const char *name;
    json_t *member;
    json_object_foreach((json_t *)json, name, member) {
        Named *named = list_grow(value, named_size(type));
        named->name = g_strdup(name);
        if (!type->of->read(type->of, member, named->value, cursor))
            return schema_within_member(cursor, name);
    }
    return true;
}

void schema_dictionary_clear(const Type *type, void *value) {
    AnyList *list = value;
    for (size_t i = 0; i < list->count; i++) {
        g_free(named_at(type, list, i)->name);
        clear(type->of, named_at(type, list, i)->value);
    }
    g_free(list->at);
}

void schema_dictionary_deepen(const Type *type, void *value) {
    AnyList *list = value;
    copy_elements(list, named_size(type));
    for (size_t i = 0; i < list->count; i++) {
        Named *named = named_at(type, list, i);
        named->name = g_strdup(named->name);
        deepen(type->of, named->value);
    }
}

WRITE(schema_array_write) {
    json_t *object = json_object();
    for (size_t i = 0; i < type->length; i++) {
        const char *element = (const char *)value + i * type->of->size;
        if (is_zero(element, type->of->size))
            continue;
        g_autofree char *index = g_strdup_printf("%zu", i);
        json_object_set_new(object, index, type->of->write(type->of, element, cursor));
    }
    return object;
}

READ(schema_array_read) {
    if (!json_is_object(json))
        return schema_reject(cursor, "is not an object");
    const char *name;
    json_t *member;
    json_object_foreach((json_t *)json, name, member) {
        guint64 index = 0;
        if (!g_ascii_string_to_unsigned(name, 10, 0, type->length - 1, &index, NULL))
            return schema_reject(cursor, "has '%s' as an index below %zu", name, type->length);
        void *element = (char *)value + index * type->of->size;
        clear(type->of, element);
        memset(element, 0, type->of->size);
        if (!type->of->read(type->of, member, element, cursor))
            return schema_within_member(cursor, name);
    }
    return true;
}

void schema_array_clear(const Type *type, void *value) {
    for (size_t i = 0; i < type->length; i++)
        clear(type->of, (char *)value + i * type->of->size);
}

void schema_array_deepen(const Type *type, void *value) {
    for (size_t i = 0; i < type->length; i++)
        deepen(type->of, (char *)value + i * type->of->size);
}
