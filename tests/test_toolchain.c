/* Compilers as other programs: what makes them run again, how long they may take, what they leave
 * behind, and which toolkits and architectures go together. */
#include "harness/compile/toolkit.h"
#include "harness/compile/tools.h"
#include "tests/support/support.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUN "ulpscope run --no-timing --at 1 --json - "
#define SCALED RUN "--math x --cuda 'FACTOR * x' "

G_GNUC_PRINTF(1, 2) static void succeed(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    g_autofree char *command = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    g_auto(Outcome) outcome = shell("%s", command);
    if (outcome.status != 0)
        fail_msg("%s\n%s%s", command, outcome.out, outcome.err);
}

/* After `change`, a run must multiply 1 by `factor`. */
static void check_factor(const char *change, const char *run, double factor) {
    g_autoptr(json_t) document = shell_json("%s %s", change, run);
    double got = g_ascii_strtod(json_string_value(at(document, "results.0.points.0.got")), NULL);
    if (got != factor)
        fail_msg("after `%s`, it multiplied by %g and not by %g", change, got, factor);
}

static void check_shadowing(const char *variant) {
    succeed("rm -rf own first second && mkdir own first second");
    write_file("own/top.h", "#if __has_include(<extra.h>)\n#define FACTOR 5\n#else\n"
                            "#include \"factor.h\"\n#endif\n");
    g_autofree char *run = g_strconcat(
        SCALED "--include own/top.h --flags '-I first -I second' --variant ", variant, NULL);
    check_factor("echo '#define FACTOR 2' >second/factor.h;", run, 2);
    check_factor("echo '#define FACTOR 3' >first/factor.h;", run, 3);
    check_factor("echo '#define FACTOR 4' >own/factor.h;", run, 4);
    check_factor("touch second/extra.h;", run, 5);
}

static void test_a_new_header_recompiles(G_GNUC_UNUSED void **state) {
    check_shadowing("precise");
    check_shadowing("cpu");
}

static void test_an_expression_that_reaches_a_file_recompiles(G_GNUC_UNUSED void **state) {
    const char *run =
        RUN "--math x --cuda 'FACTOR * x /* half */' --flags -Inear --variant precise";
    check_factor("mkdir near; echo '#define FACTOR 2' >near/cuda_fp16.h;", run, 2);
    check_factor("echo '#define FACTOR 3' >near/cuda_fp16.h;", run, 3);
}

/* A program named `name` in a new folder, which runs `script`. */
static void write_program(const char *folder, const char *name, const char *script) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = g_strconcat("#!/bin/sh\n", script, "\n", NULL);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_true(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0700, NULL));
}

/* Makes `bin/cc`, which does `first` and then runs the real one with `flags`. */
static void wrap_cc(const char *first, const char *flags) {
    g_autofree char *cc = g_find_program_in_path("cc");
    g_autofree char *script = g_strdup_printf("%s\nexec '%s' %s \"$@\"", first, cc, flags);
    write_program("bin", "cc", script);
}

static void test_the_surroundings_of_cc_recompile(G_GNUC_UNUSED void **state) {
    const char *run = SCALED "--include '<factor.h>' --variant cpu";
    succeed("mkdir two three && echo '#define FACTOR 2' >two/factor.h && "
            "echo '#define FACTOR 3' >three/factor.h");
    check_factor("C_INCLUDE_PATH=$PWD/two", run, 2);
    check_factor("C_INCLUDE_PATH=$PWD/three", run, 3);
    /* This flag leaves the preprocessed source as it is. */
    run = "PATH=$PWD/bin:$PATH " RUN "--math x --cpu '((char)-1 < 0 ? 2 : 3) * x' --variant cpu";
    wrap_cc("", "$MORE");
    check_factor("MORE=-fsigned-char", run, 2);
    check_factor("MORE=-funsigned-char", run, 3);
}

/* --ftz leaves the preprocessed source as it is, and turns the subnormal factor to 0. */
static void test_the_surroundings_of_nvcc_recompile(G_GNUC_UNUSED void **state) {
    if (!toolkit_open(NULL)->nvcc)
        skip();
    const char *run =
        RUN "--math x --cuda 'x * 0x1p-130f' --include '<stddef.h>' --variant precise";
    check_factor("", run, 0x1p-130);
    check_factor("NVCC_APPEND_FLAGS=--ftz=true", run, 0);
    check_factor("echo --ftz=true >options; NVCC_PREPEND_FLAGS=--options-file=$PWD/options", run,
                 0);
    check_factor("echo --ftz=false >options; NVCC_PREPEND_FLAGS=--options-file=$PWD/options", run,
                 0x1p-130);
}

