/* A formula on integers. It is evaluated exactly, and the result wraps around into the format. */
#pragma once

#include "reference/formula/formula.h"
#include "reference/number/format.h"

/* Only sums, products, comparisons, selections, abs, relu and integer literals have a meaning here.
 */
bool integer_supports(const Formula *formula, GError **error);

/* `x` and `y` are ordinals of `input`, and `results` are ordinals of `output`. */
void integer_evaluate(const Formula *formula, const Format *input, const uint64_t *x,
                      const uint64_t *y, const Format *output, uint64_t *results, size_t count);
