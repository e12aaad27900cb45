/* Which parts of fast math break a tolerance, from pairs of variants that differ in one part. */
#pragma once

#include "model/row.h"

/* `rows` are of one op and type, and have every variant that advice needs. Gives the names of the
 * parts: none if fast math does no harm, and all that change a result if none does harm alone. */
GStrv blame_fast_math(const Rows *rows);
