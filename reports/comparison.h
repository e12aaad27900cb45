/* The comparison of two sets of results, A and B, as plain text. */
#pragma once

#include "model/finding.h"

/* What got better and worse, what is identical, and the totals. NULL if no row is in both. */
char *comparison_text(const RowOutcomes *outcomes);
