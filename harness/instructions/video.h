/* What PTX calls video instructions, and their kin: minima and maxima, saturation, distances and
 * dot products, on whole integers or on the halves or bytes of a word. */
#pragma once

#include "harness/instructions/emit.h"

extern const InstructionRule video_rules[];
