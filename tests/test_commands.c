/* The binary, as a user meets it. */
#include "tests/support/support.h"

static void test_list(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) document = shell_json("ulpscope list --json -");
    assert_json(
        at(document, "ops.0"),
        "{'name': 'leaky_relu', 'groups': ['activations'], 'dtypes': ['f32', 'f64', 'f16', 'bf16'],"
        "'aliases': [], 'math': 'x > 0 ? x : a * x', 'param': 'a=0.01'}");
    g_auto(Outcome) text = shell("ulpscope list");
    assert_contains(text.out, "also named negate");
}

static void test_a_run_s_document(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) document =
        shell_json("ulpscope run negate ln neg --at -2 --at=0x1p-1 --json -");
    assert_json(at(document, "format"), "1");
    assert_json(at(document, "environment.gpu"), "null");
    assert_int_equal(json_array_size(at(document, "results")), 8);
    assert_json(at(document, "results.0.op"), "'neg'");
    assert_json(at(document, "results.1.same_as"), "'precise'");
    assert_json(at(document, "results.2.flags"), "['--use_fast_math']");
    assert_json(at(document, "results.2.timing"), "null");
    assert_json(at(document, "results.3.evidence"), "'cpu'");
    assert_true(json_real_value(at(document, "results.7.timing.streaming.ns_per_element.median")) >
                0);
    /* The float nearest to ln 2 is above it by 1.90465e-9, which is 0.0319548 ULP. */
    assert_json(at(document, "results.7.worst.want"), "'-0x1.62e43p-1'");
    assert_near(json_real_value(at(document, "results.7.max_ulp")), 0.0319548, 1e-7);
}

static void test_the_table_fits_and_no_progress_is_piped(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome = shell("ulpscope run sin powi --samples 1e5");
    assert_string_equal(outcome.err, "");
    assert_contains(outcome.out, "sampled inputs");
    assert_contains(outcome.out, ">=");
    assert_contains(outcome.out, "instr: instructions executed");
    g_auto(GStrv) lines = g_strsplit(outcome.out, "\n", 0);
    assert_true(g_strv_length(lines) > 8);
    for (char **line = lines; *line; line++)
        assert_in_range(strlen(*line), 0, 100);
}

