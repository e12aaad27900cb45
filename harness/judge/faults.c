#include "harness/judge/faults.h"

static void offer_example(FaultTally *set, const Plan *plan, Witness example) {
    if (!set->found || plan_pattern(plan, example.input) < plan_pattern(plan, set->example.input))
        set->example = example;
    set->found = true;
}

static void widen_hull(FaultTally *set, int argument, size_t group, uint64_t first, uint64_t last) {
    if (!set->hulls)
        set->hulls = g_new0(Hulls, 1);
    Span *hull = &set->hulls->of[argument][group];
    hull->first = hull->scattered ? MIN(hull->first, first) : first;
    hull->last = MAX(hull->last, last);
    hull->scattered = true;
}

/* The first index from `start` that holds `kind`, or else `end`. */
static size_t find(const uint8_t *kinds, FaultKind kind, size_t start, size_t end) {
    const uint8_t *found = memchr(kinds + start, (int)kind, end - start);
    return found ? (size_t)(found - kinds) : end;
}

/* The last index before `end` that holds `kind`. There must be one. */
static size_t find_last(const uint8_t *kinds, FaultKind kind, size_t end) {
    return (size_t)((const uint8_t *)memrchr(kinds, (int)kind, end) - kinds);
}

/* The first index after `start` that holds something else, or else `end`. */
static size_t skip_run(const uint8_t *kinds, size_t start, size_t end) {
    enum { STRIDE = 64 };
    while (start + STRIDE < end && memcmp(kinds + start, kinds + start + 1, STRIDE) == 0)
        start += STRIDE;
    while (start + 1 < end && kinds[start + 1] == kinds[start])
        start++;
    return start + 1;
}

static size_t count_kind(const uint8_t *kinds, FaultKind kind, size_t count) {
    uint32_t found = 0;
#pragma omp simd reduction(+ : found)
    for (size_t i = 0; i < count; i++)
        found += kinds[i] == (uint8_t)kind;
    return found;
}

static Span span_of(const Plan *plan, const Batch *batch, size_t first, size_t last) {
    Span span = {.first = batch_ordinal(plan, batch, 0, first),
                 .last = batch_ordinal(plan, batch, 0, last),
                 .open_before = first == 0,
                 .open_after = last == batch->count - 1,
                 .section = batch->section};
    span.before = span.open_before ? batch->low - 1 : batch_ordinal(plan, batch, 0, first - 1);
    span.after = span.open_after ? batch->high + 1 : batch_ordinal(plan, batch, 0, last + 1);
    return span;
}

/* More than MAX_SPANS runs in one batch become their hull, which bounds the memory. */
static void add_spans(FaultTally *set, FaultKind kind, const Plan *plan, const Batch *batch,
                      const uint8_t *kinds, size_t start, size_t end) {
    size_t before = set->spans[0].count;
    size_t first = find(kinds, kind, start, end);
    if (batch->sparse) {
        for (size_t i = first; i < end; i = find(kinds, kind, i + 1, end)) {
            uint64_t x = batch_ordinal(plan, batch, 0, i);
            Span alone = {x, x, x - 1, x + 1, true, true, false, batch->section};
            LIST_ADD(set->spans[0], alone);
        }
        return;
    }
    for (size_t run = first; run < end;) {
        size_t past = skip_run(kinds, run, end);
        Span span = span_of(plan, batch, run, past - 1);
        if (set->spans[0].count == before + MAX_SPANS) {
            span = span_of(plan, batch, first, find_last(kinds, kind, end));
            span.scattered = true;
            set->spans[0].count = before;
            past = end;
        }
        LIST_ADD(set->spans[0], span);
        run = find(kinds, kind, past, end);
    }
}

static void add_pairs(FaultTally *set, FaultKind kind, const Plan *plan, const Batch *batch,
                      const uint8_t *kinds) {
    int shift = 8 * (int)plan->format->size - g_bit_nth_msf(MAX_REGIONS, -1);
    for (size_t i = 0; i < batch->count; i++) {
        if (kinds[i] != kind)
            continue;
        Input input = batch_input(plan, batch, i);
        offer_example(set, plan, (Witness){.input = input});
        for (int argument = 0; argument < MAX_ARITY; argument++) {
            uint64_t ordinal = input.at[argument];
            if (plan_is_nan(plan, ordinal))
                set->at_nan[argument] = true;
            else
                widen_hull(set, argument, ordinal >> shift, ordinal, ordinal);
        }
    }
}

