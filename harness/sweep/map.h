/* Where in the plane of two arguments the errors are. */
#pragma once

#include "harness/sweep/plan.h"

/* Each side of a cell is 16 regions. A range that is not aligned has one more. */
enum { MAP_SHIFT = 4, MAP_SIDE = (PLAN_REGIONS >> MAP_SHIFT) + 1 };

/* A cell holds 0 if it has no input, MAP_FAULT if one has a fault, and otherwise 1 more than the
 * histogram's bin for its largest error. */
enum { MAP_FAULT = 15 };

typedef struct {
    uint8_t cells[MAP_SIDE][MAP_SIDE]; /* by x, and then by y */
} Map;

/* Adds inputs from `start` on, which share a region of x. `errors` is null if they have none. */
void map_add(Map *map, const Plan *plan, const Batch *batch, size_t start, size_t count,
             const double *errors, const uint8_t *kinds);
void map_merge(Map *map, const Map *other);

/* Gives NULL for an empty map. */
json_t *map_json(const Map *map, const Plan *plan);
