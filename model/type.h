/* What can be done with any of the model's types, given its description.
 *
 * Each type lists its members once, in a table that model/schema.h explains. Reading, checking,
 * writing, copying, comparing and freeing all follow that table. A value owns all that it points
 * to, formats aside, and a value of all zeros is an empty one. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "model/maybe.h"

typedef struct Type Type;

/* Frees what the value owns, and leaves it empty. */
void model_clear(const Type *type, void *value);

/* `to` must own nothing. */
void model_copy(const Type *type, void *to, const void *from);

/* Whether both would be stored alike. */
bool model_equal(const Type *type, const void *a, const void *b);

/* The first of the stored members with these names in which two records differ, or NULL. */
const char *model_difference(const Type *type, const void *a, const void *b,
                             const char *const *names);

/* Writes a document for people to keep. The path "-" is standard output. */
bool model_save(const Type *type, const void *value, const char *path, GError **error);

/* One line, from which model_from_line gets the same value back. After a failure, the value must
 * still be cleared. */
char *model_to_line(const Type *type, const void *value);
bool model_from_line(const Type *type, const char *line, size_t length, void *value,
                     GError **error);

/* Declares NAME_type, NAME_clear and NAME_copy, and makes g_auto work. */
#define MODEL_TYPE(Struct, name)                                                                   \
    extern const Type name##_type;                                                                 \
    static inline void name##_clear(Struct *value) {                                               \
        model_clear(&name##_type, value);                                                          \
    }                                                                                              \
    static inline Struct name##_copy(const Struct *value) {                                        \
        Struct copy;                                                                               \
        model_copy(&name##_type, &copy, value);                                                    \
        return copy;                                                                               \
    }                                                                                              \
    G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Struct, name##_clear)
