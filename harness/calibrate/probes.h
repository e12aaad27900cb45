/* Runs each approximate instruction alone, on a GPU or on the emulator. A probe maps 32 bits to 32
 * bits, with all NaNs of f32 and f64 as one. */
#pragma once

#include "harness/backends/kernel.h"
#include "harness/calibrate/capture.h"

/* The 2^32 inputs of a probe are this many blocks. */
enum { PROBE_BLOCKS = 1024 };

bool probes_capture(Capture *capture, const Target *target, GError **error);

/* For each instruction, hashes its results on `blocks` blocks that are spread over all. */
bool probes_digest(ProbeDigests *digests, const Target *target, size_t blocks, GError **error);

/* Checks a profile against a GPU's digests, and notes the outcome in it. `report` gets a line for
 * each instruction; with `gpu`, which may be null, also an input where it differs. */
bool probes_verify(Profile *profile, const ProbeDigests *digests, const Target *gpu,
                   void (*progress)(double share), GString *report, GError **error);
