#include "harness/catalog/variant_flags.h"

#include "base/fast_math.h"

#include <float.h>

/* A flag may have one dash or two. */
static bool is_same_setting(const char *a, const char *b) {
    a += strspn(a, "-");
    b += strspn(b, "-");
    return strcspn(a, "=") == strcspn(b, "=") && strncmp(a, b, strcspn(a, "=")) == 0;
}

static bool is_set_by(char *const *flags, const char *flag) {
    for (; *flags; flags++)
        if (is_same_setting(flag, *flags))
            return true;
    return false;
}

/* An expression goes to NVRTC, which makes no host code and refuses these. */
static bool is_for_host_code(const char *flag) {
    return g_regex_match_simple("^--?((Xcompiler|compiler-options|Xlinker)=|(g|c|Wall|"
                                "expt-relaxed-constexpr|forward-unknown-to-host-compiler)$)",
                                flag, G_REGEX_RAW, 0);
}

static bool takes_users_flag(const Variant *variant, const BuildSettings *build, const char *flag) {
    if (variant->on_host)
        return false;
    if (build->without_fast_math && !variant->keeps_fast_math && flag_is_fast_math(flag))
        return false;
    return build_reads_files(build) || !is_for_host_code(flag);
}

static GStrv combine(const Variant *variant, const BuildSettings *build, const BuildWords *given) {
    g_autoptr(GStrvBuilder) taken = g_strv_builder_new();
    FOR_EACH (flag, *given)
        if (takes_users_flag(variant, build, *flag))
            g_strv_builder_add(taken, *flag);
    g_auto(GStrv) users = g_strv_builder_end(taken);

    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (const char *const *flag = variant->flags; *flag; flag++)
        if (!is_set_by(users, *flag))
            g_strv_builder_add(flags, *flag);
    g_strv_builder_addv(flags, (const char **)users);
#ifdef __x86_64__
    if (variant->with_sleef && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        g_strv_builder_add_many(flags, "-mavx2", "-mfma", NULL);
#endif
    return g_strv_builder_end(flags);
}

GStrv variant_flags(const Variant *variant, const BuildSettings *build) {
    return combine(variant, build, &build->options);
}

GStrv variant_flags_as_typed(const Variant *variant, const BuildSettings *build) {
    return combine(variant, build, &build->flags);
}

bool variant_flushes(const Variant *variant, const BuildSettings *build, const Format *format) {
    /* CUDA's flags flush f32 alone, in which f16's subnormals are normal and bf16's are not. */
    const int f32_emin = FLT_MIN_EXP - 1;
    if (format->emin > f32_emin || (format->emin < f32_emin && !variant->on_host))
        return false;
    g_auto(GStrv) flags = variant_flags(variant, build);
    g_autofree char *line = g_strjoinv(" ", flags);
    if (strstr(line, "ftz=true"))
        return true;
    return !strstr(line, "ftz=false") && g_regex_match_simple("fast.math", line, G_REGEX_RAW, 0);
}
