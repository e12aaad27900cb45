/* The keys of a stanza, and the rules by which each is read. */
#pragma once

#include "base/error.h"

typedef enum {
    KEY_NONE,
    KEY_ALIASES,
    KEY_GROUPS,
    KEY_DTYPES,
    KEY_CHAIN,
    KEY_INCLUDE,
    KEY_FLAGS,
    KEY_ARCH,
    KEY_COMPUTE,
    KEY_SOURCE,
    KEY_KERNEL,
    KEY_ARGS,
    KEY_BLOCK,
    KEY_SHARED,
    KEY_MULTIPLE,
    KEY_PARAM,
    KEY_MATH,
    KEY_CUDA,
    KEY_INTRINSIC,
    KEY_CPU,
    KEY_TYPICAL,
    KEY_HARD,
    KEY_BOUND,
    KEY_INTRINSIC_BOUND,
    KEY_FAST_MATH_BOUND,
    KEY_OPENCL,
    KEY_MAX_ULP,
    KEY_RTOL,
    KEY_ATOL,
    KEY_TOLERANCE,
    KEY_ALLOW,
    KEY_WAIVE,
    KEY_COUNT
} StanzaKey;

typedef struct {
    const char *name;
    bool per_type;  /* it may be given for some types only, as in cuda.f16 */
    char separator; /* that a line break in its value stands for; 0 for just a space */
    bool is_code;   /* so a // comment ends with its line */
    bool borrowed;  /* `math = other_op` takes it over */
} KeyRules;

extern const KeyRules key_rules[KEY_COUNT];

static inline const char *key_name(StanzaKey key) {
    return key_rules[key].name;
}

/* Reads KEY or KEY.TYPE, or gives KEY_NONE. `type` then points into the text, or is null. */
StanzaKey key_parse(const char *text, const char **type, GError **error);

/* Whether the word is the name or the family of some format, or is "float". */
bool key_is_type(const char *word);
