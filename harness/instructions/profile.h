/* A profile: the coefficients of one GPU's SFU, and its text, which docs/formats.md describes. */
#pragma once

#include "harness/instructions/sfu.h"

typedef struct {
    char source[128]; /* the GPU's name, or "nominal" */
    /* How many inputs of each instruction were checked against the GPU, and in how many blocks they
     * differed. */
    uint64_t verified, mismatches;
    Segment segments[SFU_FUNCTIONS][SFU_SEGMENTS];
} Profile;

/* The H100's. Any thread may call this. */
const Profile *profile_built_in(void);

/* These three give a profile for g_free. This one gives the built-in profile for NULL, the nominal
 * one for "nominal", and else that of a file. */
Profile *profile_find(const char *name, GError **error);
Profile *profile_parse(const char *text, GError **error);
Profile *profile_nominal(void);

char *profile_format(const Profile *profile);

static inline bool profile_is_verified(const Profile *profile) {
    return profile->verified == UINT64_C(1) << 32 && profile->mismatches == 0;
}

/* Why the profile may not give a GPU's bits, or NULL. */
const char *profile_doubt(const Profile *profile);
