/* The ways in which one op is built. */
#pragma once

#include "base/error.h"

enum { VARIANT_COUNT = 16 };

/* The compiler turns a host loop into a vector body and a scalar tail, which can give different
 * results. Each is a variant, in which every input takes that path. */
typedef enum { PATH_ANY, PATH_BODY, PATH_TAIL } LoopPath;

typedef struct {
    const char *name;
    const char *key; /* of the stanza; `cuda` serves if the stanza lacks it */
    const char *const *flags;
    bool on_host;
    bool with_sleef;
    LoopPath path; /* the tail follows its body in the table */
} Variant;

extern const Variant variants[VARIANT_COUNT];

const Variant *variant_find(const char *name, GError **error);

static inline bool variant_is(const Variant *variant, const char *name) {
    return g_str_equal(variant->name, name);
}