/* An entry that is written again is a new file. */
static void test_unchanged_code_is_not_recompiled(G_GNUC_UNUSED void **state) {
    succeed("export XDG_CACHE_HOME=$PWD/warm; both() { " RUN
            "exp --dtype f16 --variant intrinsic,cpu && " RUN
            "abs --include '<stddef.h>' --variant %s; }; "
            "both && ls -i warm/ulpscope >before && test $(wc -l <before) -ge 3 && "
            "both && ls -i warm/ulpscope | cmp - before",
            toolkit_open(NULL)->nvcc ? "precise" : "cpu");
}

static void test_every_dialect_compiles(G_GNUC_UNUSED void **state) {
    const char *run =
        RUN "--math x --cuda 'std::fabs(x) * (__cplusplus / 100 % 100)' --variant precise";
    check_factor("", run, 17);
    g_autofree char *older = g_strconcat(run, " --flags '-std c++14'", NULL);
    check_factor("", older, 14);
}

/* From the CUDA C++ Programming Guide, "Feature Set Compiler Targets". */
static void test_architectures(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *text, *name;
        int runs_on, not_on;
    } cases[] = {{"sm_80", "sm_80", 86, 90},       {"8.6", "sm_86", 89, 80},
                 {"compute_90", "sm_90", 90, 100}, {"9.0a", "sm_90a", 90, 100},
                 {"sm_100a", "sm_100a", 100, 103}, {"100f", "sm_100f", 103, 120},
                 {"sm_121f", "sm_121f", 121, 120}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Arch arch = arch_parse(cases[i].text);
        assert_string_equal(arch.name, cases[i].name);
        assert_true(arch_runs_on(arch, cases[i].runs_on));
        assert_false(arch_runs_on(arch, cases[i].not_on));
    }
    assert_false(toolkit_check_arch("sm_80a", NULL) || toolkit_check_arch("sm_90f", NULL) ||
                 toolkit_check_arch("sm_90x", NULL) || toolkit_check_arch("", NULL));
    if (toolkit_open(NULL)->major < 12)
        skip();
    g_autoptr(json_t) document = shell_json(RUN "abs --variant precise --arch 9.0a");
    assert_json(at(document, "results.0.arch"), "'sm_90a'");
}

static void test_a_gpu_that_the_toolkit_cannot_serve(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"STAND_IN_ARCH=70 ulpscope run abs", "scripts/setup --download 12"},
        {"STAND_IN_ARCH=70 ulpscope run abs --arch sm_75", "scripts/setup --download 12"},
        {"STAND_IN_ARCH=37 ulpscope doctor", "scripts/setup --download 11"},
        {"STAND_IN_ARCH=200 ulpscope run abs", "a newer one"},
        {"STAND_IN_ARCH=103 ulpscope run abs --arch sm_100a", "sm_100a cannot run on"}};
    if (toolkit_open(NULL)->major != 13)
        skip();
    g_autofree char *stand_in = built("tests/stand_in");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = shell("LD_LIBRARY_PATH='%s' %s 2>&1", stand_in, cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.out, cases[i][1]);
    }
}

/* A copy of the script, with a pip that only says what it is asked for. CUDA 13's release notes
 * drop all before 7.5, and CUDA 12's all before 5.0. */
static void test_setup_chooses_by_capability(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {{"9.0 7.0", "nvrtc-cu12=="},
                                           {"6.1", "nvrtc-cu12=="},
                                           {"3.7", "nvrtc-cu11=="},
                                           {"10.0 7.5", "nvrtc==13"}};
    /* A real driver has its own say. */
    if (g_file_test("/sys/module/nvidia/version", G_FILE_TEST_EXISTS))
        skip();
    write_program("node", "nvidia-smi",
                  "case $1 in *compute_cap) printf '%s\\n' $GPUS ;; *) echo 580.65.06 ;; esac");
    write_program("node", "python3", "[ \"$3\" = --version ]");
    succeed("mkdir -p tree/scripts && cp '%s/scripts/setup' tree/scripts", SOURCE_ROOT);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome =
            shell("GPUS='%s' PATH=$PWD/node:$PATH tree/scripts/setup --download", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
    }
}

