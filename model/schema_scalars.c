/* The stored forms of texts, numbers, flags and names. */
#include "model/schema.h"

#include "base/strings.h"

/* Paths and compilers' messages need not be UTF-8. */
static json_t *from_bytes(const char *bytes) {
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    return json_string_nocheck(text);
}

static WRITE(text_write) {
    const char *text = *(char *const *)value;
    return text ? from_bytes(text) : NULL;
}

static READ(text_read) {
    *(char **)value = g_strdup(json_string_value(json));
    return json_is_string(json) || schema_reject(cursor, "is not a string");
}

static void text_clear([[maybe_unused]] const Type *type, void *value) {
    g_free(*(char **)value);
}

static void text_deepen([[maybe_unused]] const Type *type, void *value) {
    *(char **)value = g_strdup(*(char **)value);
}

const Type text_type = {sizeof(char *), METHODS_OF(text), .of = NULL};

static WRITE(texts_write) {
    char *const *texts = *(const GStrv *)value;
    json_t *array = texts ? json_array() : NULL;
    for (; texts && *texts; texts++)
        json_array_append_new(array, from_bytes(*texts));
    return array;
}

static READ(texts_read) {
    if (!json_is_array(json))
        return schema_reject(cursor, "is not a list");
    GStrv texts = *(GStrv *)value = g_new0(char *, json_array_size(json) + 1);
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!text_read(&text_type, json_array_get(json, i), &texts[i], cursor))
            return schema_within_element(cursor, i);
    return true;
}

static void texts_clear([[maybe_unused]] const Type *type, void *value) {
    g_strfreev(*(GStrv *)value);
}

static void texts_deepen([[maybe_unused]] const Type *type, void *value) {
    *(GStrv *)value = g_strdupv(*(GStrv *)value);
}

const Type texts_type = {sizeof(GStrv), METHODS_OF(texts), .of = NULL};

static WRITE(flag_write) {
    return json_boolean(*(const bool *)value);
}

static READ(flag_read) {
    *(bool *)value = json_is_true(json);
    return json_is_boolean(json) || schema_reject(cursor, "is neither true nor false");
}

const Type flag_type = {sizeof(bool), flag_write, .read = flag_read};

static WRITE(count_write) {
    return json_integer((json_int_t)MIN(*(const uint64_t *)value, INT64_MAX));
}

static READ(count_read) {
    *(uint64_t *)value = (uint64_t)json_integer_value(json);
    return (json_is_integer(json) && json_integer_value(json) >= 0) ||
           schema_reject(cursor, "is not a whole number from 0 up");
}

const Type count_type = {sizeof(uint64_t), count_write, .read = count_read};

static WRITE(int_write) {
    return json_integer(*(const int *)value);
}

static READ(int_read) {
    uint64_t count = 0;
    if (!count_read(type, json, &count, cursor))
        return false;
    *(int *)value = (int)MIN(count, INT_MAX);
    return count <= INT_MAX || schema_reject(cursor, "is too large");
}

const Type int_type = {sizeof(int), int_write, .read = int_read};

static WRITE(real_write) {
    return json_real(*(const double *)value);
}

static READ(real_read) {
    *(double *)value = json_number_value(json);
    return json_is_number(json) || schema_reject(cursor, "is not a number");
}

const Type real_type = {sizeof(double), real_write, .read = real_read};

/* The type's `length` is the least number of digits. */
static WRITE(word_write) {
    return json_sprintf("%0*" G_GINT64_MODIFIER "x", (int)type->length, *(const uint64_t *)value);
}

static READ(word_read) {
    return (json_is_string(json) &&
            g_ascii_string_to_unsigned(json_string_value(json), 16, 0, UINT64_MAX, value, NULL)) ||
           schema_reject(cursor, "is not a string of up to 16 hex digits");
}

const Type word_type = {sizeof(uint64_t), word_write, word_read, .length = 16};
const Type short_word_type = {sizeof(uint64_t), word_write, word_read, .length = 1};

static WRITE(hex_real_write) {
    return json_string(format_hex(*(const double *)value).text);
}

static READ(hex_real_read) {
    const char *text = json_is_string(json) ? json_string_value(json) : "";
    char *end = NULL;
    *(double *)value = g_ascii_strtod(text, &end);
    return (end != text && !*end) || schema_reject(cursor, "is not a string that holds a number");
}

const Type hex_real_type = {sizeof(double), hex_real_write, .read = hex_real_read};

static WRITE(dtype_write) {
    cursor->format = *(const Format *const *)value;
    return json_string(cursor->format->name);
}

static READ(dtype_read) {
    if (!json_is_string(json))
        return schema_reject(cursor, "is not a string");
    g_autoptr(GError) error = NULL;
    cursor->format = *(const Format **)value = format_find(json_string_value(json), &error);
    return cursor->format || schema_reject(cursor, "is unknown: %s", error->message);
}

const Type dtype_type = {sizeof(void *), dtype_write, .read = dtype_read};

static WRITE(is_present_write) {
    return NULL;
}

static READ(is_present_read) {
    *(bool *)value = true;
    return true;
}

const Type is_present_type = {sizeof(bool), is_present_write, .read = is_present_read};

/* In each MAYBE, `known` comes right after the value. */
static WRITE(maybe_write) {
    bool known = ((const bool *)value)[type->of->size];
    return known ? type->of->write(type->of, value, cursor) : NULL;
}

static READ(maybe_read) {
    ((bool *)value)[type->of->size] = true;
    return type->of->read(type->of, json, value, cursor);
}

const Type maybe_real_type = {sizeof(MaybeReal), maybe_write, maybe_read, .of = &real_type};
const Type maybe_count_type = {sizeof(MaybeCount), maybe_write, maybe_read, .of = &count_type};
const Type maybe_flag_type = {sizeof(MaybeFlag), maybe_write, maybe_read, .of = &flag_type};
const Type digest_type = {sizeof(Digest), maybe_write, maybe_read, .of = &word_type};

WRITE(schema_enum_write) {
    return json_string(type->names[*(const int *)value]);
}

READ(schema_enum_read) {
    g_auto(GStrv) known = NULL;
    for (size_t i = 0; i < type->length; i++) {
        if (type->names[i] && g_strcmp0(json_string_value(json), type->names[i]) == 0) {
            *(int *)value = (int)i;
            return true;
        }
    }
    for (size_t i = 0; i < type->length; i++)
        if (type->names[i])
            strings_take(&known, g_strdup(type->names[i]));
    g_autofree char *list = strings_join(known, ", ");
    return schema_reject(cursor, "is none of %s", list);
}

WRITE(schema_version_write) {
    return json_integer((json_int_t)type->length);
}

READ(schema_version_read) {
    uint64_t version = 0;
    return count_read(type, json, &version, cursor) &&
           (version == type->length ||
            schema_reject(cursor,
                          "is %" G_GUINT64_FORMAT ", and this ulpscope reads format %zu",
                          version,
                          type->length));
}
