#include "harness/speed/timing.h"

#include "harness/speed/statistics.h"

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

static bool run(const Timer *timer, Workload workload, bool twin, unsigned repeats, double *seconds,
                GError **error) {
    if (timer->progress)
        timer->progress(1);
    return timer->run(timer->context, workload, twin, repeats, seconds, error);
}

/* Runs until the clocks have had time to rise, and finds how many repeats fill a sample. */
static bool warm_up(const Timer *timer, Workload workload, bool twin, double duration,
                    unsigned *repeats, GError **error) {
    *repeats = 1;
    /* One long run may be a first launch or a preemption, so it takes two in a row. */
    double elapsed = 0;
    for (int long_enough = 0; long_enough < 2 || elapsed < duration;) {
        double seconds = 0;
        if (!run(timer, workload, twin, *repeats, &seconds, error))
            return false;
        elapsed += seconds;
        long_enough = seconds >= timer->sample_seconds ? long_enough + 1 : 0;
        if (long_enough == 0 && *repeats == MAX_REPEATS)
            return fail(error, "the timing loop takes no measurable time");
        if (long_enough == 0)
            *repeats *= 2;
    }
    return true;
}

static bool sample(const Timer *timer, Workload workload, Samples *samples, GError **error) {
    unsigned op_repeats = 0;
    unsigned twin_repeats = 0;
    if (!warm_up(timer, workload, false, timer->warm_up_seconds, &op_repeats, error) ||
        !warm_up(timer, workload, true, 0, &twin_repeats, error))
        return false;
    *samples = (Samples){0};
    double elapsed = 0;
    while (samples->count < MIN_SAMPLES ||
           !(samples->stable || elapsed > timer->limit_seconds || samples->count == MAX_SAMPLES)) {
        double op = 0;
        double twin = 0;
        if (!run(timer, workload, false, op_repeats, &op, error) ||
            !run(timer, workload, true, twin_repeats, &twin, error))
            return false;
        elapsed += op + twin;
        size_t i = samples->count++;
        samples->op[i] = op * 1e9 / ((double)MIN(workload.elements, timer->slice) * op_repeats);
        samples->twin[i] =
            twin * 1e9 / ((double)MIN(workload.elements, timer->slice) * twin_repeats);
        samples->net[i] = MAX(samples->op[i] - samples->twin[i], 0);
        samples->stable = samples->count >= MIN_SAMPLES && is_stable(samples);
    }
    return true;
}

static bool time_streaming(const Timer *timer, Layout layout, size_t elements, Streaming *streaming,
                           GError **error) {
    Samples samples;
    if (!sample(timer, (Workload){REGIME_STREAMING, layout, elements}, &samples, error))
        return false;
    Estimate time = statistics_median(samples.op, samples.count);
    double rate = (double)timer->op_bytes / time.median;
    double copy = (double)timer->twin_bytes / statistics_median(samples.twin, samples.count).median;
    *streaming = (Streaming){.layout = layout,
                             .elements = elements,
                             .bytes = timer->op_bytes * elements,
                             .ns_per_element = time,
                             .gb_per_second = rate,
                             .copy_gb_per_second = copy,
                             .copy_share = rate / copy,
                             .samples = samples.count,
                             .stable = samples.stable};
    return true;
}

static bool add_compute_bound(const Timer *timer, Timing *timing, GError **error) {
    Samples loop;
    if (!sample(timer, (Workload){REGIME_COMPUTE, LAYOUT_CONTIGUOUS, timer->compute_elements},
                &loop, error))
        return false;
    timing->compute = g_new(ComputeBound, 1);
    *timing->compute =
        (ComputeBound){.ns_per_element = statistics_median(loop.op, loop.count),
                       .loop_ns_per_element = statistics_median(loop.twin, loop.count),
                       .net_ns_per_element = statistics_median(loop.net, loop.count),
                       .samples = loop.count,
                       .stable = loop.stable};
    return true;
}

static bool add_sizes_and_layouts(const Timer *timer, Timing *timing, GError **error) {
    size_t most = timer->stream_elements;
    for (size_t elements = 1; elements < most; elements *= 4)
        if (!time_streaming(timer, LAYOUT_CONTIGUOUS, elements, LIST_NEW(timing->by_size), error))
            return false;
    LIST_ADD(timing->by_size, timing->streaming);
    LIST_ADD(timing->by_layout, timing->streaming);
    return time_streaming(timer, LAYOUT_STRIDED, most / 2, LIST_NEW(timing->by_layout), error) &&
           time_streaming(timer, LAYOUT_UNALIGNED, most - 1, LIST_NEW(timing->by_layout), error);
}

static bool fill_timing(const Timer *timer, bool in_full, Timing *timing, GError **error) {
    if (!time_streaming(timer, LAYOUT_CONTIGUOUS, timer->stream_elements, &timing->streaming,
                        error))
        return false;
    if (timer->compute_elements == 0)
        return true;
    return add_compute_bound(timer, timing, error) &&
           (!in_full || add_sizes_and_layouts(timer, timing, error));
}

bool timing_measure(const Timer *timer, bool in_full, Cost *cost, GError **error) {
    cost->timing = g_new0(Timing, 1);
    if (fill_timing(timer, in_full, cost->timing, error))
        return true;
    cost_clear(cost);
    return false;
}

/* The rate counts only the bytes of the first kernel, which are all that a fused one would move. */
static void add_streaming(Streaming *sum, const Streaming *next) {
    double before = sum->ns_per_element.median;
    sum->ns_per_element.median += next->ns_per_element.median;
    sum->ns_per_element.low += next->ns_per_element.low;
    sum->ns_per_element.high += next->ns_per_element.high;
    double share = before / sum->ns_per_element.median;
    sum->gb_per_second *= share;
    sum->copy_share *= share;
    sum->stable &= next->stable;
}

static void add_list(StreamingList *sum, const StreamingList *next) {
    sum->count = MIN(sum->count, next->count);
    for (size_t i = 0; i < sum->count; i++)
        add_streaming(&sum->at[i], &next->at[i]);
}

void timing_add(Timing *sum, const Timing *next) {
    add_streaming(&sum->streaming, &next->streaming);
    g_clear_pointer(&sum->compute, g_free);
    add_list(&sum->by_size, &next->by_size);
    add_list(&sum->by_layout, &next->by_layout);
}
