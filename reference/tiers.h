/* A formula's Reference for floats: screened in double, decided in MPFR.
 *
 * The screen settles nearly every input. Where it fails on a run of inputs, because the formula is
 * saturated, out of double's range or outside its domain, one MPFR interval covers all of the run.
 * The rest go to MPFR one by one. The answer never depends on which way it was found. */
#pragma once

#include "reference/source.h"

Reference *tiers_new(const Formula *formula, const Format *output);
