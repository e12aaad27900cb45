#include "harness/judge/map.h"

#include "base/strings.h"

static int shift_of(const Plan *plan) {
    return shift_to_fit(plan->lowest, plan->highest, MAX_REGIONS) + MAP_SHIFT;
}

static size_t cell_of(const Plan *plan, int shift, uint64_t ordinal) {
    return (ordinal >> shift) - (plan->lowest >> shift);
}

void map_add(MapTally *map, const Plan *plan, const Batch *batch, size_t start, size_t count,
             const double *errors, const uint8_t *kinds) {
    uint64_t x = batch_ordinal(plan, batch, 0, start);
    uint64_t lowest = plan_minus_infinity(plan);
    if (plan_is_nan(plan, x))
        return;
    int shift = shift_of(plan);
    uint8_t *cells = map->cells[cell_of(plan, shift, x)];
    for (size_t lane = 0; lane < count; lane++) {
        uint64_t y = batch_ordinal(plan, batch, 1, start + lane);
        if (y < lowest || y > plan->infinity)
            continue;
        uint8_t *cell = &cells[cell_of(plan, shift, y)];
        if (kinds[start + lane] != FAULT_NONE)
            *cell = MAP_FAULT;
        while (*cell == 0 ||
               (errors && *cell <= HISTOGRAM_EDGES && errors[lane] > histogram_edges[*cell - 1]))
            ++*cell;
    }
}

void map_merge(MapTally *map, const MapTally *other) {
    for (size_t x = 0; x < MAP_SIDE; x++)
        for (size_t y = 0; y < MAP_SIDE; y++)
            map->cells[x][y] = MAX(map->cells[x][y], other->cells[x][y]);
}

ErrorMap *map_conclude(const MapTally *map, const Plan *plan) {
    if (memcmp(map, &(MapTally){0}, sizeof *map) == 0)
        return NULL;
    int shift = shift_of(plan);
    uint64_t first = MAX(plan->lowest, plan_minus_infinity(plan));
    uint64_t last = MIN(plan->highest, plan->infinity);
    ErrorMap *concluded = g_new0(ErrorMap, 1);
    for (size_t x = cell_of(plan, shift, first); x <= cell_of(plan, shift, last); x++) {
        char line[MAP_SIDE + 1] = "";
        for (size_t y = cell_of(plan, shift, first), i = 0; y <= cell_of(plan, shift, last); y++)
            line[i++] = ".0123456789abcc!"[MIN(map->cells[x][y], MAP_FAULT)];
        strings_take(&concluded->cells, g_strdup(line));
        uint64_t start = MAX(((plan->lowest >> shift) + x) << shift, first);
        LIST_ADD(concluded->edges, {plan->format, start});
    }
    LIST_ADD(concluded->edges, {plan->format, last});
    return concluded;
}
