/* Gives a problem its parameters: the values that the truth sees, and the bits that kernels get.
 * `format` is that of the problem's inputs. */
#pragma once

#include "model/problem.h"
#include "model/selection.h"

/* Reads the text of a `param` key. A value among the overrides replaces the one in it. */
bool parameters_read(Problem *problem, const Format *format, const char *declarations,
                     const Settings *overrides, GError **error);

/* Gives a parameter the value that it has in the declared type. False if it has no other value. */
bool parameter_retype(Problem *problem, const Format *format, size_t index, const Format *declared);
