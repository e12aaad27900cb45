/* Compiles candidates for the CPU with the host's C compiler, `cc`, through the cache. */
#pragma once

#include "model/candidate.h"

/* The first line of `cc --version`. It compiles nothing. */
char *host_compiler_version(GError **error);

/* Gives the path of a shared library with the functions of kernels/loops.c. */
char *host_compile(const Problem *problem, const Candidate *candidate, GError **error);
