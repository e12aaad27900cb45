/* What reduces a huge angle (Payne and Hanek, 1983). */
#pragma once

enum { QUARTERS_LOWEST = -128, QUARTERS_EXPONENTS = 1024 - QUARTERS_LOWEST };

/* The angle 2^(e - 52) in quarter turns, less whole turns, is the sum of three doubles, each within
 * an ulp of the rest. They are at index e - QUARTERS_LOWEST. */
typedef struct {
    double parts[3][QUARTERS_EXPONENTS];
} Quarters;

/* Any thread may call this. */
const Quarters *quarters_table(void);
