#include "harness/judge/judge.h"

#include "harness/judge/faults.h"
#include "harness/judge/flush.h"
#include "harness/judge/integers.h"
#include "harness/judge/record.h"
#include "harness/judge/tolerances.h"

void judge_init(Judge *judge, const Problem *problem, const Plan *plan, const Policy *policy) {
    const Format *output = problem_output_format(problem);
    *judge = (Judge){.problem = problem,
                     .output = output,
                     .policy = policy,
                     .plan = plan,
                     .typical = {-HUGE_VAL, HUGE_VAL},
                     .reference = reference_new(problem->truth, output)};
    if (!format_is_float(output)) {
        judge->integers = g_new0(IntegerBlock, 1);
        return;
    }
    judge->precise = g_new0(PreciseBlock, 1);
    judge->comparison = g_aligned_alloc0(1, sizeof(Comparison), 64);
    judge->excused = g_aligned_alloc(1, sizeof(Comparison), 64);
    judge->flushed_truth = g_aligned_alloc0(1, sizeof(Truth), 64);
    judge->comparison->format = output;
    judge->comparison->smallest =
        (SmallestNormal){power_of_two(plan->format->emin), power_of_two(output->emin)};
    if (problem->typical_source != TYPICAL_SELECTED) {
        judge->typical[0] = format_value(plan->format, problem->typical_low);
        judge->typical[1] = format_value(plan->format, problem->typical_high);
    }
}

void judge_clear(Judge *judge) {
    reference_free(judge->reference);
    g_free(judge->integers);
    g_free(judge->precise);
    g_aligned_free(judge->comparison);
    g_aligned_free(judge->excused);
    g_aligned_free(judge->flushed_truth);
}

void evaluation_init(Evaluation *evaluation, const Judge *judge, const Candidate *candidate,
                     size_t capacity) {
    const Policy *policy = judge->policy;
    *evaluation = (Evaluation){.candidate = candidate,
                               .is_precise = policy_needs_precise(policy) &&
                                             candidate_is(candidate, "precise"),
                               .kinds = g_malloc0_n(capacity, 1 + MAX_TOLERANCES)};
    for (size_t i = 0; i < policy->waiver_count; i++)
        if (waiver_is_for(&policy->waivers[i], candidate))
            evaluation->waivers |= UINT32_C(1) << i;
    for (size_t i = 0; i < MAX_TOLERANCES; i++)
        evaluation->marks[i] = evaluation->kinds + (i + 1) * capacity;
    size_t flushable = judge->plan->arity == 2 ? capacity : 2;
    for (size_t i = 0; i < STAND_INS; i++)
        evaluation->flushed[i] = g_malloc0_n(flushable, judge->output->size);
}

void evaluation_clear(Evaluation *evaluation) {
    g_free(evaluation->kinds);
    for (size_t i = 0; i < STAND_INS; i++)
        g_free(evaluation->flushed[i]);
}

static BlockSummary summarize(Judge *judge, Comparison *comparison) {
    BlockSummary summary = ISA_PICK(compare_loops)->summarize(comparison);
    if (summary.near_power_of_two == 0)
        return summary;
    for (size_t lane = 0; lane < comparison->count; lane++)
        if (comparison->got[lane] != comparison->truth.want[lane] &&
            truth_near_power_of_two(&comparison->truth, lane,
                                    power_of_two(comparison->format->precision)))
            reference_sharpen(judge->reference, comparison->x[lane], comparison->y[lane],
                              &comparison->truth, lane);
    return ISA_PICK(compare_loops)->summarize(comparison);
}

static void classify(Judge *judge, const InputBlock *block, const Evaluation *evaluation) {
    Comparison *comparison = judge->comparison;
    flush_find(judge, block, evaluation);
    uint8_t *kinds = evaluation->kinds + block->start;
    size_t doubts = ISA_PICK(compare_loops)->classify(comparison, kinds);
    if (doubts == 0)
        return;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        if (!(kinds[lane] & FAULT_DOUBTFUL))
            continue;
        ExactError error = reference_error(judge->reference, comparison->x[lane],
                                           comparison->y[lane], comparison->got[lane]);
        kinds[lane] = error.ulps < 2 ? FAULT_NONE : kinds[lane] ^ FAULT_DOUBTFUL;
    }
}

static const void *block_outputs(const Judge *judge, const InputBlock *block,
                                 const Evaluation *evaluation) {
    return (const char *)evaluation->outputs + block->start * judge->output->size;
}

static bool has_outputs(const Judge *judge, const Judged *judged, const void *outputs) {
    return judged->outputs &&
           memcmp(judged->outputs, outputs, judge->comparison->count * judge->output->size) == 0;
}

static bool could_be_worst(const Tally *tally, const InputBlock *block, const Uniform *uniform) {
    for (Metric metric = 0; metric < METRICS; metric++) {
        double bound = metric == METRIC_ABSOLUTE ? uniform->absolute : error_rounded(uniform->ulps);
        if (worst_could_lose(&tally->worst[metric], bound, block->lowest_bits))
            return true;
    }
    return false;
}

