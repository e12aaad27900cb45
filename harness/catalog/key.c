#include "harness/catalog/key.h"

#include "reference/number/format.h"

const KeyRules key_rules[KEY_COUNT] = {
    [KEY_ALIASES] = {.name = "aliases"},
    [KEY_GROUPS] = {.name = "groups"},
    [KEY_DTYPES] = {.name = "dtypes"},
    [KEY_CHAIN] = {.name = "chain", .separator = ','},
    [KEY_INCLUDE] = {.name = "include", .separator = ','},
    [KEY_FLAGS] = {.name = "flags"},
    [KEY_ARCH] = {.name = "arch"},
    [KEY_COMPUTE] = {.name = "compute"},
    [KEY_SOURCE] = {.name = "source"},
    [KEY_KERNEL] = {.name = "kernel"},
    [KEY_ARGS] = {.name = "args", .separator = ','},
    [KEY_BLOCK] = {.name = "block"},
    [KEY_SHARED] = {.name = "shared"},
    [KEY_MULTIPLE] = {.name = "multiple"},
    [KEY_PARAM] = {.name = "param", .per_type = true, .separator = ',', .borrowed = true},
    [KEY_MATH] = {.name = "math", .per_type = true, .borrowed = true},
    [KEY_CUDA] = {.name = "cuda", .per_type = true, .is_code = true},
    [KEY_INTRINSIC] = {.name = "intrinsic", .per_type = true, .is_code = true},
    [KEY_CPU] = {.name = "cpu", .per_type = true, .is_code = true},
    [KEY_TYPICAL] = {.name = "typical", .per_type = true, .borrowed = true},
    [KEY_HARD] = {.name = "hard", .per_type = true, .borrowed = true},
    [KEY_BOUND] = {.name = "bound", .per_type = true},
    [KEY_INTRINSIC_BOUND] = {.name = "intrinsic_bound", .per_type = true},
    [KEY_FAST_MATH_BOUND] = {.name = "fast_math_bound", .per_type = true},
    [KEY_OPENCL] = {.name = "opencl", .per_type = true, .borrowed = true},
    [KEY_MAX_ULP] = {.name = "max_ulp", .per_type = true},
    [KEY_RTOL] = {.name = "rtol", .per_type = true},
    [KEY_ATOL] = {.name = "atol", .per_type = true},
    [KEY_TOLERANCE] = {.name = "tolerance", .per_type = true},
    [KEY_ALLOW] = {.name = "allow", .per_type = true},
    [KEY_WAIVE] = {.name = "waive", .per_type = true, .separator = ';'},
};

bool key_is_type(const char *word) {
    for (const Format *format = formats; format->name; format++)
        if (format_is_called(format, word))
            return true;
    return false;
}

static StanzaKey key_named(const char *name) {
    for (StanzaKey key = KEY_NONE + 1; key < KEY_COUNT; key++)
        if (g_str_equal(key_name(key), name))
            return key;
    return KEY_NONE;
}

StanzaKey key_parse(const char *text, const char **type, GError **error) {
    size_t length = strcspn(text, ".");
    g_autofree char *name = g_strndup(text, length);
    StanzaKey key = key_named(name);
    *type = text[length] ? text + length + 1 : NULL;
    if (key != KEY_NONE && (!*type || (key_rules[key].per_type && key_is_type(*type))))
        return key;

    g_autoptr(GString) known = g_string_new(NULL);
    for (key = KEY_NONE + 1; key < KEY_COUNT; key++)
        g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", key_name(key));
    error_set(error, "unknown key '%s'; the keys are: %s", text, known->str);
    return KEY_NONE;
}
