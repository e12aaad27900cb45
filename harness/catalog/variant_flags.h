/* Combines a variant's flags with the user's, which count only for CUDA and win where both set the
 * same thing. */
#pragma once

#include "harness/catalog/build.h"
#include "harness/catalog/variant.h"

/* For the compiler, so without those of the preprocessor. */
GStrv variant_flags(const Variant *variant, const BuildSettings *build);

/* All of them, for showing. */
GStrv variant_flags_as_typed(const Variant *variant, const BuildSettings *build);

/* Whether they flush the format's subnormals. */
bool variant_flushes(const Variant *variant, const BuildSettings *build, const Format *format);
