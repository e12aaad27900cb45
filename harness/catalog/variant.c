#include "harness/catalog/variant.h"

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_FLAGS ((const char *const[]){NULL})
#define HOST_FAST_FLAGS FLAGS("-O3", "-ffast-math")

/* Without the last three, the compiler does not vectorize a loop that calls a function. */
#define SIMD_FLAGS                                                                                 \
    FLAGS("-O3", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-fopenmp-simd")

static const Variant variants[] = {
    {"precise", NO_FLAGS, .key = KEY_CUDA, .bound = KEY_BOUND},
    {"intrinsic", NO_FLAGS, .key = KEY_INTRINSIC, .bound = KEY_INTRINSIC_BOUND},
    {"fast-math", FLAGS("--use_fast_math"), .key = KEY_CUDA, .bound = KEY_FAST_MATH_BOUND},
    {"cpu", FLAGS("-O3", "-ffp-contract=off"), .key = KEY_CPU, .on_host = true},
    {"cpu-simd", SIMD_FLAGS, .key = KEY_CPU, .on_host = true, .with_sleef = true, .path = PATH_BODY,
     .tail = "cpu-simd-tail"},
    {"cpu-simd-tail", SIMD_FLAGS, .key = KEY_CPU, .on_host = true, .with_sleef = true,
     .path = PATH_TAIL},
    {"cpu-fast-math", HOST_FAST_FLAGS, .key = KEY_CPU, .on_host = true, .path = PATH_BODY,
     .tail = "cpu-fast-math-tail"},
    {"cpu-fast-math-tail", HOST_FAST_FLAGS, .key = KEY_CPU, .on_host = true, .path = PATH_TAIL},
    /* Parts of fast math. No flag turns substitution off, or gives div.approx without it. */
    {"ftz", FLAGS("--ftz=true"), .key = KEY_CUDA},
    {"fast-div", FLAGS("--prec-div=false"), .key = KEY_CUDA},
    {"fast-sqrt", FLAGS("--prec-sqrt=false"), .key = KEY_CUDA},
    {"no-substitution", FLAGS("--ftz=true", "--prec-div=false", "--prec-sqrt=false"),
     .key = KEY_CUDA},
    {"substitution", FLAGS("--use_fast_math", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"),
     .key = KEY_CUDA},
    {"substitution-div", FLAGS("--use_fast_math", "--ftz=false", "--prec-sqrt=true"),
     .key = KEY_CUDA},
    {"no-ftz", FLAGS("--use_fast_math", "--ftz=false"), .key = KEY_CUDA},
    {"as-built", NO_FLAGS, .key = KEY_CUDA, .keeps_fast_math = true},
};

VariantView variant_all(void) {
    return (VariantView){variants, G_N_ELEMENTS(variants)};
}

const Variant *variant_find(const char *name, GError **error) {
    VariantView all = variant_all();
    FOR_EACH (variant, all)
        if (variant_is(variant, name))
            return variant;
    g_autoptr(GString) known = g_string_new(NULL);
    FOR_EACH (variant, all)
        g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", variant->name);
    error_set(error, "unknown variant '%s'; the variants are: %s", name, known->str);
    return NULL;
}

const Variant *variant_tail(const Variant *variant) {
    return variant->tail ? variant_find(variant->tail, NULL) : NULL;
}
