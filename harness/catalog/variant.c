#include "harness/catalog/variant.h"

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Without the last three, the compiler does not vectorize a loop that calls a function. */
#define SIMD_FLAGS                                                                                 \
    FLAGS("-O3", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-fopenmp-simd")

const Variant variants[VARIANT_COUNT] = {
    {"precise", "cuda", .flags = FLAGS(NULL)},
    {"intrinsic", "intrinsic", .flags = FLAGS(NULL)},
    {"fast-math", "cuda", .flags = FLAGS("--use_fast_math")},
    {"cpu", "cpu", FLAGS("-O3", "-ffp-contract=off"), .on_host = true},
    {"cpu-simd", "cpu", SIMD_FLAGS, .on_host = true, .with_sleef = true, .path = PATH_BODY},
    {"cpu-simd-tail", "cpu", SIMD_FLAGS, .on_host = true, .with_sleef = true, .path = PATH_TAIL},
    {"cpu-fast-math", "cpu", FLAGS("-O3", "-ffast-math"), .on_host = true, .path = PATH_BODY},
    {"cpu-fast-math-tail", "cpu", FLAGS("-O3", "-ffast-math"), .on_host = true, .path = PATH_TAIL},
    /* Parts of fast math. No flag turns substitution off, or gives div.approx without it. */
    {"ftz", "cuda", .flags = FLAGS("--ftz=true")},
    {"fast-div", "cuda", .flags = FLAGS("--prec-div=false")},
    {"fast-sqrt", "cuda", .flags = FLAGS("--prec-sqrt=false")},
    {"no-substitution", "cuda",
     .flags = FLAGS("--ftz=true", "--prec-div=false", "--prec-sqrt=false")},
    {"substitution", "cuda",
     .flags = FLAGS("--use_fast_math", "--ftz=false", "--prec-div=true", "--prec-sqrt=true")},
    {"substitution-div", "cuda",
     .flags = FLAGS("--use_fast_math", "--ftz=false", "--prec-sqrt=true")},
    {"no-ftz", "cuda", .flags = FLAGS("--use_fast_math", "--ftz=false")},
    /* The user's flags, with whatever fast math they have, where the others go without that. */
    {"as-built", "cuda", .flags = FLAGS(NULL)},
};

const Variant *variant_find(const char *name, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < VARIANT_COUNT; i++) {
        if (variant_is(&variants[i], name))
            return &variants[i];
        g_string_append_printf(known, "%s%s", i ? ", " : "", variants[i].name);
    }
    error_set(error, "unknown variant '%s'; the variants are: %s", name, known->str);
    return NULL;
}
