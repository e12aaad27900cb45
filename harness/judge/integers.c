#include "harness/judge/integers.h"

/* No bound is documented for integers. */
static bool is_beyond(const Tolerance *tolerance, const Format *format, Witness wrong) {
    uint64_t zero = format_bits_to_ordinal(format, 0);
    long double size = MAX(wrong.want.ordinal, zero) - MIN(wrong.want.ordinal, zero);
    long double limit = (long double)(tolerance->ulps + tolerance->atol);
    return tolerance->kind != TOLERANCE_DOCUMENTED &&
           witness_distance(wrong) > limit + (long double)tolerance->rtol * size;
}

/* A waiver that covers the input is told what it hides. */
static bool is_waived(const Judge *judge, const Evaluation *evaluation, Witness wrong,
                      bool beyond) {
    if (judge->problem->method == METHOD_FIRST)
        return false;
    bool waived = false;
    for (size_t i = 0; i < judge->policy->waiver_count; i++) {
        if (!(evaluation->waivers >> i & 1) ||
            !waiver_covers(&judge->policy->waivers[i], wrong.input.at[0], FAULT_NONE))
            continue;
        waived = true;
        if (evaluation->tally)
            waiver_merge(&evaluation->tally->waivers[i],
                         (WaiverTally){beyond, (double)witness_distance(wrong)});
    }
    return waived;
}

/* Gives how far the result is off, or 0 if that is waived. */
static uint64_t judge_wrong(const Judge *judge, const Evaluation *evaluation, Witness wrong) {
    bool beyond[STATED_TOLERANCES] = {false};
    for (size_t i = 0; i < policy_stated_count(judge->policy); i++)
        beyond[i] = is_beyond(&judge->policy->tolerances[i], judge->output, wrong);
    if (is_waived(judge, evaluation, wrong, beyond[0] || beyond[1]))
        return 0;
    Tally *tally = evaluation->tally;
    if (tally) {
        furthest_merge(&tally->furthest, wrong, judge->plan);
        for (size_t i = 0; i < STATED_TOLERANCES; i++)
            if (beyond[i])
                furthest_merge(&tally->tolerances[i].furthest, wrong, judge->plan);
    }
    return witness_distance(wrong);
}

static Input input_at(const IntegerBlock *block, size_t lane) {
    return (Input){{block->x[lane], block->y[lane]}};
}

/* Finds what is due for the block's inputs, and gives its digest. */
static uint64_t find_wants(Judge *judge, size_t lanes) {
    IntegerBlock *block = judge->integers;
    reference_integers(judge->reference, judge->plan->format, block->x, block->y, block->want,
                       lanes);
    uint64_t digest = 0;
    for (size_t lane = 0; lane < lanes; lane++)
        digest += integers_hash(input_at(block, lane), block->want[lane]);
    return digest;
}

/* The counts of one block. */
typedef struct {
    uint64_t wrong, digest;
} IntegerCounts;

static IntegerCounts judge_block(Judge *judge, const Evaluation *evaluation, size_t start,
                                 size_t lanes) {
    IntegerBlock *block = judge->integers;
    const Format *format = judge->output;
    IntegerCounts counts = {0};
    for (size_t lane = 0; lane < lanes; lane++) {
        uint64_t got = format_bits_to_ordinal(
            format, format_bits_at(format, evaluation->outputs, start + lane));
        Witness result = {input_at(block, lane), {.ordinal = got}, {.ordinal = block->want[lane]}};
        block->distances[lane] =
            got == block->want[lane] ? 0 : judge_wrong(judge, evaluation, result);
        counts.wrong += block->distances[lane] > 0;
        counts.digest += integers_hash(result.input, got);
    }
    return counts;
}

void integers_judge(Judge *judge, const Batch *batch, Evaluation *const *evaluations, size_t count,
                    InputUse use) {
    for (size_t start = 0; start < batch->count; start += BLOCK) {
        size_t lanes = MIN(batch->count - start, BLOCK);
        for (size_t lane = 0; lane < lanes; lane++) {
            Input input = batch_input(judge->plan, batch, start + lane);
            judge->integers->x[lane] = input.at[0];
            judge->integers->y[lane] = input.at[1];
        }
        uint64_t want_digest = find_wants(judge, lanes);
        for (size_t i = 0; i < count; i++) {
            IntegerCounts counts = judge_block(judge, evaluations[i], start, lanes);
            Tally *tally = evaluations[i]->tally;
            if (use != INPUTS_COUNTED)
                continue;
            tally->inputs += lanes;
            tally->misrounded += counts.wrong;
            tally->digest += counts.digest;
            tally->want_digest += want_digest;
        }
    }
    if (judge->pulse)
        judge->pulse(judge->context);
}

uint64_t integers_digest_want(Judge *judge, Input input) {
    judge->integers->x[0] = input.at[0];
    judge->integers->y[0] = input.at[1];
    return find_wants(judge, 1);
}
