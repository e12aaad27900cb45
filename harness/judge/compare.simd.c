#include "harness/judge/compare.h"

/* Scrambling leaves the y of an op of one argument at 0. */
static void make_keys(Comparison *comparison, bool pairs) {
    size_t count = comparison->count;
    if (!pairs) {
        uint64_t only_y = ~bits_scramble(double_bits(comparison->y[0]));
        for (size_t i = 0; i < count; i++)
            comparison->keys[i] = bits_scramble(double_bits(comparison->x[i]) ^ only_y);
        return;
    }
    for (size_t i = 0; i < count; i++)
        comparison->keys[i] = bits_scramble(~double_bits(comparison->x[i]) ^
                                            bits_scramble(double_bits(comparison->y[i])));
}

/* A sum, so that the order of the inputs does not matter. */
static uint64_t digest(const Comparison *comparison) {
    uint64_t sum = 0;
    for (size_t i = 0; i < comparison->count; i++)
        sum += bits_scramble(comparison->keys[i] ^ double_bits(comparison->got[i]));
    return sum;
}

/* The keys are scrambled already, so one product will do. A float's bits are at a double's top. */
static uint64_t digest_want(const Comparison *comparison) {
    uint64_t sum = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        uint64_t bits = double_bits(comparison->truth.want[i]);
        sum += (comparison->keys[i] | 1) * ~(bits ^ bits >> 32);
    }
    return sum;
}

static void examine_misrounded(const Comparison *comparison, BlockSummary *summary) {
    const SmallestNormal smallest = comparison->smallest;
    const int precision = comparison->format->precision;
    uint64_t max_steps = 0;
    uint64_t suspects = 0;
    uint64_t near_power_of_two = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        double got = comparison->got[i];
        double want = comparison->truth.want[i];
        bool finite = is_finite(got) & is_finite(want);
        bool differs = double_bits(got) != double_bits(want);
        uint64_t steps = finite ? steps_between(got, want, smallest.result, precision) : 0;
        max_steps = MAX(max_steps, steps);
        bool faultless = finite & (((got > 0) & (want > 0)) | ((got < 0) & (want < 0))) &
                         !has_subnormal_input(comparison, i, smallest);
        suspects += differs & !faultless;
        near_power_of_two +=
            differs & finite &
            truth_near_power_of_two(&comparison->truth, i, power_of_two(precision));
    }
    summary->max_steps = max_steps;
    summary->suspects = suspects;
    summary->near_power_of_two = near_power_of_two;
}

/* Non-negative doubles order as their bits do, and integer maxima vectorize without fast math. */
static inline int64_t raised(int64_t maximum, double value, bool counts) {
    int64_t bits = (int64_t)double_bits(counts ? value : -1);
    return MAX(maximum, bits);
}

/* For ordinary values of normal inputs. Says whether each result also has the value's sign, and is
 * finite and in its binade or above. No such result has a fault. */
static bool summarize_ordinary(Comparison *comparison, BlockSummary *summary) {
    const Truth *truth = &comparison->truth;
    const int precision = comparison->format->precision;
    const double bottom = power_of_two(precision - 1);
    int64_t ulp = 0;
    int64_t absolute = 0;
    int64_t max_error = 0;
    int64_t apart = 0;
    uint64_t misrounded = 0;
    uint64_t ordinary = 0;
    for (size_t i = 0, count = comparison->count; i < count; i++) {
        double scaled = comparison->got[i] / truth->ulp[i];
        double distance = scaled - truth->nearest[i];
        double bound = fabs(distance - truth->offset[i]) * (1 + 5 * BALL_EPSILON) + truth->slack[i];
        int64_t difference =
            (int64_t)(double_bits(comparison->got[i]) - double_bits(truth->want[i]));
        comparison->errors[i] = fabs(distance - truth->cell[i]);
        ulp = raised(ulp, bound, true);
        absolute = raised(absolute, bound * truth->ulp[i], true);
        max_error = raised(max_error, comparison->errors[i], true);
        apart = MAX(apart, difference < 0 ? (int64_t)-(uint64_t)difference : difference);
        misrounded += difference != 0;
        ordinary += scaled * copysign(1, truth->want[i]) >= bottom;
    }
    double bound = bits_double((uint64_t)ulp);
    *summary = (BlockSummary){
        .misrounded = misrounded,
        .finite = comparison->count,
        .max_steps = (uint64_t)apart >> (53 - precision),
        .max_error = bits_double((uint64_t)max_error),
        .bounds = {bound, bound, error_absolute_bound(bound, bits_double((uint64_t)absolute))}};
    return ordinary == comparison->count && bound < 0x1p100;
}

