/* Types other than f32, two arguments, chains and documented bounds. */
#include "harness/compile/host.h"
#include "tests/support/support.h"

#include <dlfcn.h>

/* The figures are those cited in docs/emulator.md, which were rounded up. */
static void test_published_f64_cases(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *op, *input;
        double figure, last_place;
    } cases[] = {{"sin", "-0x1.1c49ad613ff3bp+19", 1.52, 0.01},
                 {"exp", "-0x1.625f1b359729ep+9", 0.928, 0.001}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *selection =
            g_strdup_printf("'dtype': 'f64', 'at': ['%s']", cases[i].input);
        g_autoptr(json_t) row = measure(cases[i].op, "precise", selection);
        assert_near(json_number(row, "max_ulp"), cases[i].figure - cases[i].last_place / 2,
                    cases[i].last_place / 2);
        assert_string_equal(json_text(row, "evidence"), "emulated");
    }
}

static void test_the_search_climbs_where_a_sample_cannot(G_GNUC_UNUSED void **state) {
    /* The error is a peak of 1000 steps, which falls by one for each 2^-20 from 5.4321. */
    g_autoptr(json_t) row =
        measure("[a]\nmath=x\ncuda=x - 0x1p-50 * rint(fmax(0.0, 1000 - abs(x - 5.4321) * 0x1p20))",
                "precise", "'dtype': 'f64', 'samples': 200000");
    assert_json(at(row, "max_ulp"), "1000.0");
    assert_json(at(row, "misrounded"), "0");
}

static void test_f64_fault_edges_and_extremes(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row = measure(
        "[a]\nmath=x\ncuda=x > 0x1.23456789abcdep500 && x < 0x1.8p600 ? -x : x == 0 ? 1 : x", "cpu",
        "'dtype': 'f64', 'samples': 20000");
    assert_json(at(fault_of(row, "wrong-sign"), "ranges"),
                "[['-0x0p+0', '-0x0p+0'], ['0x1.23456789abcdfp+500', '0x1.7ffffffffffffp+600']]");
    assert_near(json_number(row, "max_ulp"), 0x1p1000, 0);
}

