/* Says what the compiler makes of a candidate: its flags, its approximate and flushing
 * instructions, their counts, and the machine code by source line. */
#pragma once

#include "harness/backends/kernel.h"

/* Appends a section for the candidate, or one for each step of a chain. The target is the emulator.
 * A kernel is compiled alone, whichever others it goes together with. */
bool inspection_add(GString *out, const Problem *problem, const Candidate *candidate,
                    const Target *target, GError **error);
