/* Runs each approximate instruction alone, on a GPU or on the emulator. A probe maps 32 bits to 32
 * bits, with all NaNs of f32 and f64 as one. */
#pragma once

#include "harness/backends/backend.h"
#include "harness/calibrate/capture.h"

/* The 2^32 inputs of a probe are this many blocks. */
enum { PROBE_BLOCKS = 1024 };

bool probes_capture(Capture *capture, const Target *target, GError **error);

/* For each instruction, the hashes of its results on `blocks` blocks that are spread over all. */
json_t *probes_digest(const Target *target, size_t blocks, GError **error);

/* Holds the installed profile to a GPU's digests, and notes the outcome in `profile`. `report` gets
 * a line for each instruction; with `gpu`, which may be null, also an input where it differs. */
bool probes_verify(Profile *profile, const json_t *digests, const Target *emulator,
                   const Target *gpu, GString *report, GError **error);