/* A GPU needs neither nvdisasm nor ptxas for source code. */
static void test_setup_goes_on_without_a_network(G_GNUC_UNUSED void **state) {
    write_program("offline", "python3", "[ \"$3\" = --version ]");
    succeed("mkdir -p alone/scripts bare/include && cp '%s/scripts/setup' alone/scripts && "
            "touch bare/include/nvrtc.h && echo '#define CUDA_VERSION 12040' >bare/include/cuda.h "
            "&& for name in awk cat cc dirname grep head rm sort tr; do "
            "ln -s \"$(command -v $name)\" offline; done",
            SOURCE_ROOT);
    g_auto(Outcome) outcome =
        shell("CUDA_HOME=$PWD/bare PATH=$PWD/offline alone/scripts/setup --built");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "/bare\n");
    assert_contains(outcome.err, "cannot download nvdisasm");
    assert_contains(outcome.err, "nvidia-cuda-nvcc-cu12==");
}

static void test_the_newest_nvdisasm_is_used(G_GNUC_UNUSED void **state) {
    write_program("old", "nvdisasm", "echo 'Cuda compilation tools, release 9.2, V9.2.88'");
    write_program("new", "nvdisasm", "echo 'Cuda compilation tools, release 99.0, V99.0.1'");
    g_auto(Outcome) older = shell("PATH=$PWD/old:$PATH ulpscope doctor");
    assert_contains(older.out, tool_nvdisasm(NULL)->path);
    g_auto(Outcome) newer = shell("PATH=$PWD/old:$PATH:$PWD/new ulpscope doctor");
    assert_contains(newer.out, "99.0.1, ");
    g_auto(Outcome) chosen = shell("ULPSCOPE_NVDISASM=old/nvdisasm " RUN "neg --variant precise");
    assert_int_equal(chosen.status, 2);
    assert_contains(chosen.err, "version 9.2.88, cannot read code for sm_90");
}

static void test_only_the_emulator_needs_nvdisasm(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) doctor = shell("ULPSCOPE_NVDISASM=absent ulpscope doctor");
    assert_contains(doctor.out, "nvdisasm    PROBLEM");
    g_auto(Outcome) run = shell("ULPSCOPE_NVDISASM=absent " RUN "neg --variant precise");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "not a working nvdisasm");
    check_factor("ULPSCOPE_NVDISASM=absent", RUN "neg --variant cpu", -1);
}

/* How often the command has nvdisasm read code, on a cache that only these calls use. */
static size_t nvdisasm_starts(const char *command) {
    g_autofree char *script =
        g_strdup_printf("[ \"$1\" != --binary ] || printf . >>\"$STARTS\"\nexec '%s' \"$@\"",
                        tool_nvdisasm(NULL)->path);
    write_program("counting", "nvdisasm", script);
    write_file("starts", "");
    succeed("STARTS=$PWD/starts ULPSCOPE_NVDISASM=counting/nvdisasm XDG_CACHE_HOME=$PWD/cold %s",
            command);
    g_autofree char *starts = read_file("starts");
    return strlen(starts);
}

static void test_kernels_share_a_start_of_nvdisasm(G_GNUC_UNUSED void **state) {
    assert_int_equal(nvdisasm_starts("ulpscope advise --cuda 'sqrtf(x) / 3' --math 'sqrt(x) / 3' "
                                     "--range 1:1.001"),
                     1);
    assert_int_equal(nvdisasm_starts(RUN "exp log sin --variant precise,fast-math"), 1);
    assert_int_equal(nvdisasm_starts(RUN "sin --variant fast-math"), 0);
    if (!toolkit_open(NULL)->nvcc)
        return;
    write_file("two.cu",
               "__global__ void up(const float *x, float *out) {\n"
               "    int i = blockIdx.x * blockDim.x + threadIdx.x; out[i] = x[i] + 1; }\n"
               "__global__ void down(const float *x, float *out) {\n"
               "    int i = blockIdx.x * blockDim.x + threadIdx.x; out[i] = x[i] - 1; }\n");
    write_file("two.ini", "[up]\nsource = two.cu\nkernel = up\nargs = x,out\nmath = x + 1\n"
                          "[down]\nsource = two.cu\nkernel = down\nargs = x,out\nmath = x - 1\n");
    assert_int_equal(nvdisasm_starts(RUN "--ops two.ini up down --variant precise"), 1);
}

static void test_an_instruction_needs_its_architecture(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome = shell(RUN "--math x --variant precise --arch sm_80 --cuda "
                                        "'[x] { short h = 1; asm volatile(\"tanh.approx.bf16 %%0, "
                                        "%%0;\" : \"+h\"(h)); return x; }()'");
    assert_contains(outcome.err, "requires .target sm_90");
}

