/* Whole sweeps: kernels that are wrong on purpose, fault ranges, plans and published figures. */
#include "base/isa.h"
#include "harness/inputs/plan.h"

#include "tests/support/support.h"

static const char *const both[] = {"precise", "cpu"};
static const char sample[] = "'samples': 200000";

static void test_one_step_off_at_one_input(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_autoptr(json_t) row = measure("[a]\nmath=x\ncuda=x == 0x1.234568p0f ? 0x1.23456ap0f : x",
                                        both[i], "'exhaustive': true, 'range': '1:1.25'");
        assert_json(at(row, "inputs"), "2097153");
        assert_json(at(row, "misrounded"), "1");
        assert_json(at(row, "max_ulp"), "1.0");
        assert_json(at(row, "max_steps"), "1");
        assert_json(
            at(row, "worst"),
            "{'input': ['0x1.234568p+0'], 'got': '0x1.23456ap+0', 'want': '0x1.234568p+0'}");
        assert_json(at(row, "faults"), "[]");
        g_autoptr(json_t) right =
            measure("[a]\nmath=x\ncuda=x", both[i], "'exhaustive': true, 'range': '1:1.25'");
        assert_string_not_equal(json_text(row, "digest"), json_text(right, "digest"));
        assert_json(at(right, "worst.input.0"), "'0x1p+0'");
    }
}

static void test_each_fault_is_found_with_exact_edges(G_GNUC_UNUSED void **state) {
    static const char *const cases[][4] = {
        {"relu(x)", "x > 0 ? x : 0", "lost-nan", "[['nan', 'nan']]"},
        {"abs(x)", "x > 0 ? x : -x", "wrong-sign", "[['0x0p+0', '0x0p+0']]"},
        {"x", "x > 0x1.23456p5f && x <= 0x1.abcdeep9f ? sqrtf(-x) : x", "spurious-nan",
         "[['0x1.234562p+5', '0x1.abcdeep+9']]"},
        {"x", "x > 0x1.5p100f && x <= 0x1.8p120f ? x * 1e30f : x", "spurious-inf",
         "[['0x1.500002p+100', '0x1.8p+120']]"},
        {"x", "x < -0x1.fffffep127f ? -0x1.fffffep127f : x", "lost-inf", "[['-inf', '-inf']]"},
        {"x", "x > 0 && x < 0x1p-126f ? 0 : x", "flushed-input",
         "[['0x1p-148', '0x1.fffffcp-127']]"},
        {"x / 2", "x >= 0x1p-126f && x < 0x1p-125f ? 0 : x / 2", "flushed-output",
         "[['0x1p-126', '0x1.fffffcp-126']]"},
        /* Two ranges in one binade stay two. */
        {"x", "(x >= 1.1f && x <= 1.2f) || (x >= 1.3f && x <= 1.4f) ? 0 : x", "spurious-zero",
         "[['0x1.19999ap+0', '0x1.333334p+0'], ['0x1.4cccccp+0', '0x1.666666p+0']]"},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        const char *const *test = cases[i / 2];
        g_autofree char *stanza = g_strdup_printf("[a]\nmath=%s\ncuda=%s", test[0], test[1]);
        g_autoptr(json_t) row = measure(stanza, both[i % 2], i % 2 ? sample : "'samples': 20000");
        const json_t *fault = fault_of(row, test[2]);
        if (!fault)
            fail_msg("%s has no %s", test[1], test[2]);
        assert_json(at(fault, "ranges"), test[3]);
        assert_json(at(fault, "scattered.0"), "false");
    }
}

static void test_scattered_faults_are_marked(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row = measure("[a]\nmath=x\ncuda=__float_as_int(x) % 4 == 1 ? -x : x",
                                    "precise", "'exhaustive': true, 'range': '1:1.125'");
    assert_json(
        at(row, "faults"),
        "[{'kind': 'wrong-sign', 'count': 262144, 'ranges': [['0x1.000002p+0', '0x1.1ffffap+0']],"
        "'scattered': [true], 'example': {'input': ['0x1.000002p+0'], 'got': '-0x1.000002p+0',"
        "'want': '0x1.000002p+0'}}]");
}

static void test_overflow_by_under_two_ulp_is_rounding(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row = measure("[a]\nmath=x\ncuda=x * 2", "cpu",
                                    "'at': ['0x1.fffffep127', '0x1.fffffcp127', '0x1.fffffap127']");
    assert_json(at(row, "misrounded"), "3");
    assert_json(at(row, "max_ulp"), "null");
    assert_json(at(fault_of(row, "spurious-inf"), "ranges"),
                "[['0x1.fffffap+127', '0x1.fffffcp+127']]");
}

static void test_indeterminate_points_are_not_blamed(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) row = measure("[a]\nmath=x/x\ncuda=1", "cpu", "'at': ['0', '2', 'inf']");
    assert_json(at(row, "undecided"), "2");
    assert_json(at(row, "misrounded"), "0");
    assert_json(at(row, "faults"), "[]");
    assert_json(at(row, "points.0.want"), "null");
}

static void test_fast_math_findings(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) square = measure("square", "fast-math", sample);
    /* x^2 is 2 steps of the subnormals at 2^-74, and the smallest normal number at 2^-63. */
    assert_json(at(fault_of(square, "flushed-output"), "ranges"),
                "[['-0x1.fffffep-64', '-0x1p-74'], ['0x1p-74', '0x1.fffffep-64']]");
    g_autoptr(json_t) log = measure("ln", "fast-math", sample);
    assert_json(at(fault_of(log, "flushed-input"), "ranges"), "[['0x1p-149', '0x1.fffffcp-127']]");
    g_autoptr(json_t) power = measure("powf", "fast-math", "'at': ['-1']");
    assert_json(at(fault_of(power, "spurious-nan"), "example"),
                "{'input': ['-0x1p+0'], 'got': 'nan', 'want': '0x1p+0'}");
    g_autoptr(json_t) sine = measure("sin", "fast-math", "'samples': 50000, 'range': '1e5:1e6'");
    assert_true(json_number(sine, "max_abs") > 1e-3);
    assert_string_equal(json_text(sine, "evidence"), "emulated");
}

