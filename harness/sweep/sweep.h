/* Runs kernels over a plan's inputs on all threads, and judges them. */
#pragma once

#include "harness/sweep/station.h"

/* Gives an array with the accuracy fields of each kernel, or NULL. */
json_t *sweep_run(const Sweep *sweep, GError **error);
