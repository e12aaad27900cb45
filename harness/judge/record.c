#include "harness/judge/record.h"

#include "harness/judge/compliance.h"
#include "harness/judge/envelope.h"
#include "harness/judge/map.h"

static Worst rival_at(const Comparison *comparison, size_t lane, Metric metric) {
    LaneError error = lane_error(comparison, lane, comparison->smallest);
    double unit = metric == METRIC_ABSOLUTE ? comparison->truth.ulp[lane] : 1;
    return (Worst){.found = metric == METRIC_ULP_NORMAL ? error.normal : error.finite,
                   .absolute = metric == METRIC_ABSOLUTE,
                   .x = comparison->x[lane],
                   .y = comparison->y[lane],
                   .low = error_absolute(error_rounded(error.error - error.doubt), unit),
                   .high = error_absolute(error_rounded(error.error + error.doubt), unit)};
}

enum { MANY_RIVALS = 8 };

/* The error that is sure to be reached, and about how many lanes only MPFR could rank against it.
 */
static double find_reached(const Comparison *comparison, Metric metric, const Worst *worst,
                           size_t *unclear) {
    double reached = worst->found ? worst->low : 0;
    *unclear = 0;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        Worst rival = rival_at(comparison, lane, metric);
        if (!rival.found)
            continue;
        *unclear += rival.low <= reached && reached <= rival.high && rival.low != rival.high;
        reached = MAX(reached, rival.low);
    }
    return reached;
}

/* Offers the lanes that could hold the block's largest error, lowest bit pattern of x first. */
static void nominate(Judge *judge, const InputBlock *block, Metric metric, double bound,
                     Worst *worst) {
    const Comparison *comparison = block->comparison;
    double ceiling = metric == METRIC_ABSOLUTE ? bound : error_rounded(bound);
    if (bound < 0 || !worst_could_lose(worst, ceiling, block->lowest_bits))
        return;
    size_t unclear = 0;
    double reached = find_reached(comparison, metric, worst, &unclear);
    if (unclear > MANY_RIVALS) {
        reference_tighten(judge->reference, comparison->x, comparison->count,
                          &block->comparison->truth);
        reached = find_reached(comparison, metric, worst, &unclear);
    }
    for (size_t i = 0; i < comparison->count; i++) {
        size_t lane = block->negative ? comparison->count - 1 - i : i;
        Worst rival = rival_at(comparison, lane, metric);
        if (!rival.found || rival.high < reached)
            continue;
        rival.at = block_witness(judge, block, lane);
        rival.bits = plan_pattern(judge->plan, rival.at.input);
        worst_offer(worst, rival, judge->reference);
        if (!worst_could_lose(worst, ceiling, rival.bits >> 64 << 64))
            break;
    }
}

/* Of the misrounded lanes, finds the lowest input with the largest error. */
static void find_worst(const Judge *judge, const InputBlock *block, RegionTally *region) {
    const Comparison *comparison = block->comparison;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        double error = comparison->errors[lane];
        bool larger = error > region->worst_error;
        /* With one argument the lanes ascend, so a tie never wins. */
        bool ties = error == region->worst_error && judge->plan->arity == 2;
        if (!(larger || ties) || is_right(comparison, lane))
            continue;
        Witness rival = block_witness(judge, block, lane);
        if (larger || input_compare(&rival.input, &region->worst.input) < 0)
            region->worst = rival;
        region->worst_error = error;
    }
}

/* The lanes are searched only if one of them could be the region's worst. */
static void add_to_region(const Judge *judge, const InputBlock *block, const BlockSummary *summary,
                          RegionTally *region) {
    RegionTally added = {.inputs = block->counted ? block->comparison->count : 0,
                         .misrounded = block->counted ? summary->misrounded : 0,
                         .has_error = summary->finite > 0,
                         .max_error = summary->max_error,
                         .worst_error = -1};
    bool contends =
        added.misrounded > 0 &&
        (region->misrounded == 0 || summary->max_error > region->worst_error ||
         (summary->max_error == region->worst_error &&
          batch_ordinal(judge->plan, block->batch, 0, block->start) <= region->worst.input.at[0]));
    if (contends)
        find_worst(judge, block, &added);
    region_merge(region, added);
}

