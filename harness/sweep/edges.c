#include "harness/sweep/edges.h"

/* Scattered faults could otherwise lead an edge on and on. */
enum { MAX_ROUNDS = 32 };

/* The probes in a round, unless all inputs within reach fit in one. */
enum { COARSE_PROBES = 32 };

/* How many probes away the last fault is. A sound input before it makes the span scattered. */
static size_t farthest(const uint8_t *kinds, size_t count, Fault kind, bool upward, Span *span) {
    size_t found = 0;
    for (size_t distance = 1; distance <= count; distance++) {
        if (kinds[upward ? distance - 1 : count - distance] != kind)
            continue;
        span->scattered |= found != distance - 1;
        found = distance;
    }
    return found;
}

/* Moves `edge` towards `limit` for as long as there are faults within `reach` of it. Each round
 * probes evenly spaced inputs and moves to the farthest with the fault; the next looks closer. */
static bool extend(Station *station, size_t kernel, Fault kind, Span *span, bool upward,
                   uint64_t limit, GError **error) {
    uint64_t *edge = upward ? &span->last : &span->first;
    uint64_t reach = 2 * station->sweep->plan->stride;
    for (int round = 0; round < MAX_ROUNDS && *edge != limit; round++) {
        reach = MIN(reach, upward ? limit - *edge : *edge - limit);
        uint64_t step = reach <= PROBE_SIZE ? 1 : (reach - 1) / COARSE_PROBES + 1;
        size_t count = reach / step;
        Input inputs[PROBE_SIZE];
        for (size_t i = 0; i < count; i++)
            inputs[i] = (Input){{upward ? *edge + (i + 1) * step : *edge - (count - i) * step}};
        const Entry *entry = station_probe(station, kernel, inputs, count, NULL, error);
        if (!entry)
            return false;

        size_t moved = farthest(entry->kinds, count, kind, upward, span);
        *edge = upward ? *edge + moved * step : *edge - moved * step;
        if (moved == count)
            continue;
        if (step == 1)
            break;
        reach = step;
    }
    return true;
}

static bool sharpen(Station *station, size_t kernel, Tally *tally, Fault kind, GError **error) {
    const Plan *plan = station->sweep->plan;
    const GArray *array = tally->faults[kind].spans[0];
    Span *spans = (Span *)array->data;
    uint64_t lowest = MAX(plan->first, format_ordinal(plan->format, -INFINITY));
    for (guint i = 0; i < array->len; i++) {
        /* The search stops short of the nearest input that is known to be sound. */
        Span *span = &spans[i];
        uint64_t highest =
            i + 1 < array->len ? spans[i + 1].first - 1 : MIN(plan->last, plan->infinity);
        if (!extend(station, kernel, kind, span, false,
                    span->open_before ? lowest : MAX(lowest, span->before + 1), error) ||
            !extend(station, kernel, kind, span, true,
                    span->open_after ? highest : MIN(highest, span->after - 1), error))
            return false;
        lowest = span->last + 1;
    }
    return true;
}

bool edges_sharpen(Station *station, size_t kernel, Tally *tally, GError **error) {
    const Plan *plan = station->sweep->plan;
    for (Fault kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        faults_condense(&tally->faults[kind], plan->format);
        if (plan_is_sample(plan) && plan->arity == 1 &&
            !sharpen(station, kernel, tally, kind, error))
            return false;
    }
    return true;
}