static void test_mistakes_give_one_line_and_status_2(G_GNUC_UNUSED void **state) {
    write_file("key.ini", "[a]\nmath = x\ncdua = x\n");
    write_file("twice.ini", "[exp]\nmath = x\ncuda = x\n[a]\naliases = exp\n");
    write_file("math.ini", "\n[a]\nmath = x +\ncuda = x\n");
    write_file("chain.ini", "[a]\nmath = x\nchain = neg(p=1), neg\n");
    write_file("bound.ini", "[a]\nmath = x\ncuda = x\nbound = two\n");
    write_file("cut.json", "{\"format\": 1, \"results\": [");
    write_file("new.json", "{\"format\": 2}");
    write_file("row.json", "{\"format\": 1, \"environment\": {}, \"selection\": {}, \"failures\": "
                           "[], \"results\": [{}]}");
    static const char *const cases[][2] = {
        {"ulpscope", "no command"},
        {"ulpscope rnu", "unknown command 'rnu'"},
        {"ulpscope run --fast", "Unknown option --fast"},
        {"ulpscope run --range", "Missing argument for --range"},
        {"ulpscope run sigmiod", "did you mean 'sigmoid'?"},
        {"ulpscope run activation", "did you mean 'activations'?"},
        {"ulpscope run --variant fast", "unknown variant 'fast'"},
        {"ulpscope run --variant ''", "unknown variant ''"},
        {"ulpscope run --dtype f8", "type 'f8' is not supported"},
        {"ulpscope run --backend tpu", "unknown backend 'tpu'"},
        {"ulpscope run --backend gpu", "no GPU was found"},
        {"ulpscope run --arch sm_9", "cannot compile for 'sm_9'"},
        {"ulpscope run --range 2:1", "the range 2:1 is empty"},
        {"ulpscope run --range 1", "write LO:HI"},
        {"ulpscope run --range nan:1", "NaN as an end"},
        {"ulpscope run --at one", "'one' is not a number"},
        {"ulpscope run --at 1 --exhaustive", "choose one of"},
        {"ulpscope run add --at 1", "an op that takes X,Y"},
        {"ulpscope run abs --dtype u8 --at 256", "'256' is not a value of u8"},
        {"ulpscope run exp --dtype i32", "none of the chosen ops has the chosen types"},
        {"ulpscope run exp --dtype f64 --exhaustive", "more than 2^40 inputs"},
        {"ulpscope run --ops chain.ini", "the step neg of a has no parameter 'p'"},
        {"ulpscope run --ops bound.ini", "'two' is not a bound"},
        {"ulpscope run --samples 0", "--samples takes a whole number"},
        {"ulpscope run --threads 1.5", "--threads takes a whole number"},
        {"ulpscope run exp --param p=1", "has a parameter 'p'"},
        {"ulpscope run powi --param n=2.5", "'2.5' is not a 32-bit integer"},
        {"ulpscope run --exhaustive --json no/such/folder.json",
         "cannot write no/such/folder.json"},
        {"ulpscope run --exhaustive --json .", "Is a directory"},
        {"ulpscope run --ops key.ini", "key.ini:3: unknown key 'cdua'"},
        {"ulpscope run --ops twice.ini", "'exp' is already used"},
        {"ulpscope run --ops math.ini", "math.ini:2: [a]: math, column 4"},
        {"ulpscope run --ops absent.ini", "cannot read absent.ini"},
        {"ulpscope run --ops /dev/zero", "not UTF-8 text"},
        {"CUDA_HOME=/nowhere ulpscope run", "CUDA_HOME is /nowhere"},
        {"XDG_CACHE_HOME=/dev/null ulpscope run", "cannot write to the cache"},
        {"u=$(command -v ulpscope); PATH= $u run", "needs a C compiler"},
        {"ulpscope list >/dev/full", "cannot write standard output"},
        {"ulpscope report cut.json", "needs results and a folder"},
        {"ulpscope report absent.json -o r", "absent.json"},
        {"ulpscope report cut.json -o r", "cut.json is not a results file"},
        {"ulpscope report new.json -o r", "format is 2, and this ulpscope reads format 1"},
        {"ulpscope report row.json -o r", "results[0].op is missing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = shell("%s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_string_equal(strchr(outcome.err, '\n'), "\n");
        assert_string_equal(outcome.out, "");
        assert_int_equal(outcome.status, 2);
    }
}

static void test_a_broken_variant_is_named_and_the_rest_kept(G_GNUC_UNUSED void **state) {
    write_file("broken.ini",
               "[crash]\nmath = x\ncuda = x\ncpu = (__builtin_trap(), x)\n"
               "[hang]\nmath = x\ncuda = x\n"
               "intrinsic = [](T v) { T s = 0; while (s < 1e30f) s += v; return s; }(x)\n"
               "[typo]\nmath = x\ncuda = x\ncpu = rsqrtf_typo(x)\n"
               "[odd]\nmath = x\ncuda = x\nintrinsic = tex1Dfetch<float>((cudaTextureObject_t)1, "
               "(int)x)\n");
    g_auto(Outcome) outcome = shell("ulpscope run --ops broken.ini --variant intrinsic,cpu --at 1 "
                                    "--no-timing --timeout 3 --json broken.json");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "crash cpu was not measured: it crashed");
    assert_contains(outcome.err, "hang intrinsic was not measured: it hung");
    assert_contains(outcome.err, "rsqrtf_typo");
    assert_contains(outcome.err, "TLD");
    g_autoptr(json_t) document = json_load_file("broken.json", 0, NULL);
    assert_int_equal(json_array_size(at(document, "results")), 4);
    assert_int_equal(json_array_size(at(document, "failures")), 4);
}

