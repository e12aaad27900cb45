/* The end of a sweep: all that still needs the kernel or MPFR. After it a tally is plain data. */
#pragma once

#include "harness/sweep/station.h"

/* Searches, makes fault edges exact, resolves the maxima and looks up the examples. Gives the
 * accuracy fields of the kernel's row, or NULL. */
json_t *conclude(Station *station, size_t kernel, Tally *tally, GError **error);
