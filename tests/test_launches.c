/* Users' kernels whose threads work together: their blocks, shared memory and structs, their
 * mistakes, and the files of PTX and machine code that they may come in. */
#include "harness/compile/code.h"
#include "harness/compile/nvrtc.h"
#include "tests/support/device.h"
#include "tests/support/support.h"

#define DATA SOURCE_ROOT "/tests/data/"
#define QUICK " --variant precise --no-timing "
#define CUBIN "ulpscope run --source all.cubin" QUICK "--kernel "

/* Writes NAME.ptx and NAME.cubin, and puts the listings of all kernels in the cache. */
static void compile(const char *source, const char *arch, char *flag, const char *name) {
    g_autoptr(GError) error = NULL;
    toolkit_check_arch(arch, &error);
    assert_no_error(error);
    CudaRequest request = {
        .source = source, .arch = arch_parse(arch), .flags = (char *[]){flag, NULL}};
    g_auto(CudaCode) code = {.entry = nvrtc_compile(&request, &error)};
    assert_no_error(error);
    assert_true(cuda_code_read(&code, code.entry));
    g_autofree char *ptx = g_strconcat(name, ".ptx", NULL);
    g_autofree char *cubin = g_strconcat(name, ".cubin", NULL);
    write_file(ptx, cuda_code_ptx(&code));
    assert_true(g_file_set_contents(cubin, g_bytes_get_data(code.cubin, NULL),
                                    (gssize)g_bytes_get_size(code.cubin), NULL));
    device_module_free(device_load(code.cubin));
}

static int compile_kernels(void **state) {
    if (scratch_enter(state) != 0)
        return -1;
    g_autofree char *source = read_file(DATA "cooperative.cu");
    write_file("own.cu", source);
    compile(source, "sm_90", NULL, "all");
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *named = g_strdup_printf("#line 1 \"%s/own.cu\"\n%s", folder, source);
    compile(named, "sm_90", "-lineinfo", "lines");
    return 0;
}

static char *stand_in() {
    g_autofree char *folder = built("tests/stand_in");
    return g_strdup_printf("LD_LIBRARY_PATH='%s' ", folder);
}

static void expect_refusal(const char *command, const char *text) {
    g_auto(Outcome) outcome = shell("%s", command);
    assert_contains(outcome.err, text);
    assert_int_equal(outcome.status, 2);
}

/* All but two round correctly, so any misplaced or lost element shows. */
static void test_sound_kernels_are_right([[maybe_unused]] void **state) {
    g_autoptr(json_t) document = shell_json("ulpscope run --ops '" DATA "cooperative.ini'" QUICK
                                            "--range 1:1.0001 --json -");
    const json_t *rows = at(document, "results");
    assert_int_equal(json_array_size(rows), 17);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *op = json_text(row, "op");
        /* The emulator does not see that the order in this queue is of no account. */
        assert_json(at(row, "evidence"), g_str_equal(op, "queued") ? "'estimated'" : "'emulated'");
        /* The series has five rounded sums. The table's slope is off by about 0.01 beside 1. */
        if (g_str_equal(op, "warp_series"))
            assert_true(json_number(row, "max_ulp") < 3);
        else if (g_str_equal(op, "table"))
            assert_true(json_number(row, "max_abs") < 2e-6);
        else
            assert_json(at(row, "misrounded"), "0");
    }
}

static void test_the_launch_reaches_a_gpu([[maybe_unused]] void **state) {
    static const char *const launches[] = {
        "large_shared --shared 65536 --args x,out,n",
        "any_shape --block 5,7,3 --args x,out,n",
        "takes_struct --args '{i8:0, f64:3, x, out, i32:n, f16:0}'",
    };
    g_autofree char *driver = stand_in();
    for (size_t i = 0; i < G_N_ELEMENTS(launches); i++) {
        g_autoptr(json_t) document =
            shell_json("%s" CUBIN "%s --math 3*x --range 1:1.0001 --json -", driver, launches[i]);
        assert_json(at(document, "results.0.evidence"), "'gpu'");
        assert_json(at(document, "results.0.misrounded"), "0");
    }
    g_autofree char *too_much = g_strconcat(
        driver, CUBIN "mirrored --args x,out,n --math 3*x --at 1 --shared 232448", NULL);
    expect_refusal(too_much, "refuses the kernel 232448 bytes of dynamic shared memory");
}

#define DYNAMIC " --source all.cubin --kernel dynamic --args x,out,n --baseline launch.json "

