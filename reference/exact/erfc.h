/* erfc in MPFR's numbers, for the tail in which MPFR's own is slow. */
#pragma once

#include <mpfr.h>

/* The same result and ternary value as mpfr_erfc. */
int erfc_quickly(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding);
