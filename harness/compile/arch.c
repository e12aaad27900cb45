#include "harness/compile/arch.h"

#include <glib.h>

Arch arch_parse(const char *text) {
    Arch arch = {0};
    g_auto(GStrv) parts = g_regex_split_simple("^(?:sm_?|compute_)?([1-9]\\d?)\\.?(\\d)([af]?)\\z",
                                               text, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 4)
        return arch;
    arch.capability =
        10 * (int)g_ascii_strtoll(parts[1], NULL, 10) + g_ascii_digit_value(*parts[2]);
    arch.suffix[0] = *parts[3];
    g_snprintf(arch.name, sizeof arch.name, "sm_%d%s", arch.capability, arch.suffix);
    return arch;
}

int arch_suffix_since(Arch arch) {
    if (*arch.suffix == 'a')
        return arch.capability >= 90 ? 1200 : INT_MAX;
    if (*arch.suffix == 'f')
        return arch.capability >= 100 ? 1209 : INT_MAX;
    return 0;
}

/* A cubin runs on GPUs of its own major version, from its own minor version up. So does one for a
 * family, except that 10.1 is a family by itself. */
bool arch_runs_on(Arch arch, int capability) {
    bool exact = *arch.suffix == 'a' ||
                 (*arch.suffix == 'f' && (arch.capability == 101 || capability == 101));
    return exact ? arch.capability == capability
                 : arch.capability / 10 == capability / 10 && arch.capability <= capability;
}
