/* Floating-point instructions in machine code, against the PTX manual and against an H100.
 *
 * ULPSCOPE_TEST_INPUTS=many tries all triples of edge values, and all 16-bit values. On a GPU,
 * ULPSCOPE_TEST_RECORD=1 prints the lines of tests/data/kernel-digests/h100-floats.xz. */
#include "harness/compile/arch.h"
#include "harness/compile/toolkit.h"
#include "harness/instructions/opcodes.h"
#include "tests/float_cases.h"
#include "tests/support/digests.h"
#include "tests/support/float_oracle.h"
#include "tests/support/support.h"

#include <inttypes.h>

static const char *const archs[] = {"sm_75", "sm_80", "sm_90", "sm_100a", "sm_120a"};

enum { ARCHS = G_N_ELEMENTS(archs), H100 = 2, CASES = G_N_ELEMENTS(float_cases) };

static const DeviceBuild recorded_build = {"sm_90", "ptx"};

/* The newest PTX that the cases need and the toolkit reads. */
static const char *ptx_version(void) {
    if (toolkit_version() >= 1209)
        return "8.8";
    return toolkit_version() >= 1201 ? "8.1" : "7.8";
}

static bool has_arch(size_t arch) {
    return arch <= H100 || toolkit_version() >= 1209;
}

/* CUDA 11.8 has .satfinite only for fp8. */
static bool has_case(size_t arch, size_t index) {
    const FloatCase *entry = &float_cases[index];
    bool too_new = strstr(entry->pattern, FINITE);
    return has_arch(arch) && entry->arch <= arch_parse(archs[arch]).capability &&
           (toolkit_version() >= 1201 || !too_new);
}

static char *kernel_name(size_t index) {
    return g_strdup_printf("k%zu", index);
}

/* It has a kernel for each case, and is built once. */
static const DeviceModule *module_of(size_t arch) {
    static DeviceModule *modules[ARCHS];
    if (modules[arch])
        return modules[arch];
    g_autoptr(GString) ptx = g_string_new(NULL);
    g_string_printf(ptx, ".version %s\n.target %s\n.address_size 64\n", ptx_version(), archs[arch]);
    for (size_t index = 0; index < CASES; index++) {
        g_autofree char *name = kernel_name(index);
        g_auto(GStrv) forms = float_forms_expand(float_cases[index].pattern);
        if (has_case(arch, index))
            float_forms_add_kernel(ptx, name, forms);
    }
    return modules[arch] = device_assemble(ptx->str, archs[arch]);
}

typedef struct {
    size_t index; /* of the case */
    GStrv forms;
    uint64_t *inputs;
    size_t count; /* of inputs */
} FloatTrial;

static size_t result_count(const FloatTrial *trial) {
    return g_strv_length(trial->forms) * trial->count;
}

static uint64_t *run_case(DeviceRun *run, const FloatTrial *trial, size_t arch) {
    uint64_t *results = g_new0(uint64_t, result_count(trial));
    size_t input_count = trial->count * FLOAT_POOLS * FLOAT_OPERANDS;
    Buffer buffers[] = {
        {EMULATOR_USER_BASE, input_count * sizeof(uint64_t), trial->inputs, false},
        {2 * EMULATOR_USER_BASE, result_count(trial) * sizeof(uint64_t), results, true}};
    Launch launch = {.grid = {(uint32_t)trial->count / FASTEST_BLOCK},
                     .block = {FASTEST_BLOCK},
                     .parameters = (void *[]){&buffers[0].address, &buffers[1].address},
                     .buffers = buffers,
                     .buffer_count = G_N_ELEMENTS(buffers),
                     .race_free = true};
    g_autofree char *name = kernel_name(trial->index);
    g_autoptr(GError) error = NULL;
    run(module_of(arch), name, &launch, NULL, &error);
    assert_no_error(error);
    return results;
}

static void check_form(const FloatTrial *trial, size_t row, uint64_t *const results[ARCHS]) {
    FloatForm form = float_form_parse(trial->forms[row]);
    for (size_t i = 0; i < trial->count; i++) {
        size_t place = row * trial->count + i;
        /* The H100's digests vouch for the approximate instructions of sm_90. */
        uint64_t expected = float_oracle_knows(&form)
                                ? float_oracle_result(&form, trial->inputs, trial->count, i)
                                : results[H100][place];
        for (size_t arch = 0; arch < ARCHS; arch++)
            if (results[arch] && !float_results_agree(&form, results[arch][place], expected))
                fail_msg("%s on %s gives %#" PRIx64 " for input %zu, and not %#" PRIx64,
                         trial->forms[row], archs[arch], results[arch][place], i, expected);
    }
}