static void add_undecided(const Judge *judge, const InputBlock *block,
                          const Evaluation *evaluation) {
    for (size_t lane = 0; lane < block->comparison->count; lane++) {
        if (truth_is_settled(&block->comparison->truth, lane))
            continue;
        Witness undecided = block_witness(judge, block, lane);
        undecided.got.real = block_output(judge, block, evaluation, lane);
        tally_add_undecided(evaluation->tally, 1, undecided, judge->plan);
    }
}

static void add_counts(const Judge *judge, const InputBlock *block, const Judged *judged,
                       const Evaluation *evaluation) {
    const Comparison *comparison = block->comparison;
    Tally *tally = evaluation->tally;
    if (judge->plan->arity == 2)
        map_add(&tally->map, judge->plan, block->batch, block->start, comparison->count,
                judged->summary.max_error > 0 ? comparison->errors : NULL, evaluation->kinds);
    tally->digest += judged->digest;
    tally->want_digest += block->want_digest;
    if (block->undecided > 0)
        add_undecided(judge, block, evaluation);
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
    uint64_t above = 0;
    for (size_t i = HISTOGRAM_EDGES; i-- > 0;) {
        if (histogram_edges[i] < max_error && above < judged->summary.finite)
            above = loops->count_above(comparison, histogram_edges[i]);
        judged->above[i] = above;
    }
    judged->error_sum = max_error > 0 ? loops->sum_errors(comparison) : 0;
    judged->counted = true;
}

static void find_peak(const Comparison *comparison, const InputBlock *block, double error,
                      Evaluation *evaluation) {
    size_t lane = 0;
    while (comparison->errors[lane] != error)
        lane++;
    evaluation->peak_error = error;
    evaluation->peak = block->start + lane;
}

static void add_to_envelope(const Judge *judge, const InputBlock *block,
                            const Evaluation *evaluation, bool suspected) {
    const Comparison *comparison = block->comparison;
    BlockErrors errors = {block->batch,
                          judge->output,
                          block->start,
                          comparison->count,
                          comparison->x,
                          comparison->y,
                          comparison->errors,
                          comparison->truth.ulp,
                          suspected ? evaluation->kinds + block->start : NULL,
                          !block->counted};
    envelope_add(&evaluation->tally->envelope, judge->plan, &errors);
}

void record_block(Judge *judge, const InputBlock *block, Judged *judged, Evaluation *evaluation) {
    Tally *tally = evaluation->tally;
    const BlockSummary *summary = &judged->summary;
    bool suspected = may_have_faults(block, judged);
    if (block->use >= INPUTS_CRITICAL && (suspected || summary->max_error > 2))
        add_to_envelope(judge, block, evaluation, suspected);
    tally->max_steps = MAX(tally->max_steps, summary->max_steps);
    for (Metric metric = 0; metric < METRICS; metric++)
        nominate(judge, block, metric, summary->bounds[metric], &tally->worst[metric]);
    compliance_add(judge, block, summary, evaluation);
    add_to_region(judge, block, summary, &tally->regions[block->region]);
    if (block->counted && !judged->counted)
        count(block->comparison, judged);
    if (block->counted)
        add_counts(judge, block, judged, evaluation);
    if (plan_is_sample(judge->plan) && summary->max_error > evaluation->peak_error)
        find_peak(block->comparison, block, summary->max_error, evaluation);
}

void record_right(const Judge *judge, const InputBlock *block, const Judged *right,
                  Evaluation *evaluation) {
    add_to_region(judge, block, &right->summary, &evaluation->tally->regions[block->region]);
    if (block->counted)
        add_counts(judge, block, right, evaluation);
    if (plan_is_sample(judge->plan) && right->summary.max_error > evaluation->peak_error) {
        evaluation->peak_error = right->summary.max_error;
        evaluation->peak = block->start;
    }
}
