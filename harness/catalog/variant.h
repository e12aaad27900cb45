/* The variants: named recipes, each of which makes a Candidate of any op. */
#pragma once

#include "harness/catalog/key.h"
#include "model/candidate.h"

typedef struct {
    const char *name;
    const char *const *flags;
    StanzaKey key;   /* that has its code; `cuda` serves if the stanza lacks it */
    StanzaKey bound; /* that has its documented bound, or KEY_NONE if none is documented */
    LoopPath path;
    bool on_host;
    bool with_sleef;
    bool keeps_fast_math; /* of the user's flags, where the others go without */
    const char *tail;     /* for a vector body, the name of the variant that is its scalar tail */
} Variant;

/* The error lists the known names. */
const Variant *variant_find(const char *name, GError **error);

/* The variant that must be measured along with a vector body. NULL for any other. */
const Variant *variant_tail(const Variant *variant);

typedef LIST_OF(const Variant) VariantView;

/* Their order means nothing. */
VariantView variant_all(void);

static inline bool variant_is(const Variant *variant, const char *name) {
    return g_str_equal(variant->name, name);
}