void faults_add(FaultTally *set, FaultKind kind, const Plan *plan, const Batch *batch,
                const uint8_t *kinds, bool counted) {
    size_t count = batch->count;
    if (find(kinds, kind, 0, count) == count)
        return;
    set->count += counted ? count_kind(kinds, kind, count) : 0;
    if (plan->arity == 2) {
        add_pairs(set, kind, plan, batch, kinds);
        return;
    }

    /* Bit patterns rise with the positive inputs, and then fall with the negative ones. */
    uint64_t last_ordinal = format_last_ordinal(plan->format);
    size_t lowest = find(kinds, kind, batch_count_until(plan, batch, 0, last_ordinal / 2), count);
    offer_example(
        set, plan,
        (Witness){.input = batch_input(plan, batch,
                                       lowest < count ? lowest : find_last(kinds, kind, count))});

    size_t start = batch_count_until(plan, batch, 0, last_ordinal - plan->infinity - 1);
    size_t end = batch_count_until(plan, batch, 0, plan->infinity);
    set->at_nan[0] |= find(kinds, kind, 0, start) < start || find(kinds, kind, end, count) < count;
    add_spans(set, kind, plan, batch, kinds, start, end);
}

void faults_merge(FaultTally *set, const FaultTally *other, const Plan *plan) {
    if (other->found)
        offer_example(set, plan, other->example);
    set->count += other->count;
    for (int argument = 0; argument < MAX_ARITY; argument++) {
        set->at_nan[argument] |= other->at_nan[argument];
        FOR_EACH (span, other->spans[argument])
            LIST_ADD(set->spans[argument], *span);
        if (other->hulls)
            for (size_t group = 0; group < MAX_REGIONS; group++) {
                const Span *hull = &other->hulls->of[argument][group];
                if (hull->scattered)
                    widen_hull(set, argument, group, hull->first, hull->last);
            }
    }
}

/* A total order, so that the outcome does not depend on which thread found a span. */
static int compare_spans(const void *a, const void *b) {
    const Span *spans[] = {a, b};
    uint64_t keys[2][5];
    for (int i = 0; i < 2; i++) {
        const Span *span = spans[i];
        uint64_t flags = span->open_before + 2U * span->open_after + 4U * span->scattered;
        memcpy(keys[i], (uint64_t[]){span->first, span->last, span->before, span->after, flags},
               sizeof keys[i]);
    }
    size_t i = 0;
    while (i < 4 && keys[0][i] == keys[1][i])
        i++;
    return (keys[0][i] > keys[1][i]) - (keys[0][i] < keys[1][i]);
}

/* Whether no input between the two is known to be free of the fault. */
static bool touches(const Span *span, const Span *next) {
    return next->first <= span->last + 1 ||
           (span->open_after && next->open_before && span->after > next->before);
}

static void absorb(Span *span, const Span *next) {
    const Span *shorter = next->last < span->last ? next : span;
    span->scattered |= next->scattered || !touches(span, next) ||
                       (!next->open_before && next->before >= span->first) ||
                       (!shorter->open_after && shorter->after <= MAX(span->last, next->last));
    if (next->last >= span->last) {
        span->last = next->last;
        span->after = next->after;
        span->open_after = next->open_after;
    }
}

/* Spans that do not touch are joined across a gap under `gap`, or if both are scattered anyway,
 * under `scattered_gap`. */
static void join(Spans *spans, uint64_t gap, uint64_t scattered_gap) {
    size_t kept = 1;
    for (size_t i = 1; i < spans->count; i++) {
        Span *span = &spans->at[kept - 1];
        const Span *next = &spans->at[i];
        uint64_t widest = span->scattered && next->scattered ? MAX(gap, scattered_gap) : gap;
        if (touches(span, next) || next->first - span->last < widest)
            absorb(span, next);
        else
            spans->at[kept++] = *next;
    }
    spans->count = kept;
}

void spans_condense(Spans *spans, const Format *format) {
    if (spans->count == 0)
        return;
    qsort(spans->at, spans->count, sizeof(Span), compare_spans);
    join(spans, 0, 0);
    for (uint64_t gap = 2; gap != 0 && spans->count > MAX_SPANS; gap *= 2)
        join(spans, gap, 0);
    join(spans, 0, UINT64_C(1) << (format->precision - 1));
}

void faults_condense(FaultTally *set, const Format *format) {
    for (int argument = 0; argument < MAX_ARITY; argument++) {
        if (set->hulls)
            for (size_t group = 0; group < MAX_REGIONS; group++) {
                Span hull = set->hulls->of[argument][group];
                if (hull.scattered)
                    LIST_ADD(set->spans[argument], hull);
            }
        spans_condense(&set->spans[argument], format);
    }
    g_clear_pointer(&set->hulls, g_free);
}
