/* A chain of kernels, as a tensor library runs an unfused expression. Each step's result goes
 * through memory, rounded to the type. A step of two arguments takes the result so far, and the
 * chain's last argument. The time is the sum of the steps' own. */
#pragma once

#include "harness/backends/kernel.h"

extern const Backend chain_backend;
