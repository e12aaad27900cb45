/* What is kept of a GPU's SFU, from which a profile is fitted and verified.
 *
 * The file is a run of xz streams: a line that names the GPU, the table of each function, and then
 * the digests as JSON, if they were taken. A table is stored as the differences of its words, in
 * four planes of one byte each. */
#pragma once

#include "harness/instructions/sfu.h"
#include "model/probe_digests.h"

typedef struct {
    char *source;
    uint32_t *tables[SFU_FUNCTIONS]; /* the results for capture_input */
    ProbeDigests digests;            /* empty if they were not taken */
    GByteArray *stored;              /* the file, up to the digests */
} Capture;

void capture_clear(Capture *capture);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Capture, capture_clear)

/* The inputs whose results determine all others. An index is a segment and then an offset. lg2 has
 * them twice, for [0.5, 1) and for [1, 2). */
size_t capture_size(SfuFunction function);
uint32_t capture_input(SfuFunction function, uint32_t index);

bool capture_write(Capture *capture, const char *path, GError **error);
bool capture_read(Capture *capture, const char *path, GError **error);
