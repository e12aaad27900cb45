/* Makes the edges of a sample's fault ranges exact, and of the failing ranges that advice shows, by
 * searching the gaps beside them. */
#pragma once

#include "harness/sweep/thread.h"

/* For a sample of one argument. Each section's ranges are done apart from the others'. */
bool edges_sharpen(SweepThread *thread, size_t kernel, Tally *tally, GError **error);