static void test_a_worker_keeps_to_itself(G_GNUC_UNUSED void **state) {
    write_file("rude.h", "#include <stdio.h>\n#include <stdlib.h>\n"
                         "static float chat(float x) { printf(\"chat\"); return x; }\n"
                         "static float ask(float x) { return getchar() == EOF ? x : 0; }\n"
                         "static float quit(float x) { if (x > 0) exit(0); return x; }\n");
    write_file("rude.ini", "[chat]\nmath = x\ncpu = chat(x)\n[ask]\nmath = x\ncpu = ask(x)\n"
                           "[quit]\nmath = x\ncpu = quit(x)\n");
    g_auto(Outcome) outcome = shell("yes | ulpscope run --ops rude.ini --include rude.h --at 1 "
                                    "--variant cpu --no-timing --json -");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "chat");
    assert_contains(outcome.err, "quit cpu was not measured: it ended the process, with status 0");
    g_autoptr(json_t) document = json_loads(outcome.out, 0, NULL);
    assert_json(at(document, "results.1.points.0.got"), "'0x1p+0'");

    g_auto(Outcome) closed =
        shell("ulpscope run exp --at 1 --no-timing --json closed.json <&- 2>&-");
    assert_int_equal(closed.status, 0);
}

static void test_a_baseline_remembers_its_options_in_order(G_GNUC_UNUSED void **state) {
    expect_text(0,
                "check powi --baseline options.json --update --flags -O2 --flags --fmad=false "
                "--compute f32 --waive 1:2 --allow subnormals --atol 1 --rtol 1 --arch sm_80 "
                "--without-fast-math --param n=2 --range 1:4 --seed 3 --samples 100 "
                "--variant precise --dtype f32 --threads 1 --backend emulator",
                "1 passed");
    g_autoptr(json_t) baseline = json_load_file("options.json", 0, NULL);
    g_autofree char *options = json_dumps(at(baseline, "options"), JSON_COMPACT);
    assert_string_equal(g_strdelimit(options, "\"", '\''),
                        "{'ops':['powi'],'dtype':'f32','variant':'precise','samples':'100',"
                        "'seed':'3','range':'1:4','param':['n=2'],'without-fast-math':true,"
                        "'arch':'sm_80','rtol':'1','atol':'1','allow':['subnormals'],"
                        "'waive':['1:2'],'compute':'f32','flags':'-O2 --fmad=false'}");
    expect_text(0, "check --baseline options.json --identical", "1 passed");
}

static void test_the_gpu_tests_do_not_pass_without_a_gpu(G_GNUC_UNUSED void **state) {
    g_autofree char *program = built("tests/gpu_test");
    g_auto(Outcome) outcome = shell("'%s' 2>&1", program);
    assert_int_equal(outcome.status, 77);
    assert_contains(outcome.out, "no GPU test ran");
    assert_null(strchr(outcome.out, '['));
}

static void test_an_ops_file_from_windows(G_GNUC_UNUSED void **state) {
    write_file("windows.ini", "\xef\xbb\xbf; note\r\n[ twice ]\r\n\tmath =\u00a0k*x # "
                              "scaled\r\ncuda=k*x\r\nparam = k = 2");
    g_autoptr(json_t) document =
        shell_json("ulpscope run --ops windows.ini --param k=3 --at 2 --variant precise --json -");
    assert_json(at(document, "results.0.op"), "'twice'");
    assert_json(at(document, "results.0.worst.got"), "'0x1.8p+2'");
}

static void test_results_replace_the_file_whole(G_GNUC_UNUSED void **state) {
    /* A hard link keeps the old contents only if the file was replaced, not rewritten. */
    g_auto(Outcome) outcome = shell(
        "echo old >real.json && chmod 600 real.json && ln real.json kept && ln -s real.json "
        "link.json &&"
        "ulpscope run abs --at 1 --no-timing --json link.json >/dev/null && test -L link.json &&"
        "cat kept && stat -c %%a real.json && head -n 2 real.json &&"
        "ulpscope run abs --at 1 --no-timing --json /dev/null >/dev/null && test -c /dev/null");
    assert_string_equal(outcome.out, "old\n600\n{\n \"format\": 1,\n");
    assert_int_equal(outcome.status, 0);
}

static void test_a_damaged_cache_is_rebuilt(G_GNUC_UNUSED void **state) {
    const char run[] = "XDG_CACHE_HOME=$PWD/own ulpscope run exp --at 1 --no-timing --json -";
    g_autoptr(json_t) before = shell_json("%s", run);
    g_auto(Outcome) cut =
        shell("find own/ulpscope -type f -size +900c -exec truncate -s 900 {} + && "
              "find own/ulpscope -type f -size 900c");
    assert_contains(cut.out, "own/ulpscope/");
    g_autoptr(json_t) after = shell_json("%s", run);
    assert_true(json_number(before, "results.0.inputs") > 0);
    assert_true(json_equal(at(before, "results"), at(after, "results")));
    g_auto(Outcome) left = shell("find own/ulpscope -type f -size 900c");
    assert_string_equal(left.out, "");
}

