/* Profiles of the special function unit, as the text that docs/formats.md describes. */
#pragma once

#include "harness/emulator/unit.h"

/* The built-in profile for NULL, the nominal one for "nominal", and else that of a file. */
Profile *profile_find(const char *name, GError **error);

Profile *profile_parse(const char *text, GError **error);
char *profile_format(const Profile *profile);

/* Coefficients that are derived from the functions alone, at the widths that the hardware has. */
Profile *profile_nominal(void);

static inline bool profile_is_verified(const Profile *profile) {
    return profile->verified == UINT64_C(1) << 32 && profile->mismatches == 0;
}
