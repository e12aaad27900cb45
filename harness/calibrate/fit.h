/* Finds coefficients with which the SFU's structure gives every captured result.
 *
 * A result confines the sum at its offset to an interval. The fit solves a few of those
 * inequalities exactly, adds the two that its solution breaks most, and repeats. */
#pragma once

#include "harness/calibrate/capture.h"
#include "harness/instructions/profile.h"

/* Fails, naming the segment, if there are none. The profile is not yet verified. */
Profile *fit_profile(const Capture *capture, GError **error);