static void test_every_command_has_help_and_a_manual(G_GNUC_UNUSED void **state) {
    static const char *const commands[] = {"run",     "advise", "check", "compare",   "merge",
                                           "inspect", "report", "list",  "calibrate", "doctor"};
    g_auto(Outcome) manual = shell("'%s/scripts/man-page' ulpscope", SOURCE_ROOT);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(Outcome) help = shell("ulpscope %s --help | sed -n '/^Example/,$p'", commands[i]);
        g_autofree char *example = g_strconcat("  ulpscope ", commands[i], NULL);
        g_autofree char *heading = g_strconcat(".SS ulpscope ", commands[i], NULL);
        assert_contains(help.out, example);
        assert_contains(manual.out, heading);
    }
    assert_contains(manual.out, "\\fB\\-\\-baseline=FILE\\fR");
}

static void test_completion(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {{"adv", "advise\n"},
                                           {"check --base", "--baseline\n"},
                                           {"run log1", "log10 log1p\n"},
                                           {"run --exhaustive activ", "activations\n"},
                                           {"run --dtype f32,bf", "f32,bf16\n"},
                                           {"run --backend = e", "emulator\n"},
                                           {"run --json ex", "\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = shell(
            "bash -c '. \"$0\"; COMP_WORDS=(ulpscope %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
            "_ulpscope ulpscope; echo \"${COMPREPLY[*]}\"' '%s/scripts/completion.bash'",
            cases[i][0], SOURCE_ROOT);
        assert_string_equal(outcome.out, cases[i][1]);
    }
}

static void test_colour_and_progress_are_for_terminals(G_GNUC_UNUSED void **state) {
    const char run[] = "ulpscope run log --samples 1000 --variant fast-math";
    g_auto(Outcome) terminal =
        shell("TERM=xterm NO_COLOR= script -qec '%s' /dev/null </dev/null", run);
    assert_contains(terminal.out, "\033[1;31mlost-nan\033[m");
    assert_contains(terminal.out, "0%  log");
    g_auto(Outcome) plain =
        shell("TERM=xterm NO_COLOR=1 script -qec '%s' /dev/null </dev/null", run);
    assert_contains(plain.out, "  lost-nan");
    assert_null(strstr(plain.out, "\033[1;"));
    g_auto(Outcome) piped =
        shell("TERM=xterm %s --cuda x --math x --name \"$(printf 'a\\033[2J')\"", run);
    assert_contains(piped.out, "a [2J");
    assert_string_equal(piped.err, "");
    assert_null(strchr(piped.out, '\033'));
}

static void test_doctor(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) well = shell("ulpscope doctor");
    assert_int_equal(well.status, 0);
    assert_contains(well.out, "will run on the emulator");
    g_auto(Outcome) ill = shell("u=$(command -v ulpscope); PATH= $u doctor");
    assert_int_equal(ill.status, 2);
    assert_contains(ill.out, "install gnuplot-nox");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_list),
        cmocka_unit_test(test_a_run_s_document),
        cmocka_unit_test(test_the_table_fits_and_no_progress_is_piped),
        cmocka_unit_test(test_mistakes_give_one_line_and_status_2),
        cmocka_unit_test(test_a_broken_variant_is_named_and_the_rest_kept),
        cmocka_unit_test(test_a_worker_keeps_to_itself),
        cmocka_unit_test(test_a_baseline_remembers_its_options_in_order),
        cmocka_unit_test(test_the_gpu_tests_do_not_pass_without_a_gpu),
        cmocka_unit_test(test_an_ops_file_from_windows),
        cmocka_unit_test(test_results_replace_the_file_whole),
        cmocka_unit_test(test_a_damaged_cache_is_rebuilt),
        cmocka_unit_test(test_every_command_has_help_and_a_manual),
        cmocka_unit_test(test_completion),
        cmocka_unit_test(test_colour_and_progress_are_for_terminals),
        cmocka_unit_test(test_doctor)};
    return RUN_TESTS(tests);
}
