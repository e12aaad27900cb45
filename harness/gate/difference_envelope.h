/* Where one row's envelope has risen above another's. */
#pragma once

#include "harness/gate/contrast.h"

/* Adds findings, if both rows have envelopes of the same cells. `format` is the rows'. */
void difference_of_envelopes(const Contrast *contrast, const Format *format);
