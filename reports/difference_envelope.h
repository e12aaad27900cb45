/* Where one row's envelope has risen above another's. */
#pragma once

#include "reports/difference.h"

/* Adds findings, if both rows have envelopes of the same cells. */
void difference_of_envelopes(json_t *findings, const json_t *before, const json_t *after);
