/* Reads `args`, which says what each parameter of a user's kernel receives.
 *
 * An entry is an array, the count, or a number, and may have a type before it, as in `f32:2`. A
 * struct is its members in braces, laid out as C does. Where neither the code nor the entry tells
 * a type, that is an error. */
#pragma once

#include "harness/backends/prototype.h"
#include "harness/backends/signature.h"

/* Sets the bindings of a new signature, and what follows from them. */
bool args_read(Signature *signature, const Problem *problem, const char *args,
               const Prototype *prototype, GError **error);