static void test_forms_give_what_the_manual_says(G_GNUC_UNUSED void **state) {
    assert_non_null(toolkit_open(NULL));
    size_t count = g_getenv("ULPSCOPE_TEST_INPUTS") ? MANY_FLOAT_INPUTS : FEW_FLOAT_INPUTS;
    g_autofree uint64_t *inputs = float_inputs_new(count);
    size_t checked = 0;
    for (size_t index = 0; index < CASES; index++) {
        if (!has_case(H100, index) && !has_case(ARCHS - 1, index))
            continue;
        g_auto(GStrv) forms = float_forms_expand(float_cases[index].pattern);
        FloatTrial trial = {index, forms, inputs, count};
        uint64_t *results[ARCHS];
        for (size_t arch = 0; arch < ARCHS; arch++)
            results[arch] = has_case(arch, index) ? run_case(device_run, &trial, arch) : NULL;
        for (size_t row = 0; forms[row]; row++, checked++)
            check_form(&trial, row, results);
        for (size_t arch = 0; arch < ARCHS; arch++)
            g_free(results[arch]);
    }
    assert_true(checked > 1000);
}

static uint32_t digest_case(DeviceRun *run, size_t index, uint64_t *inputs) {
    g_auto(GStrv) forms = float_forms_expand(float_cases[index].pattern);
    FloatTrial trial = {index, forms, inputs, FEW_FLOAT_INPUTS};
    g_autofree uint64_t *results = run_case(run, &trial, H100);
    uint64_t digest = 0;
    for (size_t i = 0, count = result_count(&trial); i < count; i++)
        digest = bits_scramble(digest + results[i] + 1);
    return (uint32_t)digest;
}

/* NaN payloads count here, and they depend on the order in which ptxas puts the sources. */
static void test_forms_give_an_h100_s_bits(G_GNUC_UNUSED void **state) {
    bool records = g_getenv("ULPSCOPE_TEST_RECORD");
    g_autoptr(StoredDigests) stored = NULL;
    if (!records &&
        g_file_test(SOURCE_ROOT "/tests/data/kernel-digests/h100-floats.xz", G_FILE_TEST_EXISTS))
        stored = digests_read("h100-floats.xz");
    if (!stored && !records)
        skip();
    g_autofree uint64_t *inputs = float_inputs_new(FEW_FLOAT_INPUTS);
    size_t compared = 0;
    for (size_t index = 0; index < CASES; index++) {
        const char *pattern = float_cases[index].pattern;
        uint32_t expected = 0;
        if (records && has_case(H100, index)) {
            digest_print(recorded_build, pattern, digest_case(device_run_on_gpu, index, inputs));
        } else if (!records && digest_find(stored, recorded_build, pattern, &expected)) {
            if (digest_case(device_run, index, inputs) != expected)
                fail_msg("%s differs from the H100", pattern);
            compared++;
        }
    }
    assert_true(records || compared == g_hash_table_size(stored));
}

/* ptxas's short sequence for a / b, with the reciprocal that is given. */
static float short_quotient(float a, float b, float reciprocal) {
    reciprocal = fmaf(reciprocal, fmaf(-b, reciprocal, 1), reciprocal);
    float quotient = fmaf(a, reciprocal, 0);
    return fmaf(reciprocal, fmaf(-b, quotient, a), quotient);
}

/* FCHK reads only the exponents, so each pair of them is tried with a wave of fractions. */
static void test_fchk_passes_only_what_divides_correctly(G_GNUC_UNUSED void **state) {
    static SfuTable tables[SFU_FUNCTIONS];
    sfu_table_fill(&tables[SFU_RCP], SFU_RCP, profile_built_in()->segments[SFU_RCP]);
    g_autofree uint64_t *inputs = float_inputs_new(FEW_FLOAT_INPUTS);
    const uint64_t *fractions = inputs + float_inputs_row(POOL_F32, 0) * FEW_FLOAT_INPUTS;
    for (uint32_t fields = 0; fields < 1 << 16; fields++) {
        float a[LANES];
        float b[LANES];
        for (size_t i = 0; i < LANES; i++) {
            size_t place = ((size_t)fields * LANES + i) % FEW_FLOAT_INPUTS;
            a[i] = bits_float((fractions[place] & 0x807fffff) | fields >> 8 << 23);
            b[i] = bits_float((fractions[place + FEW_FLOAT_INPUTS] & 0x807fffff) | (fields & 0xff)
                                                                                       << 23);
        }
        int32_t hard[LANES];
        float reciprocals[LANES];
        opcode_find("check_division_f32")->loop(hard, (const void *[]){a, b, a, a});
        opcode_find("sfu_rcp")->loop(reciprocals, (const void *[]){b, tables});
        if (abs((int)(fields >> 8) - 127) < 60 && abs((int)(fields & 0xff) - 127) < 60)
            assert_false(hard[0]);
        for (size_t i = 0; i < LANES; i++)
            if (!hard[i] &&
                float_bits(short_quotient(a[i], b[i], reciprocals[i])) != float_bits(a[i] / b[i]))
                fail_msg("FCHK lets %a / %a pass", (double)a[i], (double)b[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_forms_give_what_the_manual_says),
        cmocka_unit_test(test_forms_give_an_h100_s_bits),
        cmocka_unit_test(test_fchk_passes_only_what_divides_correctly)};
    return RUN_TESTS(tests);
}
