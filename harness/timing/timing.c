#include "harness/timing/timing.h"

#include "harness/timing/statistics.h"

enum { MIN_SAMPLES = 11, MAX_SAMPLES = 200, MAX_REPEATS = 1 << 24 };

/* Stable means that the interval is within this share of the median on each side. */
static const double tolerance = 0.01;

/* Nanoseconds per element. The op and its twin take turns, so that drift cancels in `net`. */
typedef struct {
    double op[MAX_SAMPLES], twin[MAX_SAMPLES], net[MAX_SAMPLES];
    size_t count;
    bool stable;
} Samples;

static bool is_stable(const Samples *samples) {
    Estimate estimate = statistics_median(samples->op, samples->count);
    return estimate.low >= estimate.median * (1 - tolerance) &&
           estimate.high <= estimate.median * (1 + tolerance);
}

/* Runs until the clocks have had time to rise, and finds how many repeats fill a sample. */
static bool warm_up(const Trial *trial, bool twin, double duration, unsigned *repeats,
                    GError **error) {
    *repeats = 1;
    /* One long run may be a first launch or a preemption, so it takes two in a row. */
    double elapsed = 0;
    for (int long_enough = 0; long_enough < 2 || elapsed < duration;) {
        double seconds = 0;
        if (!trial->run(trial->context, twin, *repeats, &seconds, error))
            return false;
        elapsed += seconds;
        long_enough = seconds >= trial->sample_seconds ? long_enough + 1 : 0;
        if (long_enough == 0 && *repeats == MAX_REPEATS)
            return fail(error, "the timing loop takes no measurable time");
        if (long_enough == 0)
            *repeats *= 2;
    }
    return true;
}

static bool sample(const Trial *trial, Samples *samples, GError **error) {
    unsigned op_repeats = 0;
    unsigned twin_repeats = 0;
    if (!warm_up(trial, false, trial->warm_up_seconds, &op_repeats, error) ||
        !warm_up(trial, true, 0, &twin_repeats, error))
        return false;
    *samples = (Samples){0};
    double elapsed = 0;
    while (samples->count < MIN_SAMPLES ||
           !(samples->stable || elapsed > trial->limit_seconds || samples->count == MAX_SAMPLES)) {
        double op = 0;
        double twin = 0;
        if (!trial->run(trial->context, false, op_repeats, &op, error) ||
            !trial->run(trial->context, true, twin_repeats, &twin, error))
            return false;
        elapsed += op + twin;
        size_t i = samples->count++;
        samples->op[i] = op * 1e9 / (trial->elements * op_repeats);
        samples->twin[i] = twin * 1e9 / (trial->elements * twin_repeats);
        samples->net[i] = MAX(samples->op[i] - samples->twin[i], 0);
        samples->stable = samples->count >= MIN_SAMPLES && is_stable(samples);
    }
    return true;
}

static json_t *estimate_json(const double *values, size_t count) {
    Estimate estimate = statistics_median(values, count);
    return json_pack("{sf sf sf}", "median", estimate.median, "low", estimate.low, "high",
                     estimate.high);
}

json_t *timing_measure(const Trial *streaming, const Trial *compute, size_t element_size,
                       size_t streamed_bytes, GError **error) {
    Samples stream;
    Samples loop;
    if (!sample(streaming, &stream, error) || !sample(compute, &loop, error))
        return NULL;
    double op = statistics_median(stream.op, stream.count).median;
    double copy = statistics_median(stream.twin, stream.count).median;
    double moved = 2 * (double)element_size;
    // clang-format off
    return json_pack("{s{so sf sf sf sI sI sb} s{so so so sI sb}}",
        "streaming",
            "ns_per_element", estimate_json(stream.op, stream.count),
            "gb_per_second", moved / op, "copy_gb_per_second", moved / copy,
            "copy_share", copy / op, "bytes", (json_int_t)streamed_bytes,
            "samples", (json_int_t)stream.count, "stable", stream.stable,
        "compute",
            "ns_per_element", estimate_json(loop.op, loop.count),
            "loop_ns_per_element", estimate_json(loop.twin, loop.count),
            "net_ns_per_element", estimate_json(loop.net, loop.count),
            "samples", (json_int_t)loop.count, "stable", loop.stable);
    // clang-format on
}
