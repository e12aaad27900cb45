#include "harness/sweep/compliance.h"
#include "harness/sweep/flush.h"
#include "harness/sweep/hold.h"
#include "reports/results.h"

void judge_init(Judge *judge, const Op *op, const Plan *plan, const Policy *policy) {
    *judge = (Judge){.op = op,
                     .policy = policy,
                     .typical = {format_value(op->format, op->typical_low),
                                 format_value(op->format, op->typical_high)},
                     .precise = g_new0(Precise, 1),
                     .plan = plan,
                     .reference = reference_new(op->formula, op->format),
                     .comparison = g_aligned_alloc0(1, sizeof(Comparison), 64),
                     .flushed_truth = g_aligned_alloc0(1, sizeof(Truth), 64)};
    judge->comparison->format = op->format;
    if (op->typical_source == TYPICAL_SELECTED) {
        judge->typical[0] = -HUGE_VAL;
        judge->typical[1] = HUGE_VAL;
    }
}

void judge_clear(Judge *judge) {
    g_free(judge->precise);
    reference_free(judge->reference);
    g_aligned_free(judge->comparison);
    g_aligned_free(judge->flushed_truth);
}

static Worst candidate(const Comparison *comparison, size_t lane, Metric metric) {
    LaneError error = lane_error(comparison, lane, power_of_two(comparison->format->emin));
    double unit = metric == METRIC_ABSOLUTE ? comparison->truth.ulp[lane] : 1;
    return (Worst){.found = metric == METRIC_ULP_NORMAL ? error.normal : error.finite,
                   .absolute = metric == METRIC_ABSOLUTE,
                   .x = comparison->x[lane],
                   .y = comparison->y[lane],
                   .low = error_absolute(error_rounded(error.error - error.doubt), unit),
                   .high = error_absolute(error_rounded(error.error + error.doubt), unit)};
}

enum { MANY_CANDIDATES = 8 };

/* The error that is sure to be reached, and about how many lanes only MPFR could rank against it.
 */
static double find_reached(const Comparison *comparison, Metric metric, const Worst *worst,
                           size_t *unclear) {
    double reached = worst->found ? worst->low : 0;
    *unclear = 0;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        Worst rival = candidate(comparison, lane, metric);
        if (!rival.found)
            continue;
        *unclear += rival.low <= reached && reached <= rival.high && rival.low != rival.high;
        reached = MAX(reached, rival.low);
    }
    return reached;
}

/* Offers the lanes that could hold the block's largest error, lowest bit pattern of x first. */
static void nominate(Judge *judge, const Block *block, Metric metric, double bound, Worst *worst) {
    const Comparison *comparison = judge->comparison;
    double ceiling = metric == METRIC_ABSOLUTE ? bound : error_rounded(bound);
    if (bound < 0 || !worst_could_lose(worst, ceiling, block->lowest_bits))
        return;
    size_t unclear = 0;
    double reached = find_reached(comparison, metric, worst, &unclear);
    if (unclear > MANY_CANDIDATES) {
        reference_tighten(judge->reference, comparison->x, comparison->count,
                          &judge->comparison->truth);
        reached = find_reached(comparison, metric, worst, &unclear);
    }
    for (size_t i = 0; i < comparison->count; i++) {
        size_t lane = block->negative ? comparison->count - 1 - i : i;
        Worst rival = candidate(comparison, lane, metric);
        if (!rival.found || rival.high < reached)
            continue;
        rival.at = block_case(judge, block, lane);
        rival.bits = plan_pattern(judge->plan, rival.at.input);
        worst_offer(worst, rival, judge->reference);
        if (!worst_could_lose(worst, ceiling, rival.bits >> 64 << 64))
            break;
    }
}

