/* What got better and what got worse from one row to another. `before` may be from a baseline. */
#pragma once

#include "model/finding.h"

/* Whether rows of the same inputs are known to have been checked against different functions. */
bool difference_of_function(const Row *before, const Row *after);

/* Whether the counted inputs fare differently, by more than those explain that only the second row
 * could decide. With the same bits, that means another function. */
bool difference_of_sample(const Row *before, const Row *after);

/* Whether both rows have the same inputs and the same bits. */
bool difference_is_none(const Row *before, const Row *after);

/* Adds findings on accuracy. Unless the rows come from the same selection of inputs, only their
 * maxima and kinds of fault are compared. */
void difference_of_accuracy(Findings *findings, const Row *before, const Row *after,
                            bool same_selection);
