/* Reads a CUDA compiler's flags as builds spell them. */
#pragma once

#include "base/error.h"

/* Splits as a shell does. `--ftz true` and its kin become one word with an =, and an options file
 * gives way to the flags in it. Its path starts from `folder`. */
GStrv flags_split(const char *text, const char *folder, GError **error);

bool flag_is_architecture(const char *flag);

/* nvcc also reads flags from two variables of the environment. This takes those of fast math and of
 * the architecture out of them, and gives them, so that they are treated like any others. */
char *flags_take_from_environment(GError **error);
