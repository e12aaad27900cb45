/* Makes the edges of a sample's fault ranges exact, and of the failing ranges that advice shows, by
 * searching the gaps beside them. */
#pragma once

#include "harness/sweep/station.h"

/* For a sample of one argument. Each section's ranges are done apart from the others'. */
bool edges_sharpen(Station *station, size_t kernel, Tally *tally, GError **error);
