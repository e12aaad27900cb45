/* The cpu backend: the op as host C, in a shared library. Timing uses one thread. */
#pragma once

#include "harness/backends/kernel.h"

extern const Backend cpu_backend;