static void test_the_launch_is_remembered([[maybe_unused]] void **state) {
    expect_text(0, "check" DYNAMIC QUICK "--math 3*x --at 1 --block 96 --shared 384 --update",
                "1 passed");
    expect_text(0, "check" DYNAMIC "--math 3*x", "1 passed");
    expect_text(1, "check" DYNAMIC "--math 2*x --max-ulp 1", "--block 96 --shared 384");
    expect_text(2, "check" DYNAMIC "--math 3*x --block 128", "out-of-bounds");
    g_auto(Outcome) report =
        shell(CUBIN "dynamic --args x,out,n --math 3*x --at 1 --block 96 --shared 384 --json "
                    "r.json && ulpscope report r.json -o r && cat r/index.md");
    assert_contains(report.out, "block: 96");
    assert_contains(report.out, "shared memory: 384");
}

static void test_bad_launches_are_named([[maybe_unused]] void **state) {
    static const char *const cases[][2] = {
        {"dynamic --args x,out,n", "--shared BYTES"},
        {"dynamic --args x,out,n --shared 1e9", "shared is a number of bytes"},
        {"mirrored --args x,out,n --block 32,33", "1 to 1024 threads in all"},
        {"mirrored --args x,out,n --block 1,1,1,1", "block is X, X,Y or X,Y,Z"},
        {"mirrored --args x,out,n --block 16,", "block is X, X,Y or X,Y,Z"},
        {"block_sum --args x,out --block 128", "64"},
        {"takes_struct --args x", "x must be a pointer"},
        {"takes_struct --args '{x, out, i32:n}'", "take 24 bytes, and the kernel's struct has 40"},
        {"takes_struct --args '{i8:0, 3, x, out, i32:n, f16:0}'", "write it as f32:3"},
        {"takes_struct --args '{i8:0, f64:3, x, out, n, f16:0}'", "write it as i32:n or i64:n"},
        {"takes_struct --args '{{x}}'", "one pair of braces"},
        {"mirrored --args '{x},out,n'", "takes no struct there"},
        {"plain --args x,out,n,2,0", "does not tell the type of '2'"},
        {"plain --args x,out,n,f64:2,0", "does not take f64 there"},
        {"mangled --args x,out,n,i32:2,0", "does not take i32 there"},
        {"mangled --args x,out,n,2,0.5", "fits the kernel's i32"},
        {"absent --args x", "no kernel named 'absent'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command = g_strdup_printf(CUBIN "%s --math 3*x --at 1", cases[i][0]);
        expect_refusal(command, cases[i][1]);
    }
    expect_refusal("ulpscope run --cuda x --math x --shared 4", "go with a source");
}

/* The number of the line of own.cu that has the text. */
static unsigned line_of(const char *text) {
    g_autofree char *source = read_file("own.cu");
    const char *found = strstr(source, text);
    assert_non_null(found);
    unsigned number = 1;
    for (const char *each = source; each < found; each++)
        number += *each == '\n';
    return number;
}

static void test_mistakes_have_their_lines([[maybe_unused]] void **state) {
    static const struct {
        const char *source, *kernel, *problem, *lines[2];
    } mistakes[] = {
        {"own.cu",
         "racing",
         "race",
         {"tile[threadIdx.x] = i < n ? x[i] : 0; // races",
          "out[i ^ 64] = 3 * tile[threadIdx.x ^ 64]; // is raced"}},
        {"lines.cubin",
         "reads_unwritten",
         "nobody wrote",
         {"out[i] = tile[threadIdx.x + 1] * x[i];"}},
        {"lines.cubin", "skips_barrier", "barrier", {"__syncthreads(); // is skipped"}},
        /* The load itself is in one of CUDA's headers. */
        {"lines.cubin",
         "loads_past_end",
         "out-of-bounds load",
         {"float all = __shfl_xor_sync(ALL, __ldg(x + i), 1);"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_auto(Outcome) outcome =
            shell("ulpscope run --source %s" QUICK "--kernel %s --args x,out,n --math 3*x --at 1",
                  mistakes[i].source, mistakes[i].kernel);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, mistakes[i].problem);
        for (size_t j = 0; j < 2 && mistakes[i].lines[j]; j++) {
            const char *line = mistakes[i].lines[j];
            g_autofree char *place = g_strdup_printf("at own.cu:%u: `%s`", line_of(line), line);
            assert_contains(outcome.err, place);
        }
    }
}

static void test_a_mistake_without_a_line_has_its_instruction([[maybe_unused]] void **state) {
    g_auto(Outcome) outcome = shell(CUBIN "loads_past_end --args x,out,n --math 3*x --at 1");
    assert_int_equal(outcome.status, 2);
    assert_true(g_regex_match_simple("out-of-bounds load.*, at address 0x[0-9a-f]+: `LDG\\.",
                                     outcome.err, 0, 0));
    expect_refusal("ulpscope run --source all.ptx" QUICK
                   "--kernel loads_past_end --args x,out,n --math 3*x --at 1",
                   ": `ld.global.nc.f32");
}

static void test_compiled_files_give_parameters_their_types([[maybe_unused]] void **state) {
    static const char *const cases[] = {
        "all.ptx --kernel plain --args x,out,n,2,-3",
        "all.cubin --kernel mangled --args x,out,n,2,-3",
        "all.cubin --kernel plain --args x,out,n,2.0,i32:-3",
        "all.cubin --kernel plain --args x,out,n,f32:a,b --param a=2 --param 'int b=-3'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) document =
            shell_json("ulpscope run --source %s --math 2*x-3 --at 5 --json -", cases[i]);
        assert_json(at(document, "results.0.points.0.got"), "'0x1.cp+2'");
        assert_json(at(document, "results.0.compiler"), "null");
        assert_contains(json_text(at(document, "skipped.0"), "reason"), "already compiled");
    }
}

static void test_a_cubin_s_constants_and_widening_are_seen([[maybe_unused]] void **state) {
    g_autoptr(json_t) special =
        shell_json(CUBIN "special_case --args x,out,n --math x --samples 1000 --json -");
    const json_t *fault = fault_of(at(special, "results.0"), "spurious-zero");
    assert_non_null(fault);
    assert_json(at(fault, "example.input"), "['0x1.34a44ap+10']");
    assert_json(at(special, "results.0.warnings"), "[]");
    g_autoptr(json_t) wide = shell_json(CUBIN "widens --args x,out,n --math x/10 --at 1 --json -");
    assert_contains(json_string_value(at(wide, "results.0.warnings.0")), "computes in FP64");
}

static void test_a_cubin_has_its_own_architecture([[maybe_unused]] void **state) {
    compile("__global__ void k(float *x) { x[blockIdx.x * 256 + threadIdx.x] *= 3; }", "sm_80",
            NULL, "old");
#define OLD "ulpscope run --source old.cubin --kernel k --args x --math 3*x --at 1" QUICK
    g_autoptr(json_t) document = shell_json(OLD "--arch sm_90 --json -");
    assert_json(at(document, "results.0.arch"), "'sm_80'");
    assert_json(at(document, "environment.arch"), "'sm_80'");
    assert_json(at(document, "results.0.misrounded"), "0");
    g_autofree char *driver = stand_in();
    g_autofree char *on_gpu = g_strconcat(driver, OLD, NULL);
    expect_refusal(on_gpu, "is for sm_80, which this GPU of sm_90 does not run");
}

/* `halo` has 256 threads for 252 elements. */
static void test_inspect_lists_by_line([[maybe_unused]] void **state) {
#define HALO " --kernel halo --args x,out,n --math 3*x --variant precise"
    static const char line[] = "out[i + 2] = 3 * tile[threadIdx.x + 2];";
    g_auto(Outcome) source = shell("ulpscope inspect --source lines.cubin" HALO);
    g_autofree char *heading = g_strdup_printf("\nown.cu:%u: %s\n", line_of(line), line);
    assert_contains(source.out, heading);
    assert_true(g_regex_match_simple("^ +1 +0x\\w+ +STG", strstr(source.out, heading),
                                     G_REGEX_MULTILINE, 0));
    assert_true(g_regex_match_simple("^ +1.016 +0x\\w+ +BAR", source.out, G_REGEX_MULTILINE, 0));
    g_auto(Outcome) cubin = shell("ulpscope inspect --source all.cubin" HALO);
    assert_contains(cubin.out, "compiler     none, for sm_90\n");
    assert_true(g_regex_match_simple("^ +1.016 +0x\\w+ +BAR", cubin.out, G_REGEX_MULTILINE, 0));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sound_kernels_are_right),
        cmocka_unit_test(test_the_launch_reaches_a_gpu),
        cmocka_unit_test(test_the_launch_is_remembered),
        cmocka_unit_test(test_bad_launches_are_named),
        cmocka_unit_test(test_mistakes_have_their_lines),
        cmocka_unit_test(test_a_mistake_without_a_line_has_its_instruction),
        cmocka_unit_test(test_compiled_files_give_parameters_their_types),
        cmocka_unit_test(test_a_cubin_s_constants_and_widening_are_seen),
        cmocka_unit_test(test_a_cubin_has_its_own_architecture),
        cmocka_unit_test(test_inspect_lists_by_line)};
    return cmocka_run_group_tests(tests, compile_kernels, scratch_leave);
}
