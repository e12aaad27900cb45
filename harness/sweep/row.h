/* The accuracy fields of a row of the results document, as docs/formats.md describes them. */
#pragma once

#include "harness/sweep/station.h"

/* From the station's tally for the kernel, which must be complete. */
json_t *row_accuracy(Station *station, size_t kernel, GError **error);