/* The lanes are searched only if one of them could be the region's worst. */
static void add_to_region(const Judge *judge, const Block *block, const Summary *summary,
                          Region *region) {
    const Comparison *comparison = judge->comparison;
    Region part = {block->counted ? comparison->count : 0, block->counted ? summary->misrounded : 0,
                   summary->finite > 0, summary->max_error, .worst_error = -1};
    bool contends =
        part.misrounded > 0 &&
        (region->misrounded == 0 || summary->max_error > region->worst_error ||
         (summary->max_error == region->worst_error &&
          batch_ordinal(judge->plan, block->batch, 0, block->start) <= region->worst.input.at[0]));
    for (size_t lane = 0; contends && lane < comparison->count; lane++) {
        if (comparison->errors[lane] >= part.worst_error &&
            double_bits(comparison->got[lane]) != double_bits(comparison->truth.want[lane]) &&
            (comparison->errors[lane] > part.worst_error || judge->plan->arity == 2)) {
            Case rival = block_case(judge, block, lane);
            if (comparison->errors[lane] > part.worst_error ||
                input_compare(&rival.input, &part.worst.input) < 0)
                part.worst = rival;
            part.worst_error = comparison->errors[lane];
        }
    }
    region_merge(region, part);
}

/* What follows from a block's outputs alone, and so serves the next variant that has the same. */
typedef struct {
    const void *outputs; /* null if there are none to share */
    const uint8_t *kinds;
    uint64_t digest;
    Summary summary;
    bool counted; /* the rest has been found */
    uint64_t above[HISTOGRAM_EDGES];
    double error_sum;
} Judged;

static double output_at(const Judge *judge, const Block *block, const Entry *entry, size_t lane) {
    return format_value_at(judge->plan->format, entry->outputs, block->start + lane);
}

static void add_undecided(const Judge *judge, const Block *block, const Entry *entry) {
    for (size_t lane = 0; lane < judge->comparison->count; lane++) {
        if (truth_is_settled(&judge->comparison->truth, lane))
            continue;
        Case undecided = block_case(judge, block, lane);
        undecided.got = output_at(judge, block, entry, lane);
        tally_add_undecided(entry->tally, 1, undecided, judge->plan);
    }
}

static void add_counts(const Judge *judge, const Block *block, const Judged *judged,
                       const Entry *entry) {
    const Comparison *comparison = judge->comparison;
    Tally *tally = entry->tally;
    if (judge->plan->arity == 2)
        map_add(&tally->map, judge->plan, block->batch, block->start, comparison->count,
                judged->summary.max_error > 0 ? comparison->errors : NULL, entry->kinds);
    tally->digest += judged->digest;
    tally->want_digest += block->want_digest;
    if (block->undecided > 0)
        add_undecided(judge, block, entry);
    tally->inputs += comparison->count;
    tally->misrounded += judged->summary.misrounded;
    tally->finite += judged->summary.finite;
    for (size_t i = 0; i < HISTOGRAM_EDGES; i++)
        tally->above[i] += judged->above[i];
    tally_add_errors(tally, judged->error_sum);
}

static void count(const Comparison *comparison, Judged *judged) {
    const CompareLoops *loops = ISA_PICK(compare_loops);
    double max_error = judged->summary.max_error;
    for (size_t i = HISTOGRAM_EDGES, above = 0; i-- > 0; judged->above[i] = above)
        if (histogram_edges[i] < max_error && above < judged->summary.finite)
            above = loops->count_above(comparison, histogram_edges[i]);
    judged->error_sum = max_error > 0 ? loops->sum_errors(comparison) : 0;
    judged->counted = true;
}

static void find_peak(const Comparison *comparison, const Block *block, double error,
                      Entry *entry) {
    size_t lane = 0;
    while (comparison->errors[lane] != error)
        lane++;
    entry->peak_error = error;
    entry->peak = block->start + lane;
}

static Summary summarize(Judge *judge) {
    Comparison *comparison = judge->comparison;
    Summary summary = ISA_PICK(compare_loops)->summarize(comparison);
    if (summary.hugging == 0)
        return summary;
    for (size_t lane = 0; lane < comparison->count; lane++)
        if (comparison->got[lane] != comparison->truth.want[lane] &&
            truth_hugs_binade(&comparison->truth, lane,
                              power_of_two(comparison->format->precision)))
            reference_sharpen(judge->reference, comparison->x[lane], comparison->y[lane],
                              &comparison->truth, lane);
    return ISA_PICK(compare_loops)->summarize(comparison);
}

