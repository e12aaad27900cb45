/* Calibration from end to end: captures a GPU's SFU or reads a capture, fits a profile to it, and
 * verifies that. */
#pragma once

#include "harness/backends/kernel.h"

typedef struct {
    const char *folder; /* for capture.xz and unit.profile */
    const char
        *from; /* a capture to start from; if that is null, the next three say what to capture */
    Target gpu;
    const char *gpu_name;
    size_t blocks; /* of inputs to verify, up to PROBE_BLOCKS */
    void (*begin)(const char *stage);
    void (*progress)(double share); /* of that stage */
} Calibration;

/* Gives the profile that it has saved, for g_free, or NULL. It may have mismatches. `report` gets
 * the text that says how it fared. */
Profile *calibration_run(const Calibration *calibration, GString *report, GError **error);
