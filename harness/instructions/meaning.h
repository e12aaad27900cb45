/* Finds the rule for an instruction, and gives its meaning. An instruction, a modifier or an
 * operand that no rule knows is an error that names it. */
#pragma once

#include "harness/instructions/micro.h"

/* The image must have its listing. Whether or not this succeeds, meaning_clear must follow. */
bool meaning_read(Meaning *meaning, const Image *image, size_t index, GError **error);
void meaning_clear(Meaning *meaning);
