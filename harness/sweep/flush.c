#include "harness/sweep/flush.h"

#include "reports/results.h"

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

void flush_distribute(const Plan *plan, const Batch *stand_ins, const uint32_t *places,
                      const void *outputs, Entry *entry) {
    for (size_t i = 0; i < stand_ins->count; i++)
        format_set_bits_at(plan->format, entry->flushed[i % STAND_INS], places[i / STAND_INS],
                           format_bits_at(plan->format, outputs, i));
}

/* Whether the variant treats the lane's subnormal arguments as zeros. */
static bool acts_as_zero(const Judge *judge, const Block *block, const Entry *entry, size_t lane) {
    const Format *format = judge->plan->format;
    size_t index = judge->plan->arity == 2 ? block->start + lane : !block->negative;
    bool same[STAND_INS];
    for (size_t kind = 0; kind < STAND_INS; kind++) {
        double result = format_value_at(format, entry->flushed[kind], index);
        same[kind] = double_bits(result) == double_bits(judge->comparison->got[lane]);
        if (!same[STAND_IN_ZERO] || entry->flushes || judge->op->method == METHOD_FIRST)
            return same[STAND_IN_ZERO];
    }
    return same[STAND_IN_SUBNORMAL] && !same[STAND_IN_NORMAL];
}

/* Whether the zeros account for the error: `flushed_want` is what would be due for them. */
static bool explains(double got, double want, double flushed_want) {
    return double_bits(got) == double_bits(flushed_want) ||
           fabs(got - flushed_want) < fabs(got - want) / 2;
}

void flush_find(Judge *judge, const Block *block, const Entry *entry) {
    Comparison *comparison = judge->comparison;
    const double smallest_normal = power_of_two(comparison->format->emin);
    memset(comparison->flushed, 0, comparison->count * sizeof *comparison->flushed);
    double x[BLOCK];
    double y[BLOCK];
    size_t lanes[BLOCK];
    size_t count = 0;
    for (size_t lane = 0; comparison->subnormal && lane < comparison->count; lane++) {
        if (!has_subnormal_input(comparison, lane, smallest_normal) ||
            double_bits(comparison->got[lane]) == double_bits(comparison->truth.want[lane]) ||
            !acts_as_zero(judge, block, entry, lane))
            continue;
        x[count] = comparison->x[lane] * !is_subnormal(comparison->x[lane], smallest_normal);
        y[count] = comparison->y[lane] * !is_subnormal(comparison->y[lane], smallest_normal);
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
            judge->op->method == METHOD_FIRST || !truth_is_settled(truth, index) ||
            explains(comparison->got[lane], comparison->truth.want[lane], truth->want[index]);
    }
}
