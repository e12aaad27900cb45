/* Whether one row is faster or slower than another. */
#pragma once

#include "model/finding.h"

/* Adds findings on times whose intervals are apart by more than the noise of their device. */
void difference_of_timing(Findings *findings, const Row *before, const Row *after);
