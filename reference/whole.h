/* A formula on integers. It is evaluated exactly, and the result wraps around into the format. */
#pragma once

#include "reference/format.h"
#include "reference/formula.h"

/* Only sums, products, comparisons, selections, abs, relu and whole numbers have a meaning here. */
bool whole_supports(const Formula *formula, GError **error);

/* Arguments and results are ordinals. */
void whole_evaluate(const Formula *formula, const Format *format, const uint64_t *x,
                    const uint64_t *y, uint64_t *results, size_t count);
