#include "harness/sweep/edges.h"

#include "harness/judge/faults.h"

/* Scattered faults could otherwise lead an edge on and on. */
enum { MAX_ROUNDS = 32 };

/* The probes in a round, unless all inputs within reach fit in one. */
enum { COARSE_PROBES = 32 };

/* The inputs that are sought have `kind` in `kinds`, which is an array of the kernel's evaluation.
 */
typedef struct {
    size_t kernel;
    const uint8_t *kinds;
    FaultKind kind;
    /* A survey leaves lone inputs beyond a tolerance, which say nothing of those between. */
    bool skips_searches;
} Sought;

/* How many probes away the last fault is. A sound input before it makes the span scattered. */
static size_t farthest(Sought sought, size_t count, bool upward, Span *span) {
    size_t found = 0;
    for (size_t distance = 1; distance <= count; distance++) {
        if (sought.kinds[upward ? distance - 1 : count - distance] != sought.kind)
            continue;
        span->scattered |= found != distance - 1;
        found = distance;
    }
    return found;
}

/* Moves `edge` towards `limit` for as long as there are faults within `reach` of it. Each round
 * probes evenly spaced inputs and moves to the farthest with the fault; the next looks closer. */
static bool extend(SweepThread *thread, Sought sought, Span *span, bool upward, uint64_t limit,
                   GError **error) {
    uint64_t *edge = upward ? &span->last : &span->first;
    uint64_t reach = 2 * thread->sweep->plan->stride;
    for (int round = 0; round < MAX_ROUNDS && *edge != limit; round++) {
        reach = MIN(reach, upward ? limit - *edge : *edge - limit);
        uint64_t step = reach <= PROBE_SIZE ? 1 : (reach - 1) / COARSE_PROBES + 1;
        size_t count = reach / step;
        Input inputs[PROBE_SIZE];
        for (size_t i = 0; i < count; i++)
            inputs[i] = (Input){{upward ? *edge + (i + 1) * step : *edge - (count - i) * step}};
        InputProbe probe = {.kernel = sought.kernel, .inputs = inputs, .count = count};
        if (!thread_probe(thread, probe, error))
            return false;

        size_t moved = farthest(sought, count, upward, span);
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
static bool sharpen(SweepThread *thread, Sought sought, Spans *array, GError **error) {
    const Plan *plan = thread->sweep->plan;
    spans_condense(array, plan->format);
    Span *spans = array->at;
    uint64_t lowest = MAX(plan->first, format_ordinal(plan->format, -INFINITY));
    for (size_t i = 0; i < array->count; i++) {
        /* The search stops short of the nearest input that is known to be sound. */
        Span *span = &spans[i];
        uint64_t highest =
            i + 1 < array->count ? spans[i + 1].first - 1 : MIN(plan->last, plan->infinity);
        uint64_t below = span->open_before ? span->before + 1 - MIN(span->before + 1, plan->stride)
                                           : span->before + 1;
        uint64_t above = span->open_after ? span->after - 1 + MIN(~(span->after - 1), plan->stride)
                                          : span->after - 1;
        if (!extend(thread, sought, span, false, MAX(lowest, below), error) ||
            !extend(thread, sought, span, true, MIN(highest, above), error))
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

static bool sharpen_set(SweepThread *thread, Sought sought, FaultTally *set, GError **error) {
    Spans *all = &set->spans[0];
    if (all->count == 0)
        return true;
    qsort(all->at, all->count, sizeof(Span), compare_sections);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        uint32_t section = all->at[first].section;
        while (end < all->count && all->at[end].section == section)
            end++;
        /* A view, which can only shrink. */
        Spans some = {all->at + first, end - first};
        bool skipped = sought.skips_searches && section == SECTION_SEARCH;
        if (!skipped && !sharpen(thread, sought, &some, error))
            return false;
        memmove(all->at + kept, some.at, some.count * sizeof(Span));
        kept += some.count;
    }
    all->count = kept;
    return true;
}

bool edges_sharpen(SweepThread *thread, size_t kernel, Tally *tally, GError **error) {
    const Sweep *sweep = thread->sweep;
    const Evaluation *evaluation = &thread->kernels[kernel].evaluation;
    for (FaultKind kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++)
        if (!sharpen_set(thread,
                         (Sought){.kernel = kernel, .kinds = evaluation->kinds, .kind = kind},
                         &tally->faults[kind], error))
            return false;

    /* Advice shows where precise fails its first tolerance, and where fast math alone does. */
    if (!policy_needs_precise(sweep->policy) ||
        (kernel != 0 && sweep->kernels[kernel] != sweep->advised))
        return true;
    size_t shown = kernel == 0 ? 0 : STATED_TOLERANCES;
    Sought beyond = {
        .kernel = kernel, .kinds = evaluation->marks[shown], .kind = 1, .skips_searches = true};
    return sharpen_set(thread, beyond, &tally->tolerances[shown].beyond, error);
}
