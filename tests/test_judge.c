/* The judge on problems that no stanza can state: a truth that is no formula, and results in
 * another format than the inputs. */
#include "harness/judge/judge.h"
#include "harness/judge/row.h"
#include "tests/support/support.h"

/* An f32 holds the square of an f16 exactly, as an i32 does that of an i8. */
static size_t squares_evaluate(G_GNUC_UNUSED Reference *reference, const double *x,
                               G_GNUC_UNUSED const double *y, size_t count, Truth *truth) {
    g_autofree BallBlock *balls = g_new0(BallBlock, 1);
    for (size_t i = 0; i < count; i++)
        balls->head[i] = x[i] * x[i];
    truth->ordinary = false;
    return ISA_PICK(ulp_loops)->settle(format_find("f32", NULL), balls, truth, 0, count);
}

static ExactError squares_error(G_GNUC_UNUSED Reference *reference, double x,
                                G_GNUC_UNUSED double y, double got) {
    double ulp = x == 0 ? 0x1p-149 : ldexp(1, ilogb(x * x) - 23);
    return (ExactError){error_rounded(fabs(got - x * x) / ulp), ulp};
}

static void squares_integers(G_GNUC_UNUSED Reference *reference, const Format *input,
                             const uint64_t *x, G_GNUC_UNUSED const uint64_t *y, uint64_t *results,
                             size_t count) {
    for (size_t i = 0; i < count; i++) {
        double value = (double)x[i] - (double)format_ordinal(input, 0);
        results[i] = format_ordinal(format_find("i32", NULL), value * value);
    }
}

static void squares_free(Reference *reference) {
    g_free(reference);
}

static Reference *squares_new(G_GNUC_UNUSED const TruthSource *source,
                              G_GNUC_UNUSED const Format *output) {
    static const ReferenceMethods methods = {.free = squares_free,
                                             .integers = squares_integers,
                                             .evaluate = squares_evaluate,
                                             .error = squares_error};
    Reference *reference = g_new0(Reference, 1);
    reference->methods = &methods;
    return reference;
}

/* Judges what `compute` gives for every input of a range. */
static Accuracy judge_squares(const char *input, const char *output, char *range,
                              void (*compute)(const Batch *batch, void *outputs)) {
    TruthSource squares = {&(const TruthSourceMethods){.reference_new = squares_new}};
    Problem problem = {.method = METHOD, .truth = &squares};
    problem_set_elementwise(&problem, 1, format_find(input, NULL), format_find(output, NULL));
    g_auto(Plan) plan = {0};
    assert_true(
        plan_init(&plan, problem_input_format(&problem), 1, &(Selection){.range = range}, NULL));
    assert_int_equal(plan.chunks, 1);
    Batch batch;
    batch_init(&batch, &plan, plan_capacity(&plan));
    plan_fill(&plan, 0, &batch);
    g_autofree void *outputs = g_malloc_n(batch.count, problem_output_format(&problem)->size);
    compute(&batch, outputs);

    const Policy policy = {0};
    const Candidate candidate = {.name = "precise"};
    Judge judge;
    Evaluation evaluation;
    judge_init(&judge, &problem, &plan, &policy);
    evaluation_init(&evaluation, &judge, &candidate, batch.count);
    g_autoptr(Tally) tally = evaluation.tally = tally_new();
    evaluation.outputs = outputs;
    judge_batch(&judge, &batch, (Evaluation *[]){&evaluation}, 1, INPUTS_COUNTED);
    for (Metric metric = 0; metric < METRICS; metric++)
        worst_resolve(&tally->worst[metric], judge.reference);
    Accuracy accuracy = row_accuracy(&plan, judge.output, tally, &candidate.bound);
    evaluation_clear(&evaluation);
    judge_clear(&judge);
    batch_clear(&batch);
    return accuracy;
}

/* It is 3 ULP off at a normal input, 5 at a subnormal one, and gives NaN at a third. */
static void square_halves(const Batch *batch, void *outputs) {
    for (size_t i = 0; i < batch->count; i++) {
        float x = (float)format_value_at(format_find("f16", NULL), batch->raw[0], i);
        float square = x * x;
        if (x == 1.5F)
            square += 3 * 0x1p-22F;
        if (x == 0x1p-20F)
            square += 5 * 0x1p-63F;
        ((float *)outputs)[i] = x == 300 ? NAN : square;
    }
}

static void test_wider_floats(G_GNUC_UNUSED void **state) {
    g_auto(Accuracy) accuracy = judge_squares("f16", "f32", "0:65504", square_halves);
    assert_int_equal(accuracy.inputs, 0x7c00);
    assert_int_equal(accuracy.undecided, 0);
    assert_int_equal(accuracy.misrounded, 3);
    assert_near(accuracy.max[METRIC_ULP].value, 5, 0);
    assert_near(accuracy.max[METRIC_ULP_NORMAL].value, 3, 0);
    assert_string_equal(value_spell(accuracy.worst[METRIC_ULP]->input[0]).text, "0x1p-20");
    assert_string_equal(value_spell(accuracy.worst[METRIC_ULP]->got).text, "0x1.00000ap-40");
    assert_int_equal(accuracy.faults.count, 1);
    assert_int_equal(accuracy.faults.at[0].kind, FAULT_SPURIOUS_NAN);
    assert_near(value_real(accuracy.faults.at[0].inputs.ranges[0].at[0].low), 300, 0);
}

static void square_bytes(const Batch *batch, void *outputs) {
    const int8_t *x = batch->raw[0];
    for (size_t i = 0; i < batch->count; i++)
        ((int32_t *)outputs)[i] = x[i] == -128 ? 0 : x[i] * x[i];
}

static void test_wider_integers(G_GNUC_UNUSED void **state) {
    g_auto(Accuracy) accuracy = judge_squares("i8", "i32", NULL, square_bytes);
    assert_int_equal(accuracy.inputs, 256);
    assert_int_equal(accuracy.misrounded, 1);
    assert_string_equal(value_spell(accuracy.worst[METRIC_ULP]->input[0]).text, "-128");
    assert_string_equal(value_spell(accuracy.worst[METRIC_ULP]->want).text, "16384");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_wider_floats),
                                       cmocka_unit_test(test_wider_integers)};
    return RUN_TESTS(tests);
}
