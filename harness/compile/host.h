/* Compiles CPU variants with the host's C compiler, `cc`, through the cache. */
#pragma once

#include "harness/catalog/op.h"

/* The first line of `cc --version`. */
char *host_compiler_version(GError **error);

/* Gives the path of a shared library with the functions of kernels/loops.c. */
char *host_compile(const Op *op, const Variant *variant, GError **error);
