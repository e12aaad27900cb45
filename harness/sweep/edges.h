/* Makes the edges of a sample's fault ranges exact, by searching the gaps beside them. */
#pragma once

#include "harness/sweep/station.h"

/* Leaves the tally's faults condensed. */
bool edges_sharpen(Station *station, size_t kernel, Tally *tally, GError **error);
