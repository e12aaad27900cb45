/* The table for the range reduction of huge angles (Payne and Hanek, 1983). */
#pragma once

enum { REDUCTION_LOWEST = -128, REDUCTION_ROWS = 1024 - REDUCTION_LOWEST };

/* Row e - REDUCTION_LOWEST holds 2^(e - 52) / (pi/2) modulo 4, as the sum of three doubles. Each is
 * the nearest to what those before it leave, so the first is at most 4, the second at most 2^-52
 * and the third at most 2^-106. */
typedef struct {
    double terms[3][REDUCTION_ROWS];
} ReductionTable;

/* Any thread may call this. */
const ReductionTable *reduction_table(void);