static BlockSummary summarize(Comparison *comparison) {
    BlockSummary summary;
    if (comparison->truth.ordinary && !comparison->subnormal &&
        fabs(comparison->got[0] - comparison->truth.want[0]) <
            fabs(comparison->truth.want[0]) / 4 &&
        summarize_ordinary(comparison, &summary))
        return summary;
    const SmallestNormal smallest = comparison->smallest;
    const Truth *truth = &comparison->truth;
    int64_t ulp = (int64_t)double_bits(-1);
    int64_t normal = ulp;
    int64_t absolute = ulp;
    int64_t max_error = 0;
    uint64_t misrounded = 0;
    uint64_t finite = 0;
    for (size_t i = 0, count = comparison->count; i < count; i++) {
        LaneError lane = lane_error(comparison, i, smallest);
        double bound = lane.error + lane.doubt;
        ulp = raised(ulp, bound, lane.finite);
        normal = raised(normal, bound, lane.normal);
        absolute =
            raised(absolute, error_absolute(error_rounded(bound), truth->ulp[i]), lane.finite);
        double error = lesser(fabs(lane.distance - truth->cell[i]), ERROR_CEILING);
        /* A result in the binade below is half a unit away, and the value may be just beyond. */
        bool beyond = (error == fabs(lane.distance)) & (fabs(error - 1) == 0.5) &
                      (-copysign(1, lane.distance) * truth->offset[i] > truth->slack[i]);
        error += beyond ? ERROR_RESOLUTION / 4 : 0;
        comparison->errors[i] = error = lane.finite ? error : 0;
        max_error = raised(max_error, error, true);
        misrounded += double_bits(comparison->got[i]) != double_bits(truth->want[i]);
        finite += lane.finite;
    }
    summary = (BlockSummary){.misrounded = misrounded,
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
    size_t body = comparison->count / WAYS * WAYS;
    for (size_t i = 0; i < body; i += WAYS)
        for (size_t way = 0; way < WAYS; way++)
            sums[way] += rint(comparison->errors[i + way] / ERROR_RESOLUTION);
    double sum = 0;
    for (size_t i = body; i < comparison->count; i++)
        sum += rint(comparison->errors[i] / ERROR_RESOLUTION);
    for (size_t way = 0; way < WAYS; way++)
        sum += sums[way];
    return sum * ERROR_RESOLUTION;
}

static uint64_t count_above(const Comparison *comparison, double edge) {
    uint64_t count = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < comparison->count; i++)
        count += (double_bits(edge) - double_bits(comparison->errors[i])) >> 63;
    return count;
}

static size_t classify(const Comparison *comparison, uint8_t *restrict kinds) {
    const Format *format = comparison->format;
    const SmallestNormal smallest = comparison->smallest;
    /* Only from here up can a finite value be within 2 ULP of an overflow. */
    const double near_top = power_of_two(format->emax) * (2 - power_of_two(4 - format->precision));
    const Truth *truth = &comparison->truth;
    int64_t wide[BLOCK];
    size_t count = comparison->count;
    size_t doubts = 0;
    for (size_t i = 0; i < count; i++) {
        double got = comparison->got[i];
        double want = truth->want[i];
        LaneError lane = lane_error(comparison, i, smallest);
        double margin = (fabs(lane.distance) - 2) - copysign(1, lane.distance) * truth->offset[i];
        bool rounding = lane.finite & (margin < -truth->slack[i]) & (got != want);
        bool overflows = (is_finite(got) != is_finite(want)) & (fabs(got) > near_top) &
                         (fabs(want) > near_top) & is_finite(truth->nearest[i]);
        bool doubtful = overflows | (lane.finite & (margin < truth->slack[i]) & (got != want));
        /* From the last kind to the first, since the first that fits is to win. */
        int64_t kind = (int64_t)(double_bits(got) ^ double_bits(want)) < 0 ? FAULT_WRONG_SIGN : 0;
        kind = ((got == 0) & (want != 0)) ? FAULT_SPURIOUS_ZERO : kind;
        kind = ((got == 0) & is_subnormal(want, smallest.result)) ? FAULT_FLUSHED_OUTPUT : kind;
        kind = (is_finite(got) & !is_finite(want)) ? FAULT_LOST_INF : kind;
        kind = (!is_finite(got) & is_finite(want)) ? FAULT_SPURIOUS_INF : kind;
        kind = got != got ? FAULT_SPURIOUS_NAN : kind;
        kind = comparison->flushed[i] != 0 ? FAULT_FLUSHED_INPUT : kind;
        kind = want != want ? FAULT_LOST_NAN : kind;
        kind = (rounding | (double_bits(got) == double_bits(want))) ? FAULT_NONE : kind;
        doubtful &= kind != FAULT_NONE;
        wide[i] = doubtful ? kind | FAULT_DOUBTFUL : kind;
        doubts += doubtful;
    }
    for (size_t i = 0; i < count; i++)
        kinds[i] = (uint8_t)wide[i];
    return doubts;
}

static Peaks find_peaks(const double *errors, const double *ulps, size_t count) {
    int64_t error = 0;
    int64_t absolute = 0;
    for (size_t i = 0; i < count; i++) {
        error = raised(error, errors[i], true);
        absolute = raised(absolute, lesser(errors[i] * ulps[i], DBL_MAX), errors[i] > 256);
    }
    return (Peaks){bits_double((uint64_t)error), bits_double((uint64_t)absolute)};
}

const CompareLoops ISA_NAME(compare_loops) = {make_keys,  digest,      digest_want, summarize,
                                              sum_errors, count_above, classify,    find_peaks};
