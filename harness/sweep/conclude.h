/* The end of a sweep: all that still needs the kernel or MPFR. After it a tally is plain data. */
#pragma once

#include "harness/sweep/station.h"

/* Searches, makes fault edges exact, and tries the tail. */
bool conclude_searches(Station *station, size_t kernel, Tally *tally, GError **error);

/* Resolves the maxima and looks up the examples. Gives the accuracy fields of the kernel's row, or
 * NULL. */
json_t *conclude_row(Station *station, size_t kernel, Tally *tally, GError **error);
