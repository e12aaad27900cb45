/* Seeded mutations of formulas, cubins, listings and PTX. Each must be refused with a message, or
 * else run safely. ULPSCOPE_TEST_MUTATIONS sets how many there are. */
#include "harness/compile/code.h"
#include "harness/compile/nvrtc.h"
#include "harness/ptx/module.h"
#include "reference/truth.h"
#include "tests/support/device.h"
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

/* A little of everything that the loader and the emulator know. */
static const char seed_source[] =
    "#include <cuda_fp16.h>\n"
    "__constant__ float table[4] = {1, 2, 3, 4};\n"
    "__device__ int total, *pointer = &total;\n"
    "__device__ __noinline__ float third(const float *a, int i) { return a[i % 3] / 3; }\n"
    "extern \"C\" __global__ void seed(float *m) {\n"
    "    __shared__ float s[64];\n"
    "    int i = threadIdx.x;\n"
    "    float a[3] = {m[i], table[i % 4], __low2float(h2exp(__float2half2_rn(m[i])))};\n"
    "    s[i] = third(a, i);\n"
    "    int count = __syncthreads_count(i % 3);\n"
    "    m[i] = __shfl_xor_sync(~0, s[63 - i], 1) * (double)count + __ballot_sync(~0, i % 5);\n"
    "    atomicAdd(pointer, i);\n"
    "}\n";

static bool load_and_run(const Image *image, GError **error) {
    g_autoptr(Program) program = program_new(image, (ProgramOptions){0}, NULL, error);
    if (!program)
        return false;
    float data[64];
    for (size_t i = 0; i < G_N_ELEMENTS(data); i++)
        data[i] = ldexpf(1.1f, 4 * (int)i - 128);
    /* Every parameter is the buffer's address, with room behind it for a parameter of any size. */
    g_autofree uint64_t *value = g_new0(uint64_t, 8192);
    *value = EMULATOR_USER_BASE;
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    while (parameters->len < image->parameters.count)
        g_ptr_array_add(parameters, value);
    g_autoptr(Machine) machine = machine_new(program);
    Buffer buffer = {EMULATOR_USER_BASE, sizeof data, data, true};
    Launch launch = {.grid = {1},
                     .block = {G_N_ELEMENTS(data)},
                     .parameters = parameters->pdata,
                     .buffers = &buffer,
                     .buffer_count = 1};
    return machine_launch(machine, &launch, NULL, error);
}

/* Most of a cubin's structure is small numbers, so some edits are small too. */
static GBytes *mutate_bytes(GBytes *seed, GRand *random) {
    size_t size = g_bytes_get_size(seed);
    uint8_t *bytes = g_memdup2(g_bytes_get_data(seed, NULL), size);
    for (int edits = g_rand_int_range(random, 1, 6); edits > 0; edits--) {
        uint8_t *byte = &bytes[g_rand_int_range(random, 0, (int)size)];
        *byte ^= (uint8_t)(g_rand_int(random) % (g_rand_boolean(random) ? 256 : 8));
    }
    if (g_rand_int_range(random, 0, 20) == 0)
        size = (size_t)g_rand_int_range(random, 0, (int)size);
    return g_bytes_new_take(g_realloc(bytes, size), size);
}

/* nvdisasm is too slow to start for each mutant, so they borrow the seed's listing. */
static Image *load_with_listing(GBytes *cubin, const Image *seed, GError **error) {
    Image *image = image_load(cubin, seed->name, error);
    if (!image)
        return NULL;
    size_t count = image_instruction_count(image);
    image->origin = seed->origin;
    image->listing = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        image->listing[i] = g_strdup(seed->listing[i % image_instruction_count(seed)]);
    return image;
}

static void mutate_listing(Image *image, GRand *random) {
    int count = (int)image_instruction_count(image);
    char **line = &image->listing[g_rand_int_range(random, 0, count)];
    const char *other = image->listing[g_rand_int_range(random, 0, count)];
    /* The words of the other line are there to be borrowed. */
    g_autofree char *both = g_strconcat(*line, "\n", other, NULL);
    g_autofree char *mutant =
        mutate(both, g_rand_boolean(random) ? "(\\w+|\\S)" : "(\\w+)", random);
    const char *chosen = g_rand_int_range(random, 0, 8) ? mutant : other;
    g_autofree char *old = *line;
    *line = g_strndup(chosen, strcspn(chosen, "\n"));
}

static void check_mutants(const char *arch, bool of_listing) {
    g_autoptr(DeviceModule) module = device_compile(seed_source, arch, NULL);
    const Image *seed = device_image(module, "seed");
    assert_true(load_and_run(seed, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int ran = 0;
    for (int round = 0; round < rounds(150); round++) {
        GBytes *sound = device_cubin(module);
        g_autoptr(GBytes) cubin = of_listing ? g_bytes_ref(sound) : mutate_bytes(sound, random);
        g_autoptr(GError) error = NULL;
        g_autoptr(Image) image = load_with_listing(cubin, seed, &error);
        if (of_listing)
            mutate_listing(image, random);
        if (image && load_and_run(image, &error))
            ran++;
        else
            assert_true(error && *error->message);
    }
    assert_in_range(ran, rounds(150) / 20, rounds(150) * 19 / 20);
}

static void test_cubins(G_GNUC_UNUSED void **state) {
    for (const char *const *arch = tested_archs; *arch; arch++)
        check_mutants(*arch, false);
}

static void test_listings(G_GNUC_UNUSED void **state) {
    for (const char *const *arch = tested_archs; *arch; arch++)
        check_mutants(*arch, true);
}

static void test_ptx(G_GNUC_UNUSED void **state) {
    assert_true(toolkit_check_arch("sm_90", NULL));
    CudaRequest request = {
        .source = seed_source, .arch = arch_parse("sm_90"), .flags = (char *[]){NULL}};
    g_auto(CudaCode) code = {.entry = nvrtc_compile(&request, NULL)};
    assert_true(code.entry && cuda_code_read(&code, code.entry));
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int read = 0;
    for (int round = 0; round < rounds(600); round++) {
        g_autofree char *ptx = mutate(cuda_code_ptx(&code), "([\\w%$]+|\\S)", random);
        g_autoptr(GError) error = NULL;
        g_auto(Module) module = {0};
        if (!module_read(&module, ptx, &error)) {
            assert_true(*error->message);
            continue;
        }
        g_auto(Census) census = module_census(&module, "seed");
        read += census.count > 0;
    }
    assert_true(read > rounds(600) / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_formulas),
                                       cmocka_unit_test(test_cubins),
                                       cmocka_unit_test(test_listings), cmocka_unit_test(test_ptx)};
    return RUN_TESTS(tests);
}
