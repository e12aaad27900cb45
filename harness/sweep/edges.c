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
        const Entry *entry = station_probe(
            station, (Probe){.kernel = kernel, .inputs = inputs, .count = count}, error);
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

/* The spans are of one section. They reach no further than the next one's first input. */
static bool sharpen(Station *station, size_t kernel, GArray *array, Fault kind, GError **error) {
    const Plan *plan = station->sweep->plan;
    spans_condense(array, plan->format);
    Span *spans = (Span *)array->data;
    uint64_t lowest = MAX(plan->first, format_ordinal(plan->format, -INFINITY));
    for (guint i = 0; i < array->len; i++) {
        /* The search stops short of the nearest input that is known to be sound. */
        Span *span = &spans[i];
        uint64_t highest =
            i + 1 < array->len ? spans[i + 1].first - 1 : MIN(plan->last, plan->infinity);
        uint64_t below = span->open_before ? span->before + 1 - MIN(span->before + 1, plan->stride)
                                           : span->before + 1;
        uint64_t above = span->open_after ? span->after - 1 + MIN(~(span->after - 1), plan->stride)
                                          : span->after - 1;
        if (!extend(station, kernel, kind, span, false, MAX(lowest, below), error) ||
            !extend(station, kernel, kind, span, true, MIN(highest, above), error))
            return false;
        lowest = span->last + 1;
    }
    return true;
}

static int compare_sections(const void *a, const void *b) {
    uint32_t first = ((const Span *)a)->section;
    uint32_t second = ((const Span *)b)->section;
    return (first > second) - (first < second);
}

bool edges_sharpen(Station *station, size_t kernel, Tally *tally, GError **error) {
    for (Fault kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        g_autoptr(GArray) all = tally->faults[kind].spans[0];
        GArray *sharp = tally->faults[kind].spans[0] = g_array_new(FALSE, FALSE, sizeof(Span));
        const Span *spans = (const Span *)all->data;
        g_array_sort(all, compare_sections);
        for (guint i = 0; i < all->len;) {
            g_autoptr(GArray) some = g_array_new(FALSE, FALSE, sizeof(Span));
            for (uint32_t section = spans[i].section; i < all->len && spans[i].section == section;
                 i++)
                g_array_append_val(some, spans[i]);
            if (!sharpen(station, kernel, some, kind, error))
                return false;
            g_array_append_vals(sharp, some->data, some->len);
        }
    }
    return true;
}