/* Most blocks are uniform, and most results there are right. If these are, and none could be the
 * worst, this tallies them without the rest of the truth, and says so. */
static bool judge_uniform(Judge *judge, const InputBlock *block, const Uniform *uniform,
                          Evaluation *evaluation, Judged *right) {
    Comparison *comparison = judge->comparison;
    size_t lanes = comparison->count;
    Tally *tally = evaluation->tally;
    bool finite = is_finite(comparison->truth.want[0]);
    if (!tally || evaluation->errors || evaluation->shares ||
        tolerances_need_every_lane(judge, evaluation))
        return false;
    if (finite && block->use != INPUTS_CHECKED && could_be_worst(tally, block, uniform))
        return false;
    const void *outputs = block_outputs(judge, block, evaluation);
    if (!has_outputs(judge, right, outputs)) {
        format_widen(comparison->format, outputs, comparison->got, lanes);
        if (memcmp(comparison->got, comparison->truth.want, lanes * sizeof(double)) != 0)
            return false;
        double error = finite ? uniform->error : 0;
        *right = (Judged){outputs, .digest = ISA_PICK(compare_loops)->digest(comparison),
                          .summary = {.finite = finite ? lanes : 0, .max_error = error},
                          .error_sum = error_to_resolution(error) * (double)lanes};
        for (size_t i = 0; histogram_edges[i] < error; i++)
            right->above[i] = lanes;
    }
    memset(evaluation->kinds + block->start, FAULT_NONE, lanes);
    tolerances_pass(judge, block, right->summary.max_error, evaluation);
    if (block->use != INPUTS_CHECKED)
        record_right(judge, block, right, evaluation);
    return true;
}

/* Where the formula has no value, any result will do but a NaN that no argument brought. */
static void find_undecided_nans(const Judge *judge, const InputBlock *block,
                                const Evaluation *evaluation) {
    const Comparison *comparison = judge->comparison;
    for (size_t lane = 0; lane < comparison->count; lane++)
        if (!truth_is_settled(&comparison->truth, lane) &&
            isnan(block_output(judge, block, evaluation, lane)) && !isnan(comparison->x[lane]) &&
            !isnan(comparison->y[lane]))
            evaluation->kinds[block->start + lane] = FAULT_UNDECIDED_NAN;
}

/* Fills in the comparison and the evaluation's kinds, unless the last variant left them just so. */
static void compare(Judge *judge, const InputBlock *block, const Evaluation *evaluation,
                    Judged *judged) {
    Comparison *comparison = judge->comparison;
    const void *outputs = block_outputs(judge, block, evaluation);
    uint8_t *kinds = evaluation->kinds + block->start;
    if (!comparison->subnormal && has_outputs(judge, judged, outputs)) {
        memcpy(kinds, judged->kinds, comparison->count);
        return;
    }
    format_widen(comparison->format, outputs, comparison->got, comparison->count);
    *judged = (Judged){outputs, kinds,
                       .digest = block->counted ? ISA_PICK(compare_loops)->digest(comparison) : 0};
    /* No result has an error where none is due. */
    if (block->undecided > 0)
        for (size_t lane = 0; lane < comparison->count; lane++)
            if (!truth_is_settled(&comparison->truth, lane))
                comparison->got[lane] = NAN;

    judged->summary = summarize(judge, comparison);
    if (judged->summary.suspects > 0)
        classify(judge, block, evaluation);
    else
        memset(kinds, FAULT_NONE, comparison->count);
    if (block->undecided > 0 && judge->problem->method > METHOD_FIRST)
        find_undecided_nans(judge, block, evaluation);
}

/* Exempt results count as right in all the figures. That is done in a copy of the comparison. */
static InputBlock excuse(Judge *judge, const InputBlock *block, const Evaluation *evaluation,
                         const bool *exempt) {
    InputBlock excused = *block;
    Comparison *copy = excused.comparison = judge->excused;
    *copy = *block->comparison;
    for (size_t lane = 0; lane < copy->count; lane++) {
        if (exempt[lane]) {
            copy->got[lane] = copy->truth.want[lane];
            evaluation->kinds[block->start + lane] = FAULT_NONE;
        }
    }
    return excused;
}

static void export_errors(const InputBlock *block, double *errors) {
    const Comparison *comparison = block->comparison;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        bool counts = lane_error(comparison, lane, comparison->smallest).normal;
        errors[block->start + lane] = counts ? comparison->errors[lane] : 0;
    }
}

/* Returns whether any input may have a fault. */
static bool judge_block(Judge *judge, const InputBlock *block, Evaluation *evaluation,
                        Judged *judged) {
    compare(judge, block, evaluation, judged);
    bool exempt[BLOCK];
    InputBlock excused;
    if (tolerances_check(judge, block, &judged->summary, evaluation, exempt)) {
        excused = excuse(judge, block, evaluation, exempt);
        block = &excused;
        *judged =
            (Judged){.digest = judged->digest, .summary = summarize(judge, block->comparison)};
    }
    if (evaluation->errors)
        export_errors(block, evaluation->errors);
    if (evaluation->tally && block->use != INPUTS_CHECKED)
        record_block(judge, block, judged, evaluation);
    return may_have_faults(block, judged);
}

