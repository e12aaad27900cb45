/* Derives the SFU's coefficients from its functions alone, at the widths that the hardware has. */
#pragma once

#include "harness/instructions/sfu.h"

Segment nominal_segment(SfuFunction function, int segment);
