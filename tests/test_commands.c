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
    assert_contains(outcome.out, "instr: PTX instructions");
    g_auto(GStrv) lines = g_strsplit(outcome.out, "\n", 0);
    for (char **line = lines; *line; line++)
        assert_in_range(strlen(*line), 0, 100);
}

static void test_mistakes_give_one_line_and_status_2(G_GNUC_UNUSED void **state) {
    write_file("key.ini", "[a]\nmath = x\ncdua = x\n");
    write_file("twice.ini", "[exp]\nmath = x\ncuda = x\n");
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
        {"u=$(command -v ulpscope); PATH= $u report cut.json -o r", "gnuplot was not found"},
        {"ulpscope list >/dev/full", "cannot write standard output"},
        {"ulpscope report cut.json", "needs results and a folder"},
        {"ulpscope report absent.json -o r", "absent.json"},
        {"ulpscope report cut.json -o r", "cut.json is not a results file"},
        {"ulpscope report new.json -o r", "it has format 2"},
        {"ulpscope report row.json -o r", "row 1"},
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
               "intrinsic = [](T v) { for (volatile T w = v; w > 0;); return v; }(x)\n"
               "[typo]\nmath = x\ncuda = x\ncpu = rsqrtf_typo(x)\n"
               "[odd]\nmath = x\ncuda = x\nintrinsic = __shfl_sync(~0u, x, 0)\n");
    g_auto(Outcome) outcome = shell("ulpscope run --ops broken.ini --variant intrinsic,cpu --at 1 "
                                    "--no-timing --timeout 3 --json broken.json");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "crash cpu was not measured: it crashed");
    assert_contains(outcome.err, "hang intrinsic was not measured: it hung");
    assert_contains(outcome.err, "rsqrtf_typo");
    assert_contains(outcome.err, "the emulator does not know the PTX instruction 'shfl");
    g_autoptr(json_t) document = json_load_file("broken.json", 0, NULL);
    assert_int_equal(json_array_size(at(document, "results")), 4);
    assert_int_equal(json_array_size(at(document, "failures")), 4);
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
    g_autoptr(json_t) after = shell_json("truncate -s 900 own/ulpscope/* && %s", run);
    assert_true(json_equal(at(before, "results"), at(after, "results")));
}

static void test_the_report(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome =
        shell("ulpscope run log relu --samples 1e5 --json a.json >/dev/null &&"
              "ulpscope run log --at -1 --at nan --no-timing --json b.json >/dev/null &&"
              "ulpscope run exp --range 1:1.0000002 --no-timing --json c.json >/dev/null &&"
              "ulpscope report a.json b.json c.json -o out/deep");
    assert_string_equal(outcome.err, "");
    assert_string_equal(outcome.out, "The report is out/deep/index.html\n");
    g_autofree char *page = read_file("out/deep/index.html");
    assert_contains(page, "Special values");
    assert_contains(page, "-inf <span class=fault>flushed-input</span>");
    assert_contains(page, "No GPU was timed");
    assert_null(strstr(page, "GPU, streaming"));
    g_auto(GStrv) parts = g_regex_split_simple("<img src='([^']*)'", page, 0, 0);
    /* Three of cost and two for each op; one of cost; one of cost and two for the op. */
    assert_int_equal(g_strv_length(parts) / 2, 7 + 1 + 3);
    for (guint i = 1; i < g_strv_length(parts); i += 2) {
        g_autofree char *path = g_build_filename("out/deep", parts[i], NULL);
        g_autofree char *plot = read_file(path);
        assert_contains(plot, "</svg>");
    }
}

static void test_names_stay_text(G_GNUC_UNUSED void **state) {
    write_file(
        "names.ini",
        "[<script>a</script> ' `touch pwned` \" %s \\ &lt @a]\nmath = x < 1 ? x : x\ncuda = x\n");
    g_auto(Outcome) outcome =
        shell("ulpscope run --ops names.ini --at 1 --no-timing --json n.json >/dev/null &&"
              "ulpscope report n.json -o n && cat n/index.html n/plots/1.svg && ls -R");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out,
                    "&lt;script&gt;a&lt;/script&gt; &apos; `touch pwned` &quot; %s \\ &amp;lt @a");
    assert_contains(outcome.out, "`touch pwned` \" %s");
    assert_null(strstr(outcome.out, "<script"));
    assert_null(strstr(outcome.out, "\npwned"));
}

static void test_stored_results_still_open(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome =
        shell("ulpscope report '%s/tests/data/results-1.json' -o stored && cat stored/index.html",
              SOURCE_ROOT);
    assert_string_equal(outcome.err, "");
    assert_contains(outcome.out, "x, y = 1, 3 gave 0.33333334");
    assert_contains(outcome.out, "flushed-input");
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
        cmocka_unit_test(test_an_ops_file_from_windows),
        cmocka_unit_test(test_results_replace_the_file_whole),
        cmocka_unit_test(test_a_damaged_cache_is_rebuilt),
        cmocka_unit_test(test_the_report),
        cmocka_unit_test(test_names_stay_text),
        cmocka_unit_test(test_stored_results_still_open),
        cmocka_unit_test(test_doctor)};
    return RUN_TESTS(tests);
}