static void classify(Judge *judge, const Block *block, const Entry *entry) {
    Comparison *comparison = judge->comparison;
    flush_find(judge, block, entry);
    uint8_t *kinds = entry->kinds + block->start;
    size_t doubts = ISA_PICK(compare_loops)->classify(comparison, kinds);
    for (size_t lane = 0; doubts > 0 && lane < comparison->count; lane++) {
        if (!(kinds[lane] & FAULT_DOUBTFUL))
            continue;
        ExactError error = reference_error(judge->reference, comparison->x[lane],
                                           comparison->y[lane], comparison->got[lane]);
        kinds[lane] = error.ulps < 2 ? FAULT_NONE : kinds[lane] ^ FAULT_DOUBTFUL;
    }
}

static const void *block_outputs(const Judge *judge, const Block *block, const Entry *entry) {
    return (const char *)entry->outputs + block->start * judge->plan->format->size;
}

static bool has_outputs(const Judge *judge, const Judged *judged, const void *outputs) {
    return judged->outputs && memcmp(judged->outputs, outputs,
                                     judge->comparison->count * judge->plan->format->size) == 0;
}

/* Most blocks are plain, and most results there are right. If these are, and none could be the
 * worst, this tallies them without the rest of the truth, and says so. */
static bool judge_plain(Judge *judge, const Block *block, const Plain *plain, Entry *entry,
                        Judged *right) {
    Comparison *comparison = judge->comparison;
    size_t lanes = comparison->count;
    Tally *tally = entry->tally;
    bool finite = is_finite(comparison->truth.want[0]);
    if (!tally || entry->errors || entry->shares || hold_needs_every_lane(judge, entry))
        return false;
    for (Metric metric = 0; finite && block->use != INPUTS_HELD && metric < METRICS; metric++)
        if (worst_could_lose(&tally->worst[metric],
                             metric == METRIC_ABSOLUTE ? plain->absolute
                                                       : error_rounded(plain->ulps),
                             block->lowest_bits))
            return false;
    const void *outputs = block_outputs(judge, block, entry);
    if (!has_outputs(judge, right, outputs)) {
        format_widen(comparison->format, outputs, comparison->got, lanes);
        if (memcmp(comparison->got, comparison->truth.want, lanes * sizeof(double)) != 0)
            return false;
        double error = finite ? plain->error : 0;
        *right = (Judged){outputs, .digest = ISA_PICK(compare_loops)->digest(comparison),
                          .summary = {.finite = finite ? lanes : 0, .max_error = error},
                          .error_sum = error_to_resolution(error) * (double)lanes};
        for (size_t i = 0; histogram_edges[i] < error; i++)
            right->above[i] = lanes;
    }
    memset(entry->kinds + block->start, FAULT_NONE, lanes);
    hold_right(judge, block, right->summary.max_error, entry);
    if (block->use == INPUTS_HELD)
        return true;
    add_to_region(judge, block, &right->summary, &tally->regions[block->region]);
    if (block->counted)
        add_counts(judge, block, right, entry);
    if (plan_is_sample(judge->plan) && right->summary.max_error > entry->peak_error) {
        entry->peak_error = right->summary.max_error;
        entry->peak = block->start;
    }
    return true;
}

/* Where the formula has no value, any result will do but a NaN that no argument brought. */
static void find_undecided_nans(const Judge *judge, const Block *block, const Entry *entry) {
    const Comparison *comparison = judge->comparison;
    for (size_t lane = 0; lane < comparison->count; lane++)
        if (!truth_is_settled(&comparison->truth, lane) &&
            isnan(output_at(judge, block, entry, lane)) && !isnan(comparison->x[lane]) &&
            !isnan(comparison->y[lane]))
            entry->kinds[block->start + lane] = FAULT_UNDECIDED_NAN;
}

