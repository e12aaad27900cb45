#include "base/isa.h"

static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};
static Isa limit = ISA_AVX512;

Isa isa_current(void) {
#ifdef __x86_64__
    /* These are the features that the Makefile turns on for each set. */
    if (limit < ISA_AVX2 || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return ISA_BASELINE;
    if (limit < ISA_AVX512 || !__builtin_cpu_supports("avx512f") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512vl"))
        return ISA_AVX2;
    return ISA_AVX512;
#else
    return ISA_BASELINE;
#endif
}

const char *isa_name(Isa isa) {
    return names[isa];
}

bool isa_limit(const char *name, GError **error) {
    for (Isa isa = 0; isa < ISA_COUNT; isa++) {
        if (g_str_equal(name, names[isa])) {
            limit = isa;
            return true;
        }
    }
    return fail(error, "unknown instruction set '%s'; choose baseline, avx2 or avx512", name);
}
