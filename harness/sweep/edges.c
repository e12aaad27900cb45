#include "harness/sweep/edges.h"

/* Scattered faults could otherwise lead an edge on and on. */
enum { MAX_ROUNDS = 16 };

/* Moves `edge` towards `limit` for as long as there are faults within `reach` of it. Each round
 * probes evenly spaced inputs and moves to the farthest with the fault; the next looks closer. */
static bool extend(Station *station, size_t kernel, Fault kind, Span *span, bool upward,
                   uint64_t limit, GError **error) {
    uint64_t *edge = upward ? &span->last : &span->first;
    uint64_t reach = 2 * station->sweep->plan->stride;
    for (int round = 0; round < MAX_ROUNDS && *edge != limit; round++) {
        reach = MIN(reach, upward ? limit - *edge : *edge - limit);
        uint64_t step = (reach - 1) / PROBE_SIZE + 1;
        size_t count = reach / step;
        uint64_t ordinals[PROBE_SIZE];
        for (size_t i = 0; i < count; i++)
            ordinals[i] = upward ? *edge + (i + 1) * step : *edge - (count - i) * step;
        const uint8_t *kinds = station_probe(station, kernel, ordinals, count, error);
        if (!kinds)
            return false;

        size_t moved = 0;
        for (size_t distance = 1; distance <= count; distance++) {
            if (kinds[upward ? distance - 1 : count - distance] != kind)
                continue;
            span->scattered |= moved != distance - 1;
            moved = distance;
        }
        *edge = upward ? *edge + moved * step : *edge - moved * step;
        if (moved == count)
            continue;
        if (step == 1)
            break;
        reach = step;
    }
    return true;
}

static bool sharpen(Station *station, size_t kernel, Fault kind, GError **error) {
    const Plan *plan = station->sweep->plan;
    FaultSet *set = &station->tallies[kernel].faults[kind];
    Span *spans = (Span *)set->spans->data;
    uint64_t lowest = MAX(plan->first, format_ordinal(plan->format, -INFINITY));
    for (guint i = 0; i < set->spans->len; i++) {
        /* The search stops short of the nearest input that is known to be sound. */
        Span *span = &spans[i];
        uint64_t highest =
            i + 1 < set->spans->len ? spans[i + 1].first - 1 : MIN(plan->last, plan->infinity);
        if (!extend(station, kernel, kind, span, false,
                    span->open_before ? lowest : MAX(lowest, span->before + 1), error) ||
            !extend(station, kernel, kind, span, true,
                    span->open_after ? highest : MIN(highest, span->after - 1), error))
            return false;
        lowest = span->last + 1;
    }
    return true;
}

bool edges_sharpen(Station *station, size_t kernel, GError **error) {
    const Plan *plan = station->sweep->plan;
    for (Fault kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        faults_condense(&station->tallies[kernel].faults[kind], plan->format);
        if (plan_is_sample(plan) && !sharpen(station, kernel, kind, error))
            return false;
    }
    return true;
}
