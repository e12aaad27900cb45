/* The sweep for integer types, whose results are right or wrong, with nothing between. */
#pragma once

#include "harness/sweep/station.h"

/* As sweep_run. */
json_t *integers_sweep(const Sweep *sweep, GError **error);