/* Fills in the comparison and the entry's kinds, unless the last variant left them just so. */
static void compare(Judge *judge, const Block *block, const Entry *entry, Judged *judged) {
    Comparison *comparison = judge->comparison;
    const void *outputs = block_outputs(judge, block, entry);
    uint8_t *kinds = entry->kinds + block->start;
    if (!comparison->subnormal && has_outputs(judge, judged, outputs)) {
        memcpy(kinds, judged->kinds, comparison->count);
        return;
    }
    format_widen(comparison->format, outputs, comparison->got, comparison->count);
    *judged = (Judged){outputs, kinds,
                       .digest = block->counted ? ISA_PICK(compare_loops)->digest(comparison) : 0};
    /* No result has an error where none is due. */
    for (size_t lane = 0; block->undecided > 0 && lane < comparison->count; lane++)
        if (!truth_is_settled(&comparison->truth, lane))
            comparison->got[lane] = NAN;

    judged->summary = summarize(judge);
    if (judged->summary.suspects > 0)
        classify(judge, block, entry);
    else
        memset(kinds, FAULT_NONE, comparison->count);
    if (block->undecided > 0 && judge->op->method > METHOD_FIRST)
        find_undecided_nans(judge, block, entry);
}

static void add_to_envelope(const Judge *judge, const Block *block, const Entry *entry,
                            bool suspected) {
    const Comparison *comparison = judge->comparison;
    Errors errors = {block->batch,          block->start,
                     comparison->count,     comparison->x,
                     comparison->y,         comparison->errors,
                     comparison->truth.ulp, suspected ? entry->kinds + block->start : NULL,
                     !block->counted};
    envelope_add(&entry->tally->envelope, judge->plan, &errors);
}

/* Returns whether any input may have a fault. */
static bool judge_block(Judge *judge, const Block *block, Entry *entry, Judged *judged) {
    Comparison *comparison = judge->comparison;
    const Format *format = comparison->format;
    Tally *tally = entry->tally;
    compare(judge, block, entry, judged);
    if (hold_to_policy(judge, block, &judged->summary, entry))
        *judged = (Judged){.digest = judged->digest, .summary = summarize(judge)};
    const Summary summary = judged->summary;
    for (size_t lane = 0; entry->errors && lane < comparison->count; lane++)
        entry->errors[block->start + lane] =
            lane_error(comparison, lane, power_of_two(format->emin)).normal
                ? comparison->errors[lane]
                : 0;
    bool suspected = summary.suspects > 0 || block->undecided > 0;
    if (!tally || block->use == INPUTS_HELD)
        return suspected;

    if (block->use >= INPUTS_CRITICAL && (suspected || summary.max_error > 2))
        add_to_envelope(judge, block, entry, suspected);
    tally->max_steps = MAX(tally->max_steps, summary.max_steps);
    for (Metric metric = 0; metric < METRICS; metric++)
        nominate(judge, block, metric, summary.bounds[metric], &tally->worst[metric]);
    compliance_add(judge, block, &summary, entry);
    add_to_region(judge, block, &summary, &tally->regions[block->region]);
    if (block->counted && !judged->counted)
        count(comparison, judged);
    if (block->counted)
        add_counts(judge, block, judged, entry);
    if (plan_is_sample(judge->plan) && summary.max_error > entry->peak_error)
        find_peak(comparison, block, summary.max_error, entry);
    return suspected;
}

