/* Every core op and variant, judged by the screen and by MPFR alone, must come out the same. */
#include "base/bits.h"
#include "harness/catalog/catalog.h"
#include "harness/inputs/landmarks.h"
#include "harness/sweep/thread.h"
#include "tests/support/oracle.h"
#include "tests/support/support.h"

/* All but the parts of fast math. */
static const char judged[] =
    "precise,intrinsic,fast-math,cpu,cpu-simd,cpu-simd-tail,cpu-fast-math,cpu-fast-math-tail";
enum { JUDGED = 8, FEWEST_INPUTS = 4000 };

typedef struct {
    uint64_t inputs, misrounded, max_steps;
    uint64_t bins[HISTOGRAM_EDGES + 1];
    double thousandths;
    double maxima[METRICS];
    uint64_t worst_bits[METRICS];
} Expected;

static void expect_input(Expected *expected, const OracleVerdict *verdict, float x, float got) {
    expected->inputs++;
    if (isnan(got) ? !isnan(verdict->want) : float_bits(got) != float_bits(verdict->want))
        expected->misrounded++;
    if (!verdict->finite)
        return;
    expected->max_steps = MAX(expected->max_steps, verdict->steps);
    expected->bins[verdict->bin]++;
    expected->thousandths += verdict->thousandths;
    double errors[METRICS] = {verdict->ulp, verdict->normal ? verdict->ulp : -2, verdict->absolute};
    for (Metric metric = 0; metric < METRICS; metric++) {
        if (errors[metric] > expected->maxima[metric] ||
            (errors[metric] == expected->maxima[metric] &&
             float_bits(x) < expected->worst_bits[metric])) {
            expected->maxima[metric] = errors[metric];
            expected->worst_bits[metric] = float_bits(x);
        }
    }
}

static void compare_tally(Tally *tally, const Expected *expected, Reference *reference) {
    assert_int_equal(tally->inputs, expected->inputs);
    assert_int_equal(tally->undecided, 0);
    assert_int_equal(tally->misrounded, expected->misrounded);
    assert_int_equal(tally->max_steps, expected->max_steps);
    uint64_t above = tally->finite;
    for (size_t bin = 0; bin < HISTOGRAM_EDGES; bin++) {
        above -= expected->bins[bin];
        assert_int_equal(tally->above[bin], above);
    }
    assert_near(1024 * mpfr_get_d(tally->error_sum, MPFR_RNDN), expected->thousandths,
                expected->thousandths * 1e-11);
    for (Metric metric = 0; metric < METRICS; metric++) {
        assert_int_equal(tally->worst[metric].found, expected->maxima[metric] >= 0);
        if (!tally->worst[metric].found)
            continue;
        assert_near(worst_resolve(&tally->worst[metric], reference), expected->maxima[metric], 0);
        assert_int_equal(tally->worst[metric].bits >> 64, expected->worst_bits[metric]);
    }
}

/* Judges the plan's one chunk without refinement, so that both judges see the same inputs. */
static void compare_variant(SweepThread *thread, size_t kernel) {
    const Problem *problem = thread->sweep->problem;
    const Batch *batch = &thread->batches[0];
    Evaluation *evaluation = &thread->kernels[kernel].evaluation;
    evaluation->tally = thread->kernels[kernel].tally;
    evaluation->outputs = queue_collect(&thread->kernels[kernel].queues[0], NULL);
    assert_non_null(evaluation->outputs);
    judge_batch(&thread->judge, batch, &evaluation, 1, INPUTS_COUNTED);

    Expected expected = {.maxima = {-1, -1, -1}};
    for (size_t i = 0; i < batch->count; i++) {
        float x = ((const float *)batch->raw[0])[i];
        float got = ((const float *)evaluation->outputs)[i];
        Around around = {.flushes = candidate_is(evaluation->candidate, "fast-math")};
        for (size_t kind = 0; kind < STAND_INS; kind++)
            around.results[kind] = ((const float *)evaluation->flushed[kind])[!signbit(x)];
        OracleVerdict verdict =
            oracle_judge(problem->name, problem->parameters[0].value, x, got, around);
        if (g_strcmp0(fault_names[evaluation->kinds[i]], verdict.fault) != 0)
            fail_msg("%s(%a) = %a is %s to one judge and %s to the other", problem->name, (double)x,
                     (double)got, fault_names[evaluation->kinds[i]], verdict.fault);
        expect_input(&expected, &verdict, x, got);
    }
    compare_tally(evaluation->tally, &expected, thread->judge.reference);
}

