#include "harness/sweep/judge.h"

void judge_init(Judge *judge, const Op *op, const Plan *plan) {
    *judge = (Judge){.plan = plan,
                     .reference = reference_new(op->formula, op->format),
                     .comparison = g_aligned_alloc0(1, sizeof(Comparison), 64)};
    judge->comparison->format = op->format;
}

void judge_clear(Judge *judge) {
    reference_free(judge->reference);
    g_aligned_free(judge->comparison);
}

/* The part of a batch that is in the comparison. It lies within one region. */
typedef struct {
    const Batch *batch;
    size_t start;
    size_t region;
    bool negative;
    uint64_t lowest_bits;
    size_t undecided;
    bool counted;
} Block;

static Worst candidate(const Comparison *comparison, size_t lane, Metric metric) {
    LaneError error = lane_error(comparison, lane, power_of_two(comparison->format->emin));
    double scale = comparison->truth.scale[lane];
    double unit = metric == METRIC_ABSOLUTE ? power_reciprocal(scale) : 1;
    return (Worst){.found = metric == METRIC_ULP_NORMAL ? error.normal : error.finite,
                   .x = comparison->x[lane],
                   .got = comparison->got[lane],
                   .want = comparison->truth.want[lane],
                   .scale = scale * unit,
                   .low = error_rounded((error.error - error.doubt) * unit),
                   .high = error_rounded((error.error + error.doubt) * unit)};
}

/* Offers the lanes that could hold the block's largest error, lowest bit pattern first. */
static void nominate(Judge *judge, const Block *block, Metric metric, double bound, Worst *worst) {
    const Comparison *comparison = judge->comparison;
    if (bound < 0 || !worst_could_lose(worst, error_rounded(bound), block->lowest_bits))
        return;
    double reached = worst->found ? worst->low : 0;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        Worst rival = candidate(comparison, lane, metric);
        reached = rival.found ? MAX(reached, rival.low) : reached;
    }
    for (size_t i = 0; i < comparison->count; i++) {
        size_t lane = block->negative ? comparison->count - 1 - i : i;
        Worst rival = candidate(comparison, lane, metric);
        if (!rival.found || rival.high < reached)
            continue;
        rival.bits = format_bits_at(comparison->format, block->batch->raw, block->start + lane);
        worst_offer(worst, rival, judge->reference);
        if (!worst_could_lose(worst, error_rounded(bound), rival.bits))
            break;
    }
}

static void count(const Comparison *comparison, const Summary *summary, Tally *tally) {
    const CompareLoops *loops = ISA_PICK(compare_loops);
    tally->inputs += comparison->count;
    tally->misrounded += summary->misrounded;
    tally->finite += summary->finite;
    for (size_t i = 0; i < HISTOGRAM_EDGES && histogram_edges[i] < summary->max_error; i++)
        tally->above[i] += loops->count_above(comparison, histogram_edges[i]);
    if (summary->max_error > ERROR_RESOLUTION / 2)
        mpfr_add_d(tally->error_sum, tally->error_sum, loops->sum_errors(comparison), MPFR_RNDN);
}

static void find_peak(const Comparison *comparison, const Block *block, double error,
                      Entry *entry) {
    size_t lane = 0;
    while (comparison->errors[lane] != error)
        lane++;
    entry->peak_error = error;
    entry->peak = block->start + lane;
}

/* Returns whether any input may have a fault. */
static bool judge_block(Judge *judge, const Block *block, Entry *entry) {
    const CompareLoops *loops = ISA_PICK(compare_loops);
    Comparison *comparison = judge->comparison;
    const Format *format = comparison->format;
    Tally *tally = entry->tally;
    format->loops()->widen((const char *)entry->outputs + block->start * format->size,
                           comparison->got, comparison->count);
    if (block->counted) {
        tally->digest += loops->digest(comparison);
        tally->undecided += block->undecided;
    }
    /* No result is blamed where none is due. */
    for (size_t lane = 0; block->undecided > 0 && lane < comparison->count; lane++)
        if (!truth_is_settled(&comparison->truth, lane))
            comparison->got[lane] = NAN;

    Summary summary = loops->summarize(comparison);
    if (summary.suspects > 0)
        loops->classify(comparison, entry->at_zero[block->negative], entry->kinds + block->start);
    else
        memset(entry->kinds + block->start, FAULT_NONE, comparison->count);
    if (!tally)
        return summary.suspects > 0;

    tally->max_steps = MAX(tally->max_steps, summary.max_steps);
    for (Metric metric = 0; metric < METRICS; metric++)
        nominate(judge, block, metric, summary.bounds[metric], &tally->worst[metric]);
    region_merge(&tally->regions[block->region], (Region){block->counted ? comparison->count : 0,
                                                          block->counted ? summary.misrounded : 0,
                                                          summary.finite > 0, summary.max_error});
    if (block->counted)
        count(comparison, &summary, tally);
    if (plan_is_sample(judge->plan) && summary.max_error > entry->peak_error)
        find_peak(comparison, block, summary.max_error, entry);
    return summary.suspects > 0;
}

/* Puts the inputs from `start` on, and the truth about them, into the comparison. */
static Block load_block(Judge *judge, const Batch *batch, size_t start, bool counted) {
    const Plan *plan = judge->plan;
    const Format *format = plan->format;
    Comparison *comparison = judge->comparison;
    uint64_t first = batch_ordinal(plan, batch, start);
    uint64_t limit = plan_stretch_end(plan, first);
    size_t size = MIN(batch->count - start, BLOCK);
    if (batch_ordinal(plan, batch, start + size - 1) > limit)
        size = batch_count_until(plan, batch, start, limit);
    bool negative = first <= format_last_ordinal(format) / 2;

    comparison->count = size;
    format->loops()->widen((const char *)batch->raw + start * format->size, comparison->x, size);
    ISA_PICK(compare_loops)->make_keys(comparison);
    return (Block){
        .batch = batch,
        .start = start,
        .region = plan_region(plan, first),
        .negative = negative,
        .lowest_bits = format_bits_at(format, batch->raw, negative ? start + size - 1 : start),
        .undecided = reference_evaluate(judge->reference, comparison->x, size, &comparison->truth),
        .counted = counted};
}

void judge_batch(Judge *judge, const Batch *batch, Entry *entries, size_t entry_count,
                 bool counted) {
    bool suspected[VARIANT_COUNT] = {false};
    for (size_t i = 0; i < entry_count; i++)
        entries[i].peak_error = 0;
    for (size_t start = 0; start < batch->count; start += judge->comparison->count) {
        Block block = load_block(judge, batch, start, counted);
        for (size_t i = 0; i < entry_count; i++)
            suspected[i] |= judge_block(judge, &block, &entries[i]);
        if (judge->pulse)
            judge->pulse(judge->context);
    }
    for (size_t i = 0; i < entry_count; i++)
        for (Fault kind = FAULT_NONE + 1; suspected[i] && entries[i].tally && kind < FAULT_KINDS;
             kind++)
            faults_add(&entries[i].tally->faults[kind], kind, judge->plan, batch, entries[i].kinds,
                       counted);
}