static void test_compiling_is_not_hanging(G_GNUC_UNUSED void **state) {
    wrap_cc("case \"$*\" in *op.so*) sleep 2.5 ;; esac", "");
    succeed("PATH=$PWD/bin:$PATH " RUN "neg --variant cpu --timeout 2");
}

/* Makes a compiler that never ends. It has a child and a temporary file, ignores signals, and holds
 * the lock on `running` as long as either process lives. Its folder for that file is `temporary`.
 */
static void wrap_endless_cc(void) {
    g_autofree char *here = g_get_current_dir();
    g_autofree char *script =
        g_strdup_printf("case \"$*\" in *op.so*) trap '' HUP INT TERM; mkdir \"$TMPDIR/deep\"; "
                        "touch \"$TMPDIR/deep/file\"; "
                        "flock '%s/running' sh -c \"touch '%s/started'; sleep 100\" ;; esac",
                        here, here);
    wrap_cc(script, "");
    succeed("rm -rf started temporary && mkdir temporary");
}

#define ENDLESS "TMPDIR=$PWD/temporary PATH=$PWD/bin:$PATH "

static void assert_nothing_is_left(void) {
    succeed("test -e started && rmdir temporary && flock -w 50 running true");
}

static void test_a_compiler_has_a_limit_of_its_own(G_GNUC_UNUSED void **state) {
    wrap_endless_cc();
    g_auto(Outcome) outcome = shell(ENDLESS "ULPSCOPE_COMPILE_TIMEOUT=2 " RUN "neg --variant cpu");
    assert_contains(outcome.err, "cc was still compiling after 2 s");
    assert_nothing_is_left();
    g_auto(Outcome) refused = shell("ULPSCOPE_COMPILE_TIMEOUT=1.5 " RUN "neg --variant cpu");
    assert_int_equal(refused.status, 2);
    assert_contains(refused.err, "whole number of seconds");
}

/* As at a terminal, whatever signals the tests were started with. */
static void start_job(G_GNUC_UNUSED void *context) {
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
}

static void interrupt(int number, bool whole_group) {
    wrap_endless_cc();
    g_autofree char *program = built("ulpscope");
    g_autofree char *command =
        g_strdup_printf(ENDLESS "exec '%s' run neg --at 1 --variant cpu", program);
    GPid job = 0;
    int output = -1;
    assert_true(g_spawn_async_with_pipes(NULL, (char *[]){"/bin/sh", "-c", command, NULL}, NULL,
                                         G_SPAWN_DO_NOT_REAP_CHILD, start_job, NULL, &job, NULL,
                                         NULL, &output, NULL));
    int status = 0;
    while (!g_file_test("started", G_FILE_TEST_EXISTS)) {
        assert_int_equal(waitpid(job, &status, WNOHANG), 0);
        g_usleep(G_USEC_PER_SEC / 100);
    }
    kill(whole_group ? -job : job, number);
    waitpid(job, &status, 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == number);
    /* Nothing can wait for the cleaner then, but it has standard error open until it ends. */
    if (number == SIGKILL)
        assert_int_equal(read(output, &(char){0}, 1), 0);
    close(output);
    assert_nothing_is_left();
}

static void test_signals_leave_nothing(G_GNUC_UNUSED void **state) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGKILL};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        interrupt(numbers[i], false);
        interrupt(numbers[i], true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_new_header_recompiles),
        cmocka_unit_test(test_an_expression_that_reaches_a_file_recompiles),
        cmocka_unit_test(test_the_surroundings_of_cc_recompile),
        cmocka_unit_test(test_the_surroundings_of_nvcc_recompile),
        cmocka_unit_test(test_unchanged_code_is_not_recompiled),
        cmocka_unit_test(test_every_dialect_compiles),
        cmocka_unit_test(test_architectures),
        cmocka_unit_test(test_a_gpu_that_the_toolkit_cannot_serve),
        cmocka_unit_test(test_setup_chooses_by_capability),
        cmocka_unit_test(test_setup_goes_on_without_a_network),
        cmocka_unit_test(test_the_newest_nvdisasm_is_used),
        cmocka_unit_test(test_only_the_emulator_needs_nvdisasm),
        cmocka_unit_test(test_kernels_share_a_start_of_nvdisasm),
        cmocka_unit_test(test_an_instruction_needs_its_architecture),
        cmocka_unit_test(test_compiling_is_not_hanging),
        cmocka_unit_test(test_a_compiler_has_a_limit_of_its_own),
        cmocka_unit_test(test_signals_leave_nothing)};
    return RUN_TESTS(tests);
}