/* Puts the inputs from `start` on into the comparison. */
static Block load_block(Judge *judge, const Batch *batch, size_t start, InputUse use) {
    const Plan *plan = judge->plan;
    bool counted = use == INPUTS_COUNTED;
    const Format *format = plan->format;
    Comparison *comparison = judge->comparison;
    uint64_t first = batch_ordinal(plan, batch, 0, start);
    uint64_t limit = plan_stretch_end(plan, first);
    size_t size = MIN(batch->count - start, BLOCK);
    if (batch_ordinal(plan, batch, 0, start + size - 1) > limit)
        size = batch_count_until(plan, batch, start, limit);
    bool negative = first <= format_last_ordinal(format) / 2;

    comparison->count = size;
    for (int i = 0; i < plan->arity; i++)
        format_widen(format, (const char *)batch->raw[i] + start * format->size,
                     i ? comparison->y : comparison->x, size);
    comparison->subnormal = plan->arity == 2 || fabs(comparison->x[0]) < power_of_two(format->emin);
    if (counted)
        ISA_PICK(compare_loops)->make_keys(comparison, plan->arity == 2);
    return (Block){
        .batch = batch,
        .start = start,
        .region = plan_region(plan, first),
        .negative = negative,
        .lowest_bits =
            (Pattern)format_bits_at(format, batch->raw[0], negative ? start + size - 1 : start)
            << 64,
        .use = use,
        .counted = counted};
}

static void add_ranges(const Judge *judge, const Batch *batch, const Entry *entry, bool suspected,
                       InputUse use) {
    bool counted = use == INPUTS_COUNTED;
    /* Faults so far apart would fill the few ranges that there are. */
    bool ranged = suspected && use != INPUTS_HELD && !batch->sparse;
    for (Fault kind = FAULT_NONE + 1; ranged && kind < FAULT_KINDS; kind++)
        faults_add(&entry->tally->faults[kind], kind, judge->plan, batch, entry->kinds, counted);
    for (size_t i = 0; i < judge->policy->tolerance_count; i++)
        faults_add(&entry->tally->breaches[i].beyond, 1, judge->plan, batch, entry->marks[i],
                   counted);
}

void judge_batch(Judge *judge, const Batch *batch, Entry *const *entries, size_t entry_count,
                 InputUse use) {
    bool suspected[VARIANT_COUNT] = {false};
    for (size_t i = 0; i < entry_count; i++)
        entries[i]->peak_error = 0;
    Comparison *comparison = judge->comparison;
    for (size_t start = 0; start < batch->count; start += comparison->count) {
        Block block = load_block(judge, batch, start, use);
        uint64_t calls = reference_mpfr_calls(judge->reference);
        const Plain *plain = reference_begin(judge->reference, comparison->x, comparison->y,
                                             comparison->count, &comparison->truth);
        Judged judged = {0};
        size_t i = 0;
        if (plain && block.counted)
            block.want_digest = ISA_PICK(compare_loops)->digest_want(comparison);
        /* Whoever looks at one input wants all of the truth. */
        while (plain && batch->count > 1 && i < entry_count &&
               judge_plain(judge, &block, plain, entries[i], &judged))
            i++;
        if (i < entry_count)
            block.undecided = reference_complete(judge->reference, comparison->x, comparison->y,
                                                 comparison->count, &comparison->truth);
        if (!plain && block.counted)
            block.want_digest = ISA_PICK(compare_loops)->digest_want(comparison);
        for (judged.outputs = NULL; i < entry_count; i++)
            suspected[i] |= judge_block(judge, &block, entries[i], &judged);
        if (judge->pulse && (start == 0 || reference_mpfr_calls(judge->reference) != calls))
            judge->pulse(judge->context);
    }
    for (size_t i = 0; i < entry_count; i++)
        if (entries[i]->tally)
            add_ranges(judge, batch, entries[i], suspected[i], use);
}

uint64_t judge_digest_want(Judge *judge, Input input) {
    Comparison *comparison = judge->comparison;
    bool pairs = judge->plan->arity == 2;
    comparison->count = 1;
    comparison->x[0] = format_value(comparison->format, input.at[0]);
    comparison->y[0] = pairs ? format_value(comparison->format, input.at[1]) : 0;
    ISA_PICK(compare_loops)->make_keys(comparison, pairs);
    reference_evaluate(judge->reference, comparison->x, comparison->y, 1, &comparison->truth);
    return ISA_PICK(compare_loops)->digest_want(comparison);
}