/* The GPUs' figures are those cited in docs/emulator.md. Each range holds the worst of all inputs.
 */
static void test_published_worst_cases(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) log = measure("log", "precise", "'exhaustive': true, 'range': '0.6:0.7'");
    assert_json(at(log, "worst.input.0"), "'0x1.476956p-1'");
    assert_json(at(log, "worst.got"), "'-0x1.c9d668p-2'");
    assert_near(json_number(log, "max_ulp"), 0.8645, 0.0005);
    assert_string_equal(json_text(log, "evidence"), "emulated");
    g_autoptr(json_t) sine =
        measure("sin", "precise", "'exhaustive': true, 'range': '3.2e6:3.4e6'");
    assert_json(at(sine, "worst.input.0"), "'0x1.8f5c76p+21'");
    assert_json(at(sine, "worst.got"), "'0x1.ff42bap-4'");
    assert_near(json_number(sine, "max_ulp"), 1.495, 0.005);
}

static void test_refinement_sharpens_maxima_only(G_GNUC_UNUSED void **state) {
    /* The error is a tent of 1000 steps around one input, which a sample of 1 in 512 would miss. */
    g_autoptr(json_t) row = measure("[a]\nmath=x\ncuda=__int_as_float(__float_as_int(x) + max(0, "
                                    "1000 - abs(__float_as_int(x) - 0x3f923457)))",
                                    "precise", "'samples': 16384, 'range': '1:2'");
    assert_json(at(row, "max_ulp"), "1000.0");
    assert_json(at(row, "worst.input.0"), "'0x1.2468aep+0'");
    assert_in_range(json_integer_value(at(row, "misrounded")), 3, 5);
}

static Isa widest_of_the_processor(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return ISA_AVX2;
#endif
    return ISA_BASELINE;
}

/* Beyond the processor's widest set, only the number of threads differs. */
static void test_threads_and_instruction_sets_agree(G_GNUC_UNUSED void **state) {
    static const char *const ops[] = {"sin", "sigmoid", "powf", "tanh"};
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++) {
        g_autoptr(json_t) first = NULL;
        const void *narrower = NULL;
        for (Isa isa = 0; isa < ISA_COUNT; isa++) {
            assert_true(isa_limit(isa_name(isa), NULL));
            g_auto(Job) job = make_job(ops[i], "precise,fast-math,cpu", sample);
            job.threads = 3 - (int)isa;
            g_autoptr(json_t) rows = measure_rows(&job);
            assert_int_equal(json_array_size(rows), 3);
            assert_int_equal(isa_current(), MIN(isa, widest_of_the_processor()));
            assert_int_equal(ISA_PICK(format_loops) != narrower, isa <= widest_of_the_processor());
            narrower = ISA_PICK(format_loops);
            first = first ? first : json_incref(rows);
            assert_true(json_equal(first, rows));
        }
    }
}

static void test_the_default_sample_covers_every_binade(G_GNUC_UNUSED void **state) {
    g_auto(Plan) plan = {0};
    assert_true(plan_init(&plan, format_find("f32", NULL), 1, &(Selection){.seed = 3}, NULL));
    g_autofree uint32_t *raw = g_new(uint32_t, plan_capacity(&plan));
    uint32_t per_binade[512] = {0};
    uint32_t odd = 0;
    for (uint64_t chunk = 0; chunk < plan.chunks; chunk++) {
        Batch batch = {.raw = {raw, raw}};
        plan_fill(&plan, chunk, &batch);
        for (size_t i = 0; i < batch.count; i++) {
            per_binade[raw[i] >> 23]++;
            odd += raw[i] & 1;
        }
    }
    for (size_t binade = 0; binade < G_N_ELEMENTS(per_binade); binade++)
        assert_int_equal(per_binade[binade], 1 << 15);
    assert_near(odd, 1 << 23, 20000);
}

static void test_seeds_and_small_ranges(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) first = measure("exp", "cpu", "'samples': 5000, 'seed': 1");
    g_autoptr(json_t) second = measure("exp", "cpu", "'samples': 5000, 'seed': 2");
    assert_string_not_equal(json_text(first, "digest"), json_text(second, "digest"));
    assert_json(at(first, "exhaustive"), "false");
    assert_int_equal(json_array_size(at(first, "points")), 15);
    g_autoptr(json_t) small = measure("exp", "cpu", "'range': '-0x1p-149:0x1p-149'");
    assert_json(at(small, "inputs"), "4");
    assert_json(at(small, "exhaustive"), "true");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_step_off_at_one_input),
        cmocka_unit_test(test_each_fault_is_found_with_exact_edges),
        cmocka_unit_test(test_scattered_faults_are_marked),
        cmocka_unit_test(test_overflow_by_under_two_ulp_is_rounding),
        cmocka_unit_test(test_indeterminate_points_are_not_blamed),
        cmocka_unit_test(test_fast_math_findings),
        cmocka_unit_test(test_published_worst_cases),
        cmocka_unit_test(test_refinement_sharpens_maxima_only),
        cmocka_unit_test(test_threads_and_instruction_sets_agree),
        cmocka_unit_test(test_the_default_sample_covers_every_binade),
        cmocka_unit_test(test_seeds_and_small_ranges)};
    return RUN_TESTS(tests);
}
