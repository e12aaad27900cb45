#include "harness/judge/flush.h"

void flush_substitute(const Plan *plan, const Batch *batch, Batch *stand_ins, uint32_t *places) {
    const Format *format = plan->format;
    const uint64_t sign = format_sign_bit(format);
    const uint64_t smallest_normal = UINT64_C(1) << (format->precision - 1);
    const uint64_t sizes[STAND_INS] = {0, smallest_normal - 1, smallest_normal};
    size_t found = 0;
    for (size_t i = 0; i < batch->count; i++) {
        uint64_t bits[MAX_ARITY];
        bool subnormal[MAX_ARITY];
        for (int argument = 0; argument < MAX_ARITY; argument++) {
            bits[argument] = format_bits_at(format, batch->raw[argument], i);
            subnormal[argument] = (bits[argument] & ~sign) - 1 < smallest_normal - 1;
        }
        if (!subnormal[0] && !subnormal[1])
            continue;
        for (size_t kind = 0; kind < STAND_INS; kind++)
            for (int argument = 0; argument < MAX_ARITY; argument++)
                format_set_bits_at(format, stand_ins->raw[argument], found * STAND_INS + kind,
                                   subnormal[argument] ? (bits[argument] & sign) | sizes[kind]
                                                       : bits[argument]);
        places[found++] = (uint32_t)i;
    }
    stand_ins->count = found * STAND_INS;
}

void flush_distribute(const Judge *judge, size_t count, const uint32_t *places, const void *outputs,
                      Evaluation *evaluation) {
    for (size_t i = 0; i < count; i++)
        format_set_bits_at(judge->output, evaluation->flushed[i % STAND_INS], places[i / STAND_INS],
                           format_bits_at(judge->output, outputs, i));
}

/* Whether the variant treats the lane's subnormal arguments as zeros. */
static bool acts_as_zero(const Judge *judge, const InputBlock *block, const Evaluation *evaluation,
                         size_t lane) {
    const Format *format = judge->output;
    size_t index = judge->plan->arity == 2 ? block->start + lane : !block->negative;
    bool same[STAND_INS];
    for (size_t kind = 0; kind < STAND_INS; kind++) {
        double result = format_value_at(format, evaluation->flushed[kind], index);
        same[kind] = double_bits(result) == double_bits(judge->comparison->got[lane]);
        if (!same[STAND_IN_ZERO] || evaluation->candidate->flushes ||
            judge->problem->method == METHOD_FIRST)
            return same[STAND_IN_ZERO];
    }
    return same[STAND_IN_SUBNORMAL] && !same[STAND_IN_NORMAL];
}

/* Whether the zeros account for the error: `flushed_want` is what would be due for them. */
static bool explains(double got, double want, double flushed_want) {
    return double_bits(got) == double_bits(flushed_want) ||
           fabs(got - flushed_want) < fabs(got - want) / 2;
}

void flush_find(Judge *judge, const InputBlock *block, const Evaluation *evaluation) {
    Comparison *comparison = judge->comparison;
    const SmallestNormal smallest = comparison->smallest;
    memset(comparison->flushed, 0, comparison->count * sizeof *comparison->flushed);
    if (!comparison->subnormal)
        return;
    double x[BLOCK];
    double y[BLOCK];
    size_t lanes[BLOCK];
    size_t count = 0;
    for (size_t lane = 0; lane < comparison->count; lane++) {
        if (!has_subnormal_input(comparison, lane, smallest) ||
            double_bits(comparison->got[lane]) == double_bits(comparison->truth.want[lane]) ||
            !acts_as_zero(judge, block, evaluation, lane))
            continue;
        x[count] = comparison->x[lane] * !is_subnormal(comparison->x[lane], smallest.input);
        y[count] = comparison->y[lane] * !is_subnormal(comparison->y[lane], smallest.input);
        lanes[count++] = lane;
    }
    if (count == 0)
        return;
    /* With one argument they have all become the same zero. */
    bool pairs = judge->plan->arity == 2;
    Truth *truth = judge->flushed_truth;
    reference_evaluate(judge->reference, x, y, pairs ? count : 1, truth);
    for (size_t i = 0; i < count; i++) {
        size_t lane = lanes[i];
        size_t index = pairs ? i : 0;
        comparison->flushed[lane] =
            judge->problem->method == METHOD_FIRST || !truth_is_settled(truth, index) ||
            explains(comparison->got[lane], comparison->truth.want[lane], truth->want[index]);
    }
}
