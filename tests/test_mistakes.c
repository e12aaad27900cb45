/* Kinds of mistake that public GPU projects have made, each as one expression. */
#include "tests/support/support.h"

#include <math.h>

/* `want` is from mpmath at 600 bits. Without a fault, the result is only far off. */
static const struct {
    const char *cuda, *math, *options, *input, *fault, *want;
} mistakes[] = {
    {"powf(x,2.0f)", "x^2", "--variant fast-math", "-1", "spurious-nan", "0x1p+0"},
    {"__fdividef(x,1.0f+__expf(-x))", "x/(1+exp(-x))", "--variant precise", "-87.5",
     "spurious-zero", "-0x1.2938bap-120"},
    {"x*0.5f", "x/2", "--variant fast-math", "0x1p-126", "flushed-output", "0x1p-127"},
    {"sinf(x)", "sin(x)", "--variant fast-math", "131071", NULL, "-0x1.268614p-1"},
    {"0.5f*x*(1.0f+(expf(2.0f*0.7978845608f*(x+0.044715f*x*x*x))-1.0f)/"
     "(expf(2.0f*0.7978845608f*(x+0.044715f*x*x*x))+1.0f))",
     "x/2*(1+tanh(sqrt(2/pi)*(x+0.044715*x^3)))", "--variant precise", "11", "spurious-nan",
     "0x1.6p+3"},
    {"logf(1.0f+expf(x))", "log(1+exp(x))", "--variant precise", "100", "spurious-inf", "0x1.9p+6"},
    {"x>0.0f?x:expf(x)-1.0f", "x>0?x:exp(x)-1", "--variant precise", "-1e-8", "spurious-zero",
     "-0x1.5798eep-27"},
    {"fmaxf(x,0.0f)", "relu(x)", "--variant precise", "nan", "lost-nan", "nan"},
    {"x>0.0f?x:-x", "abs(x)", "--variant precise", "0", "wrong-sign", "0x0p+0"},
    {"x/fabsf(x)", "sign(x)", "--variant precise", "0", "spurious-nan", "0x0p+0"},
    {"fmodf(x,fabsf(x))", "sign(x)", "--variant precise", "3", "spurious-zero", "0x1p+0"},
    {"x==0.0f?0.0f:-copysignf(1.0f,x)", "diff(abs(x),x)", "--variant precise", "-2", "wrong-sign",
     "-0x1p+0"},
    {"expf(-x)/((1.0f+expf(-x))*(1.0f+expf(-x)))", "diff(1/(1+exp(-x)),x)", "--variant precise",
     "-90", "spurious-nan", "0x1.1d85p-130"},
    {"1.0f-tanhf(x)*tanhf(x)", "diff(tanh(x),x)", "--variant precise", "10", "spurious-zero",
     "0x1.1b4866p-27"},
    {"__half(1)-__half(1)/(__half(1)+hexp(x))", "1/(1+exp(-x))",
     "--variant precise --dtype f16 --compute native", "-8", "spurious-zero", "0x1.5fcp-12"},
};

static json_t *run(size_t i, const char *more) {
    return shell_json("ulpscope run --cuda '%s' --math '%s' %s %s --json -", mistakes[i].cuda,
                      mistakes[i].math, mistakes[i].options, more);
}

static void test_each_shows_at_its_input(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *option = g_strconcat("--at ", mistakes[i].input, NULL);
        g_autoptr(json_t) document = run(i, option);
        const json_t *point = at(document, "results.0.points.0");
        assert_string_equal(json_text(point, "want"), mistakes[i].want);
        if (mistakes[i].fault)
            assert_contains(json_text(point, "fault"), mistakes[i].fault);
        else
            assert_true(json_number(at(document, "results.0"), "max_abs") > 1e-3);
    }
}

static void test_each_is_found_unprompted(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(json_t) document = run(i, "");
        const json_t *row = at(document, "results.0");
        /* At most the two zeros and the two infinities are indeterminate. */
        assert_in_range(json_number(row, "undecided"), 0, 2);
        if (!mistakes[i].fault) {
            assert_true(json_number(row, "max_abs") > 1e-3);
            continue;
        }
        const json_t *ranges = at(fault_of(row, mistakes[i].fault), "ranges");
        double x = g_ascii_strtod(mistakes[i].input, NULL);
        bool covered = false;
        for (size_t j = 0; j < json_array_size(ranges); j++) {
            double low =
                g_ascii_strtod(json_string_value(at(json_array_get(ranges, j), "0")), NULL);
            double high =
                g_ascii_strtod(json_string_value(at(json_array_get(ranges, j), "1")), NULL);
            covered |= isnan(x) ? isnan(low) : low <= x && x <= high;
        }
        if (!covered)
            fail_msg("no range of %s has %s", mistakes[i].cuda, mistakes[i].input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_shows_at_its_input),
                                       cmocka_unit_test(test_each_is_found_unprompted)};
    return RUN_TESTS(tests);
}
