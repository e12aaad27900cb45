/* Gathers where in the plane of two arguments the errors are. */
#pragma once

#include "harness/inputs/plan.h"

/* Adds inputs from `start` on, which share a region of x. `errors` is null if they have none. */
void map_add(MapTally *map, const Plan *plan, const Batch *batch, size_t start, size_t count,
             const double *errors, const uint8_t *kinds);
void map_merge(MapTally *map, const MapTally *other);

/* Gives NULL for an empty map. */
ErrorMap *map_conclude(const MapTally *map, const Plan *plan);