static void test_16_bit_types_are_exhaustive_and_round_alike(G_GNUC_UNUSED void **state) {
    /* The product is exact in f32, so every way of storing it must give the correct rounding. */
    static const char *const cases[][2] = {
        {"f16", "precise"}, {"f16", "cpu"}, {"bf16", "precise"}, {"bf16", "cpu"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *selection = g_strdup_printf("'dtype': '%s', 'samples': 10", cases[i][0]);
        g_autoptr(json_t) row = measure("[a]\nmath=x*1.5\ncuda=x*1.5f", cases[i][1], selection);
        assert_json(at(row, "inputs"), "65536");
        assert_json(at(row, "exhaustive"), "true");
        assert_json(at(row, "misrounded"), "0");
        assert_json(at(row, "max_ulp"), "0.5");
    }
    g_autoptr(json_t) native =
        measure("mul", "intrinsic", "'dtype': 'bf16', 'exhaustive': true, 'range': '-0:1e-36'");
    assert_json(at(native, "source"), "'__hmul(x, y)'");
    assert_json(at(native, "misrounded"), "0");
    assert_json(at(native, "instructions.fp16"), "1.0");
    g_autoptr(json_t) wide = measure("exp", "intrinsic", "'dtype': 'f64', 'at': ['1']");
    assert_json(at(wide, "source"), "'exp(x)'");
}

static void test_two_arguments(G_GNUC_UNUSED void **state) {
    /* NVIDIA documents that __fdividef gives 0 for a divisor above 2^126. */
    g_autoptr(json_t) division = measure("div", "intrinsic", "'samples': 200000");
    const json_t *zero = fault_of(division, "spurious-zero");
    assert_json(
        at(zero, "ranges_y"),
        "[['-0x1.fffffep+127', '-0x1.000002p+126'], ['0x1.000002p+126', '0x1.fffffep+127']]");
    assert_json(at(division, "bounds.0.holds"), "true");

    g_autoptr(json_t) flushed = measure("mul", "fast-math", "'at': ['1e30,1e-40', '2,3']");
    assert_json(at(flushed, "faults.0.kind"), "'flushed-input'");
    assert_json(at(flushed, "points.0.got"), "'0x1.8p+2'");

    g_autoptr(json_t) all = measure("[a]\nmath=x+y\ncuda=x == 1.5f && y == 1.25f ? 0 : x+y", "cpu",
                                    "'dtype': 'f16', 'range': '1:2'");
    assert_json(at(all, "inputs"), "1050625");
    assert_json(at(all, "misrounded"), "1");
    assert_json(at(all, "worst"),
                "{'input': ['0x1.8p+0', '0x1.4p+0'], 'got': '0x0p+0', 'want': '0x1.6p+1'}");
}

static void test_integers_wrap_and_match_exactly(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) lowest = measure(
        "abs", "precise", "'dtype': 'i64', 'at': ['-9223372036854775808', '-9223372036854775807']");
    assert_json(at(lowest, "points"), "[{'input': ['-9223372036854775808'], 'got': "
                                      "'-9223372036854775808', 'want': '-9223372036854775808'},"
                                      "{'input': ['-9223372036854775807'], 'got': "
                                      "'9223372036854775807', 'want': '9223372036854775807'}]");
    g_autoptr(json_t) negated = measure("neg", "cpu", "'dtype': 'u8', 'at': ['1']");
    assert_json(at(negated, "points.0.want"), "'255'");
    /* Going through double loses the low bits. */
    g_autoptr(json_t) lossy = measure("[a]\nmath=x<y\ncuda=(double)x < (double)y\ndtypes=integer",
                                      "precise", "'dtype': 'u64', 'samples': 10000");
    assert_true(json_integer_value(at(lossy, "misrounded")) > 0);
    assert_json(at(lossy, "worst.want"), "'1'");

    g_autoptr(json_t) document =
        shell_json("ulpscope run relu sign max ge --dtype i8,i16,u32,i64,bool --samples 1e4 "
                   "--no-timing --json i.json >/dev/null &&"
                   "ulpscope report i.json -o i >/dev/null && cat i.json");
    const json_t *rows = at(document, "results");
    assert_int_equal(json_array_size(rows), 4 * (4 * 4 + 1));
    for (size_t i = 0; i < json_array_size(rows); i++)
        assert_json(at(json_array_get(rows, i), "misrounded"), "0");
}

static void test_a_chain_rounds_at_every_step(G_GNUC_UNUSED void **state) {
    /* e^12 is beyond f16, though sigmoid(-12) is 103 of its subnormal steps. */
    g_autoptr(json_t) fused = measure("sigmoid", "precise", "'dtype': 'f16', 'at': ['-12']");
    g_autoptr(json_t) chain = measure("sigmoid_chain", "precise", "'dtype': 'f16', 'at': ['-12']");
    assert_json(at(fused, "points.0.got"), "'0x1.9cp-18'");
    assert_json(at(chain, "points.0.got"), "'0x0p+0'");
    assert_json(at(chain, "instructions.memory"), "6.0");
    g_autoptr(json_t) masked =
        measure("threshold_chain", "cpu", "'at': ['-inf', '2', '4'], 'params': {'p': '3'}");
    assert_json(at(masked, "points.0.fault"), "'spurious-nan'");
    assert_json(at(masked, "points.1.got"), "'0x0p+0'");
    assert_json(at(masked, "points.2.got"), "'0x1p+2'");
}