/* Puts the inputs from `start` on into the comparison. */
static InputBlock load_block(Judge *judge, const Batch *batch, size_t start, InputUse use) {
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
    comparison->subnormal = plan->arity == 2 || fabs(comparison->x[0]) < comparison->smallest.input;
    if (counted)
        ISA_PICK(compare_loops)->make_keys(comparison, plan->arity == 2);
    return (InputBlock){
        .comparison = comparison,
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

static void add_ranges(const Judge *judge, const Batch *batch, const Evaluation *evaluation,
                       bool suspected, InputUse use) {
    bool counted = use == INPUTS_COUNTED;
    /* Faults so far apart would fill the few ranges that there are. */
    bool ranged = suspected && use != INPUTS_CHECKED && !batch->sparse;
    if (ranged)
        for (FaultKind kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++)
            faults_add(&evaluation->tally->faults[kind], kind, judge->plan, batch,
                       evaluation->kinds, counted);
    for (size_t i = 0; i < judge->policy->tolerance_count; i++)
        faults_add(&evaluation->tally->tolerances[i].beyond, 1, judge->plan, batch,
                   evaluation->marks[i], counted);
}

static void judge_floats(Judge *judge, const Batch *batch, Evaluation *const *evaluations,
                         size_t evaluation_count, InputUse use) {
    bool suspected[MAX_SWEPT] = {false};
    for (size_t i = 0; i < evaluation_count; i++)
        evaluations[i]->peak_error = 0;
    Comparison *comparison = judge->comparison;
    for (size_t start = 0; start < batch->count; start += comparison->count) {
        InputBlock block = load_block(judge, batch, start, use);
        uint64_t calls = reference_mpfr_calls(judge->reference);
        const Uniform *uniform = reference_begin(judge->reference, comparison->x, comparison->y,
                                                 comparison->count, &comparison->truth);
        Judged judged = {0};
        size_t i = 0;
        if (uniform && block.counted)
            block.want_digest = ISA_PICK(compare_loops)->digest_want(comparison);
        /* Whoever looks at one input wants all of the truth. */
        if (uniform && batch->count > 1)
            while (i < evaluation_count &&
                   judge_uniform(judge, &block, uniform, evaluations[i], &judged))
                i++;
        if (i < evaluation_count)
            block.undecided = reference_complete(judge->reference, comparison->x, comparison->y,
                                                 comparison->count, &comparison->truth);
        if (!uniform && block.counted)
            block.want_digest = ISA_PICK(compare_loops)->digest_want(comparison);
        for (judged.outputs = NULL; i < evaluation_count; i++)
            suspected[i] |= judge_block(judge, &block, evaluations[i], &judged);
        if (judge->pulse && (start == 0 || reference_mpfr_calls(judge->reference) != calls))
            judge->pulse(judge->context);
    }
    for (size_t i = 0; i < evaluation_count; i++)
        if (evaluations[i]->tally)
            add_ranges(judge, batch, evaluations[i], suspected[i], use);
}

void judge_batch(Judge *judge, const Batch *batch, Evaluation *const *evaluations, size_t count,
                 InputUse use) {
    if (judge->integers)
        integers_judge(judge, batch, evaluations, count, use);
    else
        judge_floats(judge, batch, evaluations, count, use);
}

Number judge_output(const Judge *judge, const void *outputs, size_t index) {
    const Format *format = judge->output;
    if (format_is_float(format))
        return (Number){.real = format_value_at(format, outputs, index)};
    return (Number){.ordinal =
                        format_bits_to_ordinal(format, format_bits_at(format, outputs, index))};
}

Examination judge_examine(Judge *judge, const Evaluation *evaluation) {
    Examination result = {.got = judge_output(judge, evaluation->outputs, 0),
                          .fault = evaluation->kinds[0]};
    if (judge->integers) {
        result.want.ordinal = judge->integers->want[0];
        result.error = judge->integers->distances[0];
        return result;
    }
    const Comparison *comparison = judge->comparison;
    result.want.real = comparison->truth.want[0];
    result.undecided = !truth_is_settled(&comparison->truth, 0);
    result.error = NAN;
    if (is_finite(result.got.real) && is_finite(result.want.real))
        result.error =
            reference_error(judge->reference, comparison->x[0], comparison->y[0], result.got.real)
                .ulps;
    return result;
}

uint64_t judge_digest_want(Judge *judge, Input input) {
    if (judge->integers)
        return integers_digest_want(judge, input);
    Comparison *comparison = judge->comparison;
    bool pairs = judge->plan->arity == 2;
    comparison->count = 1;
    comparison->x[0] = format_value(judge->plan->format, input.at[0]);
    comparison->y[0] = pairs ? format_value(judge->plan->format, input.at[1]) : 0;
    ISA_PICK(compare_loops)->make_keys(comparison, pairs);
    reference_evaluate(judge->reference, comparison->x, comparison->y, 1, &comparison->truth);
    return ISA_PICK(compare_loops)->digest_want(comparison);
}
