#include "harness/catalog/variant_code.h"

#include "harness/catalog/variant_flags.h"

static bool computes_in_f32(const Format *format) {
    return g_str_equal(format->compute_type, "float");
}

/* An intrinsic without a type is for f32, and is never applied to another compute type. */
static bool is_usable(const StanzaEntry *entry, const Stanza *stanza, const Format *format) {
    if (entry->key != KEY_INTRINSIC || entry->type)
        return true;
    return computes_in_f32(format) && !(stanza->built_in && stanza_asks_for_native(stanza, format));
}

StanzaEntry variant_code(const Variant *variant, const Stanza *stanza, const Format *format) {
    /* No stanza has both `cuda` and `source` for one format. */
    const StanzaKey keys[] = {KEY_CHAIN, variant->key, KEY_CUDA, KEY_SOURCE};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const StanzaEntry *entry = stanza_entry_for(stanza, keys[i], format);
        if (entry && is_usable(entry, stanza, format))
            return *entry;
    }
    return (StanzaEntry){.key = KEY_CUDA};
}

const char *variant_lack(const Variant *variant, const Stanza *stanza, const Format *format) {
    StanzaEntry code = variant_code(variant, stanza, format);
    if (!code.text)
        return "the op has only a `cpu` expression";
    if (variant->on_host && code.key == KEY_SOURCE)
        return "a kernel is not host C; `cpu` gives an expression that is";
    if (variant->on_host && code.key == KEY_CUDA && stanza_asks_for_native(stanza, format))
        return "host C has no native 16-bit arithmetic";
    if (code.key != KEY_SOURCE || !variant->flags[0])
        return NULL;
    if (g_str_has_suffix(code.text, ".ptx"))
        return "the PTX is already compiled, so flags cannot change it";
    if (g_str_has_suffix(code.text, ".cubin"))
        return "the cubin is already compiled, so flags cannot change it";
    return NULL;
}

bool variant_is_native(const Variant *variant, const Stanza *stanza, const Format *format) {
    if (!format->native_type || variant->on_host)
        return false;
    StanzaEntry code = variant_code(variant, stanza, format);
    bool for_16_bits = code.key == KEY_INTRINSIC && code.type && !g_str_equal(code.type, "float");
    return for_16_bits || stanza_asks_for_native(stanza, format);
}

/* A variant that comes down to the same code as `precise` has its bound too. */
static StanzaKey bound_key(const Variant *variant, const Stanza *stanza, const Format *format) {
    if (variant->bound == KEY_INTRINSIC_BOUND &&
        variant_code(variant, stanza, format).key != KEY_INTRINSIC)
        return KEY_BOUND;
    if (variant->bound == KEY_FAST_MATH_BOUND && !computes_in_f32(format))
        return KEY_BOUND;
    return variant->bound;
}

/* A bound without a type is about f32. Rounding an f32 result to 16 bits can be one step off. */
static const char *bound_text(const Stanza *stanza, StanzaKey key, const Format *format) {
    const StanzaEntry *entry = stanza_entry_for(stanza, key, format);
    if (!entry)
        return NULL;
    if (entry->type || g_str_equal(format->name, "f32"))
        return entry->text;
    return format->native_type && key == KEY_BOUND ? "1" : NULL;
}

/* The catalog's bounds are documented for its own flags and compute types. */
static bool is_built_otherwise(const Stanza *stanza, StanzaKey key, const Format *format) {
    if (!stanza->built_in)
        return false;
    g_auto(GStrv) added = variant_flags(variant_find("precise", NULL), &stanza->build);
    return added[0] || (stanza_asks_for_native(stanza, format) && key != KEY_INTRINSIC_BOUND);
}

bool variant_bound(const Variant *variant, const Stanza *stanza, const Format *format, Bound *bound,
                   GError **error) {
    StanzaKey key = bound_key(variant, stanza, format);
    *bound = (Bound){.normal_only = key == KEY_FAST_MATH_BOUND};
    const char *text = bound_text(stanza, key, format);
    if (!text || is_built_otherwise(stanza, key, format))
        return true;
    return bound_parse(text, bound, error);
}
