#include "harness/sweep/map.h"

#include "harness/sweep/tally.h"

static size_t cell_of(const Plan *plan, uint64_t ordinal) {
    int shift = plan->region_shift + MAP_SHIFT;
    return (ordinal >> shift) - (plan->first >> shift);
}

void map_add(Map *map, const Plan *plan, const Batch *batch, size_t start, size_t count,
             const double *errors, const uint8_t *kinds) {
    uint64_t x = batch_ordinal(plan, batch, 0, start);
    uint64_t lowest = plan_minus_infinity(plan);
    if (plan_is_nan(plan, x))
        return;
    uint8_t *cells = map->cells[cell_of(plan, x)];
    for (size_t lane = 0; lane < count; lane++) {
        uint64_t y = batch_ordinal(plan, batch, 1, start + lane);
        if (y < lowest || y > plan->infinity)
            continue;
        uint8_t *cell = &cells[cell_of(plan, y)];
        if (kinds[start + lane] != FAULT_NONE)
            *cell = MAP_FAULT;
        while (*cell == 0 ||
               (errors && *cell <= HISTOGRAM_EDGES && errors[lane] > histogram_edges[*cell - 1]))
            ++*cell;
    }
}

void map_merge(Map *map, const Map *other) {
    for (size_t x = 0; x < MAP_SIDE; x++)
        for (size_t y = 0; y < MAP_SIDE; y++)
            map->cells[x][y] = MAX(map->cells[x][y], other->cells[x][y]);
}

json_t *map_json(const Map *map, const Plan *plan) {
    if (memcmp(map, &(Map){0}, sizeof *map) == 0)
        return NULL;
    int shift = plan->region_shift + MAP_SHIFT;
    uint64_t first = MAX(plan->first, plan_minus_infinity(plan));
    uint64_t last = MIN(plan->last, plan->infinity);
    json_t *edges = json_array();
    json_t *lines = json_array();
    for (size_t x = cell_of(plan, first); x <= cell_of(plan, last); x++) {
        char line[MAP_SIDE + 1] = "";
        for (size_t y = cell_of(plan, first), i = 0; y <= cell_of(plan, last); y++)
            line[i++] = ".0123456789abc?!"[MIN(map->cells[x][y], MAP_FAULT)];
        json_array_append_new(lines, json_string(line));
        json_array_append_new(
            edges, json_string(
                       format_spell(plan->format, MAX(((plan->first >> shift) + x) << shift, first))
                           .text));
    }
    json_array_append_new(edges, json_string(format_spell(plan->format, last).text));
    return json_pack("{so so}", "edges", edges, "cells", lines);
}
