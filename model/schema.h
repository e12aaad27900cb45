/* How the files of model/ describe a type's stored form. Nothing outside model/ includes this.
 *
 * A record is a table of fields, in the order in which they are written:
 *
 *     #define SELF Shard
 *     RECORD(shard_type, INT("index", index, REQUIRED), INT("count", count, REQUIRED));
 *     #undef SELF
 *
 * The macros check each member's C type against its description when they are compiled. Reading
 * checks each member's JSON type, and ignores members that it does not know. */
#pragma once

#include "base/list.h"
#include "model/maybe.h"
#include "reference/number/format.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct Type Type;

/* The state of one pass over a document. */
typedef struct {
    const Format *format; /* of the values, which is that of the last "dtype" */
    char *problem;        /* once reading has failed */
    char *path;           /* of the member with the problem, as in results[2].faults */
} Cursor;

typedef enum {
    REQUIRED,         /* a file must have it */
    REQUIRED_OR_NULL, /* a file must have it, but it is null where there is no value */
    OR_NULL,          /* it is always written, but older files may lack it */
    OR_ABSENT,        /* it is left out where there is no value */
    UNLESS_ZERO       /* it is left out where it is all zeros */
} Presence;

typedef struct {
    const char *name; /* null for a record whose members stand among those of the outer one */
    size_t offset;
    const Type *type;
    Presence presence;
    /* If this is not null, the member is written only where it holds. */
    bool (*when)(const void *record, const Cursor *cursor);
} Field;

struct Type {
    size_t size;
    /* Gives NULL where there is no value. */
    json_t *(*write)(const Type *type, const void *value, Cursor *cursor);
    /* The value is empty, and the JSON is not null. */
    bool (*read)(const Type *type, const json_t *json, void *value, Cursor *cursor);
    /* These two are null for a type that owns nothing. The second turns a copy of the bytes into a
     * copy of all that they point to. */
    void (*clear)(const Type *type, void *value);
    void (*deepen)(const Type *type, void *value);

    const Type *of;           /* what a pointer, a list or an array holds */
    size_t length;            /* of an array, or of `names` */
    const char *const *names; /* of an enum's values; null for one that means "none" */
    const Field *fields;      /* ends with a null type */
    /* For a record: checks and completes what has been read. May be null. */
    bool (*finish)(void *record, Cursor *cursor);
};

/* Notes what is wrong, as the rest of a sentence that starts with the path, and yields false. */
G_GNUC_PRINTF(2, 3) bool schema_reject(Cursor *cursor, const char *pattern, ...);

/* Puts a member's name or an index before the path of a problem, and yields false. */
bool schema_within_member(Cursor *cursor, const char *name);
bool schema_within_element(Cursor *cursor, size_t index);

/* Reads a whole value into an empty one. After a failure, that must still be cleared. */
bool schema_read(const Type *type, const json_t *json, void *value, GError **error);

/* Writes only the members of a record that have one of the names. */
json_t *schema_write_some(const Type *type, const void *record, const char *const *names);

/* Parses a file. `what` is the kind of file, for a message. */
json_t *schema_load(const char *path, const char *what, GError **error);

extern const Type text_type, texts_type; /* char *, and GStrv */
extern const Type flag_type, int_type;   /* bool, and int from 0 up */
extern const Type count_type, real_type; /* uint64_t, and double */
extern const Type word_type;             /* uint64_t, as 16 hex digits */
extern const Type short_word_type;       /* the same without leading zeros */
extern const Type hex_real_type;         /* double, as a hex float */
extern const Type dtype_type;            /* const Format *, which the cursor then has too */
extern const Type is_present_type;       /* bool: whether a file has the member; writes nothing */
extern const Type maybe_real_type, maybe_count_type, maybe_flag_type, digest_type;

/* The heads of a Type's `write` and `read`, of which few need all their parameters. */
#define WRITE(name)                                                                                \
    json_t *name([[maybe_unused]] const Type *type,                                                \
                 [[maybe_unused]] const void *value,                                               \
                 [[maybe_unused]] Cursor *cursor)
#define READ(name)                                                                                 \
    bool name([[maybe_unused]] const Type *type,                                                   \
              [[maybe_unused]] const json_t *json,                                                 \
              [[maybe_unused]] void *value,                                                        \
              [[maybe_unused]] Cursor *cursor)

#define SCHEMA_KIND(kind)                                                                          \
    json_t *kind##_write(const Type *type, const void *value, Cursor *cursor);                     \
    bool kind##_read(const Type *type, const json_t *json, void *value, Cursor *cursor);           \
    void kind##_clear(const Type *type, void *value);                                              \
    void kind##_deepen(const Type *type, void *value)
SCHEMA_KIND(schema_record);
SCHEMA_KIND(schema_pointer);
SCHEMA_KIND(schema_list);
SCHEMA_KIND(schema_dictionary);
SCHEMA_KIND(schema_array);
json_t *schema_enum_write(const Type *type, const void *value, Cursor *cursor);
bool schema_enum_read(const Type *type, const json_t *json, void *value, Cursor *cursor);

