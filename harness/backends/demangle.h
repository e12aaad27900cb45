/* Reads the types of a function's parameters from its mangled name, with the C++ runtime's help. */
#pragma once

#include <glib.h>

/* As in "float const*" and "unsigned long". NULL if the name is not mangled, as that of an
 * extern "C" function is not, or if the machine has no C++ runtime. */
GStrv demangle_parameters(const char *symbol);
