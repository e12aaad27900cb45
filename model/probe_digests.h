/* The hashes of a GPU's results for each approximate instruction, as a capture stores them. */
#pragma once

#include "base/error.h"
#include "base/list.h"

#include <stdint.h>

typedef struct {
    char *instruction;
    bool missing;             /* the GPU does not have it */
    LIST_OF(uint64_t) blocks; /* a hash for each block of inputs that was run */
} ProbeDigest;

typedef LIST_OF(ProbeDigest) ProbeDigests;

void probe_digests_clear(ProbeDigests *digests);

/* NULL if the instruction is not listed. */
const ProbeDigest *probe_digests_find(const ProbeDigests *digests, const char *instruction);

char *probe_digests_format(const ProbeDigests *digests);

/* Says whether the text is well formed. The digests must be cleared either way. */
bool probe_digests_parse(ProbeDigests *digests, const char *text);
