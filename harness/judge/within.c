#include "harness/judge/within.h"

#include "harness/judge/faults.h"

/* The stretches between the failing ranges, NaN aside. */
static GArray *find_gaps(const Plan *plan, ToleranceTally *breach) {
    faults_condense(&breach->beyond, plan->format);
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(Stretch));
    uint64_t low = MAX(plan->first, plan_minus_infinity(plan));
    uint64_t highest = MIN(plan->last, plan->infinity);
    FOR_EACH (span, breach->beyond.spans[0]) {
        if (low < span->first)
            g_array_append_val(gaps, ((Stretch){low, span->first - 1}));
        low = span->last + 1;
    }
    if (low <= highest)
        g_array_append_val(gaps, ((Stretch){low, highest}));
    return gaps;
}

/* A long unbroken range of failures has a cause with an edge, such as a flush or an overflow. Any
 * other is a sign of more that the sample has missed. */
static void doubt_around(const Plan *plan, const Span *span, bool edges_too, bool *doubted) {
    enum { LONG = 16 };
    bool has_edge = !span->scattered && (span->last - span->first) / LONG >= plan->stride;
    if (has_edge && !edges_too)
        return;
    /* The next one may be a binade away, as the multiples of a number are. */
    uint64_t reach = has_edge ? plan->stride : UINT64_C(1) << (plan->format->precision - 1);
    uint64_t lowest = MAX(plan->first, plan_minus_infinity(plan));
    uint64_t highest = MIN(plan->last, plan->infinity);
    const uint64_t ends[] = {span->first, span->last};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        size_t last = plan_region(plan, ends[i] + MIN(reach, highest - ends[i]));
        for (size_t region = plan_region(plan, ends[i] - MIN(reach, ends[i] - lowest));
             region <= last; region++)
            doubted[region] = true;
    }
}

static void find_doubted(const Plan *plan, const ToleranceTally *breach, bool edges_too,
                         bool *doubted) {
    for (size_t region = 0; region <= MAX_REGIONS; region++)
        doubted[region] = breach->near[region] & NEAR_OVERALL;
    FOR_EACH (span, breach->beyond.spans[0])
        doubt_around(plan, span, edges_too, doubted);
}

/* The parts of a stretch that are in marked regions, or in unmarked ones. */
static void add_parts(GArray *parts, const Plan *plan, Stretch stretch, const bool *marks,
                      bool marked) {
    for (uint64_t low = stretch.low, high = 0; low <= stretch.high; low = high + 1) {
        size_t region = plan_region(plan, low);
        plan_region_bounds(plan, region, &(uint64_t){0}, &high);
        high = MIN(high, stretch.high);
        Stretch *last = parts->len > 0 ? &g_array_index(parts, Stretch, parts->len - 1) : NULL;
        if (marks[region] != marked)
            continue;
        if (last && last->high + 1 == low)
            last->high = high;
        else
            g_array_append_val(parts, ((Stretch){low, high}));
    }
}

GArray *within_ranges(const Plan *plan, ToleranceTally *breach, bool exact) {
    g_autoptr(GArray) gaps = find_gaps(plan, breach);
    if (plan->coverage == COVER_ALL || (plan_is_sample(plan) && !breach->beyond.found))
        return g_steal_pointer(&gaps);
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(Stretch));
    /* An x passes only if it does with every y, of which a sample has tried next to none. */
    if (plan->coverage == COVER_LISTED || plan->arity == 2)
        return ranges;
    bool doubted[MAX_REGIONS + 1] = {false};
    if (!exact || !within_can_sweep(plan))
        find_doubted(plan, breach, true, doubted);
    for (guint i = 0; i < gaps->len; i++) {
        Stretch gap = g_array_index(gaps, Stretch, i);
        /* A sliver between failures is of no use to anyone. */
        if (gap.high - gap.low >= MIN(CHUNK_CELLS, (plan->last - plan->first) / MAX_REGIONS))
            add_parts(ranges, plan, gap, doubted, false);
    }
    return ranges;
}

Stretch within_piece(const Plan *plan, size_t piece) {
    uint64_t low = (plan->first / CHUNK_CELLS + piece) * CHUNK_CELLS;
    return (Stretch){MAX(low, plan->first), MIN(low + CHUNK_CELLS - 1, plan->last)};
}

static void mark(const Plan *plan, Stretch stretch, uint32_t bit, uint32_t *pieces) {
    for (uint64_t piece = stretch.low / CHUNK_CELLS; piece <= stretch.high / CHUNK_CELLS; piece++)
        pieces[piece - plan->first / CHUNK_CELLS] |= bit;
}

static void mark_doubted(const Plan *plan, Stretch stretch, const bool *doubted, uint32_t bit,
                         uint32_t *pieces) {
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Stretch));
    add_parts(parts, plan, stretch, doubted, true);
    for (guint i = 0; i < parts->len; i++)
        mark(plan, g_array_index(parts, Stretch, i), bit, pieces);
}

static void mark_gaps(const Plan *plan, ToleranceTally *breach, uint32_t bit, uint32_t *pieces) {
    g_autoptr(GArray) gaps = find_gaps(plan, breach);
    bool doubted[MAX_REGIONS + 1];
    find_doubted(plan, breach, false, doubted);
    for (guint i = 0; i < gaps->len; i++) {
        Stretch gap = g_array_index(gaps, Stretch, i);
        uint64_t reach = MIN(gap.high - gap.low, 4 * plan->stride);
        mark_doubted(plan, gap, doubted, bit, pieces);
        if (!breach->beyond.found)
            continue;
        mark(plan, (Stretch){gap.low, gap.low + reach}, bit, pieces);
        mark(plan, (Stretch){gap.high - reach, gap.high}, bit, pieces);
    }
}

static void mark_typical(const Plan *plan, const Problem *problem, const ToleranceTally *breach,
                         uint32_t bit, uint32_t *pieces) {
    Stretch typical = {MAX(problem->typical_low, plan->first),
                       MIN(problem->typical_high, plan->last)};
    bool doubted[MAX_REGIONS + 1];
    for (size_t region = 0; region <= MAX_REGIONS; region++)
        doubted[region] = breach->near[region] & NEAR_TYPICAL;
    mark_doubted(plan, typical, doubted, bit, pieces);
}

void within_find_doubts(const Plan *plan, const Problem *problem, const Policy *policy,
                        Tally *tally, bool exact, uint32_t bit, uint32_t *pieces) {
    bool advice = policy->purpose == PURPOSE_ADVICE;
    for (size_t i = 0; i < policy->tolerance_count; i++) {
        ToleranceTally *breach = &tally->tolerances[i];
        if (!policy_needs_proof(policy, i, problem))
            continue;
        /* Once an input has failed, the verdict is known, and only ranges are left to find. */
        if (breach->overall.share <= 1 || (exact && i == 0))
            mark_gaps(plan, breach, bit, pieces);
        if (advice && breach->typical.share <= 1)
            mark_typical(plan, problem, breach, bit, pieces);
    }
}
