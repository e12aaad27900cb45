/* Seeded mutations of formulas and of PTX. Each must be refused with a message, or else run safely.
 * ULPSCOPE_TEST_MUTATIONS sets how many there are. */
#include "harness/compile/cuda.h"
#include "harness/emulator/emulator.h"
#include "harness/emulator/module.h"
#include "reference/truth.h"
#include "tests/support/support.h"

static int rounds(int by_default) {
    const char *text = g_getenv("ULPSCOPE_TEST_MUTATIONS");
    return text ? (int)g_ascii_strtoll(text, NULL, 10) : by_default;
}

static char *edit(const char *word, const char *other, GRand *random) {
    switch (g_rand_int_range(random, 0, 8)) {
    case 0:
        return g_strdup("");
    case 1:
        return g_strconcat(word, other, NULL);
    case 2:
        return g_strdup_printf("%c%s", g_rand_int_range(random, 1, 127), word);
    case 3:
        return g_strdup_printf("%u", g_rand_int(random) >> g_rand_int_range(random, 0, 32));
    default:
        return g_strdup(other);
    }
}

/* Drops, repeats, replaces or garbles a few words, and now and then cuts the text short. */
static char *mutate(const char *text, const char *word_pattern, GRand *random) {
    g_auto(GStrv) words = g_regex_split_simple(word_pattern, text, 0, 0);
    int count = (int)g_strv_length(words);
    for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--) {
        char **word = &words[g_rand_int_range(random, 0, count / 2) * 2 + 1];
        const char *other = words[g_rand_int_range(random, 0, count / 2) * 2 + 1];
        g_autofree char *old = *word;
        *word = edit(old, other, random);
    }
    char *mutant = g_strjoinv("", words);
    if (g_rand_int_range(random, 0, 20) == 0)
        mutant[g_rand_int_range(random, 0, (int)strlen(mutant) + 1)] = '\0';
    return mutant;
}

static void test_formulas(G_GNUC_UNUSED void **state) {
    static const char *const seeds[] = {"x > 0 ? log(1 + exp(x)) - x : -2^x / (1 - cosh(x * 0.5))",
                                        "diff(x / 2 * (1 + erf(x / sqrt(2))) + tanh(x) * pi, x)",
                                        "(sin(x) - x) / x^3 + hypot(x, 1) - atan(1e-3 * x)",
                                        "pow(abs(x), y) <= fmod(y, 3) == sign(exp2(y))"};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autofree Truth *truth = g_new(Truth, 1);
    int accepted = 0;
    for (int round = 0; round < rounds(4000); round++) {
        g_autofree char *text =
            mutate(seeds[round % 4], round % 8 < 4 ? "([\\w.]+|\\S)" : "([\\w.]+)", random);
        g_autoptr(GError) error = NULL;
        Formula *formula = formula_parse(text, NULL, 0, &error);
        if (!formula) {
            assert_contains(error->message, "column ");
            continue;
        }
        g_autoptr(TruthSource) source = truth_from_formula(formula);
        g_autoptr(Reference) reference = reference_new(source, format_find("f32", NULL));
        double x[16];
        for (size_t i = 0; i < G_N_ELEMENTS(x); i++)
            x[i] = ldexp(16 + (double)i, round % 31 - 24);
        reference_evaluate(reference, x, x, G_N_ELEMENTS(x), truth);
        accepted++;
    }
    assert_true(accepted > rounds(4000) / 20);
}

static bool load_and_run(const char *ptx, GError **error) {
    g_auto(Module) module = {0};
    if (module_read(&module, ptx, NULL)) {
        Census census = module_census(&module, "ulpscope_evaluate");
        census_clear(&census);
    }
    g_autoptr(Program) program = program_new(ptx, "ulpscope_evaluate", NULL, error);
    if (!program)
        return false;
    float data[LANES];
    for (size_t i = 0; i < LANES; i++)
        data[i] = ldexpf(1.1f, (int)i - 128);
    /* Every parameter is the buffer's address, with room behind it for a parameter of any size. */
    g_autofree uint64_t *value = g_new0(uint64_t, 4096);
    *value = EMULATOR_USER_BASE;
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    while (program_parameter_size(program, parameters->len) > 0)
        g_ptr_array_add(parameters, value);
    g_autoptr(Machine) machine = machine_new(program);
    Buffer buffer = {EMULATOR_USER_BASE, sizeof data, data, true};
    return machine_launch(machine, &(Launch){1, LANES, parameters->pdata, &buffer, 1, NULL}, error);
}

static void test_ptx(G_GNUC_UNUSED void **state) {
    g_auto(Job) job =
        make_job("[a]\nmath = x\ncuda = sinf(x) * x + __low2float(h2exp(__float2half2_rn(x))) / "
                 "pow((double)x, 1.5)",
                 "precise", "'at': ['1']");
    g_auto(CudaCode) code = {0};
    assert_true(cuda_compile(job.problem, job.candidates.at, "sm_90", CODE_PTX, &code, NULL));
    const char *seed = cuda_code_ptx(&code);
    assert_true(load_and_run(seed, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int ran = 0;
    for (int round = 0; round < rounds(600); round++) {
        g_autofree char *ptx =
            mutate(seed, round % 2 ? "([\\w%$]+|\\S)" : "(%\\w+|\\$L\\w+|\\.[bfsu]\\d+)", random);
        g_autoptr(GError) error = NULL;
        if (load_and_run(ptx, &error))
            ran++;
        else
            assert_true(error && *error->message);
    }
    assert_true(ran > rounds(600) / 20);
}

static void test_limits_of_ptx(G_GNUC_UNUSED void **state) {
    g_autofree char *braces = g_strnfill(100000, '{');
    g_autofree char *spaces = g_strnfill(PTX_MAX_BYTES, ' ');
    const char *const cases[][2] = {{braces, "nests deeper"},
                                    {spaces, "larger than 16 MiB"},
                                    {".reg .b32 %r<4000000000>; }", "too large"},
                                    {".local .b8 big[9000000]; }", "too large"},
                                    {"call ulpscope_evaluate; }", "recursive"},
                                    {"again: bra again; }", "it hung"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *ptx = g_strconcat(".entry ulpscope_evaluate() {", cases[i][0], NULL);
        g_autofree char *closed = g_strconcat(ptx, i == 0 ? "}" : "", NULL);
        g_autoptr(GError) error = NULL;
        assert_false(load_and_run(closed, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_formulas), cmocka_unit_test(test_ptx),
                                       cmocka_unit_test(test_limits_of_ptx)};
    return RUN_TESTS(tests);
}
