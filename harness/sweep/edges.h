/* Makes the edges of a sample's fault ranges exact, by searching the gaps beside them. */
#pragma once

#include "harness/sweep/station.h"

/* Works on the station's tally for the kernel, and leaves its faults condensed. */
bool edges_sharpen(Station *station, size_t kernel, GError **error);
