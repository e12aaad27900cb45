/* What the PTX manual says that a floating-point instruction gives, worked out with MPFR. */
#pragma once

#include "tests/support/float_form.h"

/* The manual only bounds the errors of the approximate instructions. */
bool float_oracle_knows(const FloatForm *form);

/* The result for one of the `count` inputs of float_inputs_new. */
uint64_t float_oracle_result(const FloatForm *form, const uint64_t *inputs, size_t count,
                             size_t index);

/* Whether two results are the same, if any NaN is as good as another. */
bool float_results_agree(const FloatForm *form, uint64_t first, uint64_t second);
