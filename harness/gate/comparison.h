/* Two sets of results, A and B, row against row. */
#pragma once

#include "model/finding.h"
#include "model/results.h"

/* An outcome for each row of B, and then for those that only A has. A row that only one has is
 * untested. */
RowOutcomes comparison_between(const Results *a, const Results *b);
