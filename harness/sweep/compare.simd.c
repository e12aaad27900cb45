#include "harness/sweep/compare.h"

static void make_keys(Comparison *comparison) {
    for (size_t i = 0, count = comparison->count; i < count; i++)
        comparison->keys[i] = bits_scramble(~double_bits(comparison->x[i]));
}

/* A sum, so that the order of the inputs does not matter. */
static uint64_t digest(const Comparison *comparison) {
    uint64_t sum = 0;
    for (size_t i = 0; i < comparison->count; i++)
        sum += bits_scramble(comparison->keys[i] ^ double_bits(comparison->got[i]));
    return sum;
}

/* The count of representable values from zero. Adding the smallest normal number to a subnormal is
 * exact, and lines its bits up with those of the normal numbers. */
static inline int64_t steps_from_zero(double value, double smallest_normal, int precision) {
    bool subnormal = fabs(value) < smallest_normal;
    uint64_t bits = double_bits(fabs(value) + (subnormal ? smallest_normal : 0));
    uint64_t base = double_bits(smallest_normal) - (subnormal ? 0 : UINT64_C(1) << 52);
    int64_t steps = (int64_t)((bits - base) >> (uint64_t)(53 - precision));
    return value < 0 ? -steps : steps;
}

static void examine_misrounded(const Comparison *comparison, Summary *summary) {
    const double smallest_normal = power_of_two(comparison->format->emin);
    const int precision = comparison->format->precision;
    int64_t max_steps = 0;
    uint64_t suspects = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        double got = comparison->got[i];
        double want = comparison->truth.want[i];
        bool finite = is_finite(got) & is_finite(want);
        int64_t steps = steps_from_zero(got, smallest_normal, precision) -
                        steps_from_zero(want, smallest_normal, precision);
        steps = finite ? ABS(steps) : 0;
        max_steps = MAX(max_steps, steps);
        bool plain = finite & (got * want > 0) & (fabs(comparison->x[i]) >= smallest_normal);
        suspects += (double_bits(got) != double_bits(want)) & !plain;
    }
    summary->max_steps = (uint64_t)max_steps;
    summary->suspects = suspects;
}

/* Non-negative doubles order as their bits do, and integer maxima vectorize without fast math. */
static inline int64_t raised(int64_t maximum, double value, bool counts) {
    int64_t bits = (int64_t)double_bits(counts ? value : -1);
    return MAX(maximum, bits);
}

static Summary summarize(Comparison *comparison) {
    const double smallest_normal = power_of_two(comparison->format->emin);
    const Truth *truth = &comparison->truth;
    int64_t ulp = (int64_t)double_bits(-1);
    int64_t normal = ulp;
    int64_t absolute = ulp;
    int64_t max_error = 0;
    uint64_t misrounded = 0;
    uint64_t finite = 0;
    for (size_t i = 0, count = comparison->count; i < count; i++) {
        LaneError lane = lane_error(comparison, i, smallest_normal);
        double bound = lane.error + lane.doubt;
        ulp = raised(ulp, bound, lane.finite);
        normal = raised(normal, bound, lane.normal);
        absolute = raised(absolute, bound * power_reciprocal(truth->scale[i]), lane.finite);
        double error = fabs(comparison->got[i] * truth->scale[i] - truth->position[i]);
        comparison->errors[i] = error = lane.finite ? error : 0;
        max_error = raised(max_error, error, true);
        misrounded += double_bits(comparison->got[i]) != double_bits(truth->want[i]);
        finite += lane.finite;
    }
    Summary summary = {.misrounded = misrounded,
                       .finite = finite,
                       .max_error = bits_double((uint64_t)max_error),
                       .bounds = {bits_double((uint64_t)ulp), bits_double((uint64_t)normal),
                                  bits_double((uint64_t)absolute)}};
    if (misrounded > 0)
        examine_misrounded(comparison, &summary);
    return summary;
}

/* The order of the additions is fixed, so huge errors round alike on every instruction set. */
static double sum_errors(const Comparison *comparison) {
    enum { WAYS = 16 };
    double sums[WAYS] = {0};
    size_t whole = comparison->count / WAYS * WAYS;
    for (size_t i = 0; i < whole; i += WAYS)
        for (size_t way = 0; way < WAYS; way++)
            sums[way] += rint(comparison->errors[i + way] / ERROR_RESOLUTION);
    double sum = 0;
    for (size_t i = whole; i < comparison->count; i++)
        sum += rint(comparison->errors[i] / ERROR_RESOLUTION);
    for (size_t way = 0; way < WAYS; way++)
        sum += sums[way];
    return sum * ERROR_RESOLUTION;
}

static uint64_t count_above(const Comparison *comparison, double edge) {
    uint64_t count = 0;
    for (size_t i = 0; i < comparison->count; i++)
        count += comparison->errors[i] > edge;
    return count;
}

static void classify(const Comparison *comparison, double at_zero, uint8_t *restrict kinds) {
    const double smallest_normal = power_of_two(comparison->format->emin);
    const double overflow = power_of_two(comparison->format->emax + 1);
    const Truth *truth = &comparison->truth;
    int64_t wide[BLOCK];
    size_t count = comparison->count;
    for (size_t i = 0; i < count; i++) {
        double got = comparison->got[i];
        double want = truth->want[i];
        double capped = is_finite(got) ? got : copysign(overflow, got);
        bool rounding = (fabs(capped * truth->scale[i] - truth->position[i]) < 2) & (got == got) &
                        (want == want) & (got != want);
        bool flushed = is_subnormal(comparison->x[i], smallest_normal) &
                       (double_bits(got) == double_bits(at_zero));
        /* From the last kind to the first, since the first that fits is to win. */
        int64_t kind = (int64_t)(double_bits(got) ^ double_bits(want)) < 0 ? FAULT_WRONG_SIGN : 0;
        kind = ((got == 0) & (want != 0)) ? FAULT_SPURIOUS_ZERO : kind;
        kind = ((got == 0) & is_subnormal(want, smallest_normal)) ? FAULT_FLUSHED_OUTPUT : kind;
        kind = (is_finite(got) & !is_finite(want)) ? FAULT_LOST_INF : kind;
        kind = (!is_finite(got) & is_finite(want)) ? FAULT_SPURIOUS_INF : kind;
        kind = got != got ? FAULT_SPURIOUS_NAN : kind;
        kind = flushed ? FAULT_FLUSHED_INPUT : kind;
        kind = want != want ? FAULT_LOST_NAN : kind;
        wide[i] = (rounding | (double_bits(got) == double_bits(want))) ? FAULT_NONE : kind;
    }
    for (size_t i = 0; i < count; i++)
        kinds[i] = (uint8_t)wide[i];
}

const CompareLoops ISA_NAME(compare_loops) = {make_keys,  digest,      summarize,
                                              sum_errors, count_above, classify};
