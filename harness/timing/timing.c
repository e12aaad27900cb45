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

static json_t *estimate_json(const double *values, size_t count) {
    Estimate estimate = statistics_median(values, count);
    return json_pack("{sf sf sf}", "median", estimate.median, "low", estimate.low, "high",
                     estimate.high);
}

/* The twin copies x alone, so it moves two values for each element. */
static json_t *time_streaming(const Timer *timer, Workload workload, GError **error) {
    static const char *const names[] = {"contiguous", "strided", "unaligned"};
    Samples samples;
    if (!sample(timer, workload, &samples, error))
        return NULL;
    size_t moved = timer->element_size * (size_t)(timer->arity + 1);
    double rate = (double)moved / statistics_median(samples.op, samples.count).median;
    double copy =
        2 * (double)timer->element_size / statistics_median(samples.twin, samples.count).median;
    // clang-format off
    return json_pack("{ss sI sI so sf sf sf sI sb}",
        "layout", names[workload.layout], "elements", (json_int_t)workload.elements,
        "bytes", (json_int_t)moved * (json_int_t)workload.elements,
        "ns_per_element", estimate_json(samples.op, samples.count),
        "gb_per_second", rate, "copy_gb_per_second", copy, "copy_share", rate / copy,
        "samples", (json_int_t)samples.count, "stable", samples.stable);
    // clang-format on
}

static bool add_sizes_and_layouts(const Timer *timer, json_t *timing, GError **error) {
    json_t *sizes = json_array();
    json_t *layouts = json_array();
    json_object_update_new(timing, json_pack("{so so}", "by_size", sizes, "by_layout", layouts));
    for (size_t elements = 1; elements < timer->stream_elements; elements *= 4)
        if (json_array_append_new(
                sizes, time_streaming(timer, (Workload){LAYOUT_CONTIGUOUS, elements}, error)) != 0)
            return false;
    json_array_append(sizes, json_object_get(timing, "streaming"));
    json_array_append(layouts, json_object_get(timing, "streaming"));
    Workload strided = {LAYOUT_STRIDED, timer->stream_elements / 2};
    Workload unaligned = {LAYOUT_UNALIGNED, timer->stream_elements - 1};
    return json_array_append_new(layouts, time_streaming(timer, strided, error)) == 0 &&
           json_array_append_new(layouts, time_streaming(timer, unaligned, error)) == 0;
}

json_t *timing_measure(const Timer *timer, bool in_full, GError **error) {
    Samples loop;
    g_autoptr(json_t) streaming =
        time_streaming(timer, (Workload){LAYOUT_CONTIGUOUS, timer->stream_elements}, error);
    if (streaming && timer->compute_elements == 0)
        return json_pack("{sO sn}", "streaming", streaming, "compute");
    if (!streaming ||
        !sample(timer, (Workload){LAYOUT_COMPUTE, timer->compute_elements}, &loop, error))
        return NULL;
    // clang-format off
    g_autoptr(json_t) timing = json_pack("{sO s{so so so sI sb}}", "streaming", streaming, "compute",
        "ns_per_element", estimate_json(loop.op, loop.count),
        "loop_ns_per_element", estimate_json(loop.twin, loop.count),
        "net_ns_per_element", estimate_json(loop.net, loop.count),
        "samples", (json_int_t)loop.count, "stable", loop.stable);
    // clang-format on
    return !in_full || add_sizes_and_layouts(timer, timing, error) ? g_steal_pointer(&timing)
                                                                   : NULL;
}

/* The rate counts only the bytes of the first kernel, which are all that a fused one would move. */
static json_t *add_streaming(const json_t *first, const json_t *second) {
    json_t *sum = json_deep_copy(first);
    json_t *time = json_object_get(sum, "ns_per_element");
    double before = json_number(time, "median");
    const char *key;
    json_t *value;
    json_object_foreach(time, key, value) {
        json_real_set(value, json_real_value(value) +
                                 json_number(json_object_get(second, "ns_per_element"), key));
    }
    double share = before / json_number(time, "median");
    json_object_update_new(
        sum, json_pack("{sf sf sb}", "gb_per_second", json_number(first, "gb_per_second") * share,
                       "copy_share", json_number(first, "copy_share") * share, "stable",
                       json_flag(first, "stable") && json_flag(second, "stable")));
    return sum;
}

json_t *timing_add(const json_t *first, const json_t *second) {
    json_t *sum = json_pack(
        "{so sn}", "streaming",
        add_streaming(json_object_get(first, "streaming"), json_object_get(second, "streaming")),
        "compute");
    const char *const lists[] = {"by_size", "by_layout"};
    for (size_t list = 0; json_object_get(first, lists[0]) && list < G_N_ELEMENTS(lists); list++) {
        const json_t *ones = json_object_get(first, lists[list]);
        const json_t *others = json_object_get(second, lists[list]);
        json_t *sums = json_array();
        for (size_t i = 0; i < MIN(json_array_size(ones), json_array_size(others)); i++)
            json_array_append_new(
                sums, add_streaming(json_array_get(ones, i), json_array_get(others, i)));
        json_object_set_new(sum, lists[list], sums);
    }
    return sum;
}