json_t *schema_version_write(const Type *type, const void *value, Cursor *cursor);
bool schema_version_read(const Type *type, const json_t *json, void *value, Cursor *cursor);

#define METHODS_OF(kind) kind##_write, kind##_read, kind##_clear, kind##_deepen

/* Each of these is the address of a Type. */
#define POINTER_TO(type) (&(const Type){sizeof(void *), METHODS_OF(schema_pointer), .of = (type)})
#define LIST_TYPE(type) (&(const Type){sizeof(AnyList), METHODS_OF(schema_list), .of = (type)})
#define ENUM_TYPE(table)                                                                           \
    (&(const Type){sizeof(int),                                                                    \
                   schema_enum_write,                                                              \
                   schema_enum_read,                                                               \
                   .length = G_N_ELEMENTS(table),                                                  \
                   .names = (table)})

/* A list of structs that have a name and then one member of the type. It is stored as an object. */
#define DICTIONARY_OF(type)                                                                        \
    (&(const Type){sizeof(AnyList), METHODS_OF(schema_dictionary), .of = (type)})

/* An array that is mostly zeros. It is stored as an object of the other elements, by index. */
#define SPARSE_ARRAY(Element, count, type)                                                         \
    (&(const Type){sizeof(Element) * (count),                                                      \
                   METHODS_OF(schema_array),                                                       \
                   .of = (type),                                                                   \
                   .length = (count)})

/* These define a Type for the struct that SELF names. */
#define CHECKED_RECORD(name, check, ...)                                                           \
    const Type name = {sizeof(SELF),                                                               \
                       METHODS_OF(schema_record),                                                  \
                       .fields = (const Field[]){__VA_ARGS__, {0}},                                \
                       .finish = (check)}
#define RECORD(name, ...) CHECKED_RECORD(name, NULL, __VA_ARGS__)

/* Fields of SELF. The last arguments are a Presence, and then perhaps `.when = predicate`. */
#define OFFSET_IF(condition, member)                                                               \
    (offsetof(SELF, member) + sizeof(char[(condition) ? 1 : -1]) - 1)
#define MEMBER_OF_SELF(member) (((SELF *)0)->member)
#define IS_A(expression, CType) __builtin_types_compatible_p(typeof(expression), CType)
#define FIELD(name, member, CType, description, ...)                                               \
    {name,                                                                                         \
     OFFSET_IF(IS_A(MEMBER_OF_SELF(member), CType), member),                                       \
     description,                                                                                  \
     .presence = __VA_ARGS__}

#define TEXT(name, member, ...) FIELD(name, member, char *, &text_type, __VA_ARGS__)
#define TEXTS(name, member, ...) FIELD(name, member, GStrv, &texts_type, __VA_ARGS__)
#define FLAG(name, member, ...) FIELD(name, member, bool, &flag_type, __VA_ARGS__)
#define INT(name, member, ...) FIELD(name, member, int, &int_type, __VA_ARGS__)
#define COUNT(name, member, ...) FIELD(name, member, uint64_t, &count_type, __VA_ARGS__)
#define REAL(name, member, ...) FIELD(name, member, double, &real_type, __VA_ARGS__)
#define MAYBE_REAL(name, member, ...) FIELD(name, member, MaybeReal, &maybe_real_type, __VA_ARGS__)
#define MAYBE_FLAG(name, member, ...) FIELD(name, member, MaybeFlag, &maybe_flag_type, __VA_ARGS__)
#define DIGEST(name, member, ...) FIELD(name, member, Digest, &digest_type, __VA_ARGS__)
#define DTYPE(member) FIELD("dtype", member, const Format *, &dtype_type, REQUIRED)
#define INLINE(member, CType, type) FIELD(NULL, member, CType, type, REQUIRED)
#define ENUM(name, member, CType, table, ...)                                                      \
    FIELD(name, member, CType, ENUM_TYPE(table), __VA_ARGS__)
#define POINTER(name, member, CType, type, ...)                                                    \
    FIELD(name, member, CType *, POINTER_TO(type), __VA_ARGS__)
#define LIST(name, member, Element, type, ...)                                                     \
    {name,                                                                                         \
     OFFSET_IF(IS_A(MEMBER_OF_SELF(member).at, Element *), member),                                \
     LIST_TYPE(type),                                                                              \
     .presence = __VA_ARGS__}

/* The number of a file's format, which has no member in the struct. Any other is refused. */
#define VERSION(name, number)                                                                      \
    {name,                                                                                         \
     0,                                                                                            \
     &(const Type){0, schema_version_write, schema_version_read, .length = (number)},              \
     .presence = REQUIRED}

/* A `when` for members that rows of integers lack. */
static inline bool for_floats([[maybe_unused]] const void *record, const Cursor *cursor) {
    return format_is_float(cursor->format);
}
