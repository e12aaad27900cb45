/* The statistics and the stopping rule, on clocks that are made up. */
#include "harness/speed/statistics.h"
#include "harness/speed/timing.h"
#include "tests/support/support.h"

/* The ranks are those of the usual table for a 95% interval around a median. */
static void test_interval_of_the_median(G_GNUC_UNUSED void **state) {
    static const struct {
        size_t count;
        double low, high;
    } cases[] = {{6, 1, 6}, {11, 2, 10}, {20, 6, 15}, {100, 40, 61}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double samples[100];
        for (size_t j = 0; j < cases[i].count; j++)
            samples[j] = (double)(cases[i].count - j);
        Estimate estimate = statistics_median(samples, cases[i].count);
        assert_near(estimate.median, (double)(cases[i].count + 1) / 2, 0);
        assert_near(estimate.low, cases[i].low, 0);
        assert_near(estimate.high, cases[i].high, 0);
    }
}

typedef struct {
    double noise, elapsed;
    int ticks;
} Clock;

/* An element takes 5 ns, or 2 ns in the twin, and three times as long in the first 50 ms. */
static bool tick(void *context, Workload workload, bool twin, unsigned repeats, double *seconds,
                 G_GNUC_UNUSED GError **error) {
    Clock *clock = (Clock *)context + (workload.regime == REGIME_COMPUTE);
    *seconds = (twin ? 2e-9 : 5e-9) * (double)workload.elements * repeats *
               (clock->elapsed < 0.05 ? 3 : 1) *
               (1 + clock->noise * (clock->ticks++ % 101 - 50) / 50);
    clock->elapsed += *seconds;
    return true;
}

static Cost time_with_noise(double noise) {
    Clock clocks[] = {{.noise = noise}, {.noise = noise}};
    const Timer timer = {.run = tick,
                         .context = clocks,
                         .op_bytes = 8,
                         .twin_bytes = 8,
                         .stream_elements = 1000,
                         .compute_elements = 1000,
                         .slice = SIZE_MAX,
                         .sample_seconds = 0.001,
                         .warm_up_seconds = 0.06,
                         .limit_seconds = 0.2};
    Cost cost = {0};
    assert_true(timing_measure(&timer, false, &cost, NULL));
    return cost;
}

static void test_a_steady_clock_stops_early(G_GNUC_UNUSED void **state) {
    g_auto(Cost) cost = time_with_noise(0);
    const Streaming *streaming = &cost.timing->streaming;
    assert_int_equal(streaming->samples, 11);
    assert_true(streaming->stable);
    assert_near(streaming->ns_per_element.high, 5, 1e-9);
    assert_near(streaming->gb_per_second, 1.6, 1e-9);
    assert_near(streaming->copy_share, 0.4, 1e-9);
    assert_near(cost.timing->compute->net_ns_per_element.median, 3, 1e-9);
}

static void test_a_noisy_clock_is_not_called_stable(G_GNUC_UNUSED void **state) {
    g_auto(Cost) cost = time_with_noise(0.4);
    assert_false(cost.timing->streaming.stable);
    assert_near(cost.timing->streaming.ns_per_element.median, 5, 0.5);
    assert_in_range(cost.timing->compute->samples, 30, 199);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_interval_of_the_median),
                                       cmocka_unit_test(test_a_steady_clock_stops_early),
                                       cmocka_unit_test(test_a_noisy_clock_is_not_called_stable)};
    return RUN_TESTS(tests);
}