/* Gives the number of MPFR evaluations for each input and variant. */
static double compare(const char *name, const char *selection_text, bool with_landmarks) {
    g_auto(Job) job = make_job(name, judged, selection_text);
    assert_int_equal(job.candidates.count, JUDGED);
    assert_int_equal(job.plan.chunks, 1);
    if (with_landmarks)
        landmarks_add(&job.plan, job.problem);

    Kernel kernels[JUDGED];
    Sweep sweep = {
        .problem = job.problem, .plan = &job.plan, .policy = job.policy, .kernel_count = JUDGED};
    for (size_t i = 0; i < JUDGED; i++) {
        assert_true(
            kernel_load(&kernels[i], job.problem, &job.candidates.at[i], &job.target, NULL));
        sweep.kernels[i] = &kernels[i];
    }
    SweepThread thread;
    assert_true(thread_open(&thread, &sweep, NULL, NULL) && thread_submit(&thread, 0, 0, NULL));
    assert_true(thread.batches[0].count >= FEWEST_INPUTS);
    for (size_t i = 0; i < JUDGED; i++)
        compare_variant(&thread, i);
    double calls = (double)reference_mpfr_calls(thread.judge.reference) /
                   (double)(thread.batches[0].count * JUDGED);
    assert_true(thread_close(&thread, NULL));
    for (size_t i = 0; i < JUDGED; i++)
        assert_true(kernel_unload(&kernels[i], NULL));
    return calls;
}

static void test_every_op_on_seeded_inputs(G_GNUC_UNUSED void **state) {
    g_autoptr(Catalog) catalog = catalog_load(NULL, NULL, NULL);
    g_auto(Stanzas) core = {0};
    assert_true(catalog_select(catalog, (char *[]){"core", NULL}, NULL, &core, NULL));
    assert_int_equal(core.count, 14);
    FOR_EACH (stanza, core) {
        const char *name = (*stanza)->name;
        assert_true(oracle_knows(name));
        compare(name, "'samples': 12000, 'seed': 7", true);
    }
}

static void test_other_parameters(G_GNUC_UNUSED void **state) {
    static const char *const cases[][3] = {
        {"powf", "p", "0.5"},    {"powf", "p", "-2.5"},      {"powf", "p", "0"},
        {"powf", "p", "1e-20"},  {"powf", "p", "101"},       {"powf", "p", "-inf"},
        {"powf", "p", "nan"},    {"powi", "n", "-7"},        {"powi", "n", "2000"},
        {"clamp", "lo", "-inf"}, {"nans_to", "value", "inf"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *selection =
            g_strdup_printf("'samples': 9000, 'params': {'%s': '%s'}", cases[i][1], cases[i][2]);
        compare(cases[i][0], selection, false);
    }
    compare("powf", "'samples': 9000, 'range': '1:2', 'params': {'p': 'nan'}", true);
}

/* Here errors tie in bulk, or are far below what a double can see. */
static void test_hard_ranges_stay_off_mpfr(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"exp", "1e-30:1e-29"},   {"exp", "-1e-12:-1e-13"},   {"exp", "-1000:-200"},
        {"exp", "-3e38:-1e37"},   {"exp", "100:10000"},       {"sin", "0:1e-38"},
        {"sin", "1e-20:1e-19"},   {"cos", "-1e-9:-1e-10"},    {"tanh", "15:1000"},
        {"tanh", "-3e38:-1e37"},  {"tanh", "1e-9:1e-8"},      {"sigmoid", "30:2000"},
        {"sigmoid", "-2000:-80"}, {"sigmoid", "1e-20:1e-19"}, {"relu", "-4:-1"},
        {"log", "-4:-1"},         {"square", "1:1.001"},      {"powi", "-1e-30:-1e-31"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *selection = g_strdup_printf("'samples': 8000, 'range': '%s'", cases[i][1]);
        double calls = compare(cases[i][0], selection, false);
        if (!(calls <= 0.02))
            fail_msg("%s on %s took %g MPFR calls an input", cases[i][0], cases[i][1], calls);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_op_on_seeded_inputs),
                                       cmocka_unit_test(test_other_parameters),
                                       cmocka_unit_test(test_hard_ranges_stay_off_mpfr)};
    return RUN_TESTS(tests);
}
