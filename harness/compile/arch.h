/* The names of CUDA's targets, and which GPUs run their code. */
#pragma once

#include <stdbool.h>

typedef struct {
    int capability; /* 90 for 9.0 */
    char suffix[2]; /* "a" for that capability alone, "f" for its family, or empty */
    char name[12];  /* as in sm_90a */
} Arch;

/* Takes sm_90, sm90, compute_90, 90 and 9.0, each with or without a suffix. Anything else has the
 * capability 0. */
Arch arch_parse(const char *text);

/* The version of CUDA that brought the suffix, as in 1209 for 12.9; INT_MAX if the capability has
 * no such form. */
int arch_suffix_since(Arch arch);

bool arch_runs_on(Arch arch, int capability);