static void test_bounds_beside_measurements(G_GNUC_UNUSED void **state) {
    /* Every result is 5 steps up, and a step is 2^-23 below 2. The second clause allows 5 from x
     * = 3. */
    g_autoptr(json_t) row = measure("[a]\nmath=x\ncuda=__int_as_float(__float_as_int(x) + "
                                    "5)\nbound=abs 2^-20 for x in 1:1.5; 2 + 1 |x|",
                                    "precise", "'at': ['1', '2.5', '2.75', '3']");
    assert_near(json_real_value(at(row, "bounds.0.measured")), 5 * 0x1p-23, 0);
    assert_json(at(row, "bounds.0.holds"), "true");
    assert_json(at(row, "bounds.1"),
                "{'documented': '2 + 1 |x|', 'unit': 'steps', 'measured': 5.0, 'holds': false, "
                "'exceeded': 2,"
                "'example': {'input': ['0x1.4p+1'], 'got': '0x1.40000ap+1', 'want': '0x1.4p+1'}}");
}

static void test_a_value_next_to_a_power_of_two_has_its_own_ulp(G_GNUC_UNUSED void **state) {
    /* The first is a hair below 1 and the second above, so one step down is 1 ULP, or 1/2. */
    g_autoptr(json_t) below =
        measure("[a]\nmath=sin(x)/x\ncuda=0x1.fffffep-1f", "cpu", "'at': ['1e-30']");
    g_autoptr(json_t) above =
        measure("[a]\nmath=exp(x)*exp(-x)+x^3\ncuda=0x1.fffffep-1f", "cpu", "'at': ['1e-30']");
    assert_json(at(below, "max_ulp"), "1.0");
    assert_json(at(above, "max_ulp"), "0.5");
}

static void test_the_host_loop_at_any_length_and_layout(G_GNUC_UNUSED void **state) {
    enum { SIZE = 80 };
    g_auto(Job) job = make_job("sub", "cpu", "'at': ['1,1']");
    g_autofree char *path = host_compile(job.problem, job.candidates.at, NULL);
    void *library = dlopen(path, RTLD_NOW);
    void (*loop)(const float *, const float *, float *, size_t, size_t, const ParameterBits *) =
        dlsym(library, "ulpscope_evaluate");
    float x[SIZE];
    float y[SIZE];
    for (int i = 0; i < SIZE; i++) {
        x[i] = (float)(3 * i);
        y[i] = (float)i;
    }
    for (size_t count = 0; count < 38; count++) {
        for (size_t stride = 1; stride <= 2; stride++) {
            float out[SIZE] = {0};
            loop(x + 1, y + 1, out + 1, count, stride, &job.problem->parameter_bits);
            for (size_t i = 1; i < SIZE; i++)
                assert_near((double)out[i],
                            (i - 1) % stride == 0 && i <= count * stride ? 2.0 * (double)i : 0, 0);
        }
    }
    dlclose(library);
}

/* The error is that of ln 2 as a float, 0.0319548 ULP, less x/2 in ULP. So the lowest x is the
 * worst. */
static void test_a_plateau_of_errors_has_its_true_worst(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row =
        measure("softplus", "cpu", "'exhaustive': true, 'range': '-0x1.2p-50:-0x1p-50'");
    assert_near(json_number(row, "max_ulp"), 0x1p24 * (1.9046542999577679e-9 + 0x1.2p-51), 1e-13);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_published_f64_cases),
        cmocka_unit_test(test_a_plateau_of_errors_has_its_true_worst),
        cmocka_unit_test(test_the_host_loop_at_any_length_and_layout),
        cmocka_unit_test(test_the_search_climbs_where_a_sample_cannot),
        cmocka_unit_test(test_f64_fault_edges_and_extremes),
        cmocka_unit_test(test_16_bit_types_are_exhaustive_and_round_alike),
        cmocka_unit_test(test_two_arguments),
        cmocka_unit_test(test_integers_wrap_and_match_exactly),
        cmocka_unit_test(test_a_chain_rounds_at_every_step),
        cmocka_unit_test(test_bounds_beside_measurements),
        cmocka_unit_test(test_a_value_next_to_a_power_of_two_has_its_own_ulp)};
    return RUN_TESTS(tests);
}
