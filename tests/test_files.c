/* Users' files: ops files as people write them, and files that must not be lost. */
#include "tests/support/support.h"

#define ONE " --at 1 --variant precise"

static const char plain[] = "[mine]\nmath = x > 0 ? a * x + b : 0\ncuda = x > 0 ? a * x + b : 0\n"
                            "param = a=0.5, b=2\nflags = --fmad=false -DA=1\n";

static void test_ops_files_as_people_write_them(G_GNUC_UNUSED void **state) {
    static const char *const forms[] = {
        "[mine]\nMATH = x > 0 ? a * x + b : 0\nCuda = x > 0 ? a * x + b : 0\n"
        "Param = a=0.5f, b=2.F\nFLAGS = --fmad=false -DA=1\n",
        "[mine]\nmath = \"x > 0 ? a * x + b : 0\"\ncuda = 'x > 0 ? a * x + b : 0'\n"
        "param = \"a=0.5, b=2\"\nflags = \"--fmad=false -DA=1\"\n",
        "[mine]\nmath = x > 0 ? a * x \\\n+ b : 0\ncuda =\n  x > 0 // positive\n  # a comment\n\n"
        "  ? a * x + b\n  : 0\nparam =\n  a=0.5\n  b=2\nflags = --fmad=false\n\t-DA=1\n",
        "  [mine]\n  math = x > 0 ? a * x + b : 0\n    cuda = x > 0 ? a * x + b : 0\n"
        "  param = a=0.5,\n    b=2\n      flags = --fmad=false -DA=1\n"};
    write_file("ops.ini", plain);
    g_autoptr(json_t) expected = shell_json("ulpscope run --ops ops.ini --json -" ONE);
    assert_json(at(expected, "results.0.points.0.got"), "'0x1.4p+1'");
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        write_file("ops.ini", forms[i]);
        g_autoptr(json_t) document = shell_json("ulpscope run --ops ops.ini --json -" ONE);
        static const char *const keys[] = {"results.0.points", "results.0.flags", "results.0.math"};
        for (size_t j = 0; j < G_N_ELEMENTS(keys); j++)
            assert_true(json_equal(at(document, keys[j]), at(expected, keys[j])));
    }
    write_file("ops.ini", "[a]\nmath = x\ncuda = (N)x\nflags = \"-DN=unsigned int\"\n");
    expect_text(0, "run --ops ops.ini --at 2.5 --variant precise", "gave 2, want 2.5");
}

static void test_a_stanza_may_have_a_built_in_name(G_GNUC_UNUSED void **state) {
    write_file("own.ini", "[exp]\nmath = exp\ncuda = 7\n");
    g_autofree char *printed = expect(0, "run --ops own.ini" ONE);
    assert_contains(printed, "takes the place of the built-in exp");
    assert_contains(printed, "x = 1 gave 7, want 2.7182817");
    expect_text(0, "run core --ops own.ini" ONE, "x = 1 gave 7");
    expect_text(0, "run sigmoid_chain --ops own.ini --at 0 --variant precise",
                "gave 0.5, want 0.5");
    expect_text(0, "check exp --ops own.ini --baseline own.json --update" ONE, "1 passed");
    expect_text(1, "check --baseline own.json", "this is the built-in op");
    expect_text(2, "check --baseline own.json --update", "give yours with --ops");
}

static void expect_kept(const char *path, const char *arguments, const char *message) {
    g_autofree char *before = read_file(path);
    expect_text(2, arguments, message);
    g_autofree char *after = read_file(path);
    assert_string_equal(before, after);
}

static void test_no_input_or_output_is_written_over(G_GNUC_UNUSED void **state) {
    write_file("o.txt", plain);
    write_file("a.h", "#include \"b.h\"\n");
    write_file("b.h", "#include \"table.txt\"\n");
    write_file("table.txt", "// nothing\n");
    write_file("r.json.partial", "notes\n");
    g_auto(Outcome) made =
        shell("ulpscope check exp --baseline b.json --update" ONE " && ln -s b.json link "
              "&& ln b.json hard && ulpscope run exp --shard 1/1 --json 1.json" ONE);
    assert_int_equal(made.status, 0);
    static const char *const cases[][3] = {
        {"b.json", "check --baseline b.json --junit b.json", "is an input"},
        {"b.json", "check --baseline b.json --update --markdown ./b.json", "is an input"},
        {"b.json", "check --baseline b.json --junit link", "is an input"},
        {"b.json", "check --baseline b.json --junit hard", "is an input"},
        {"b.json", "check --baseline b.json --junit new --markdown ./new", "two outputs"},
        {"1.json", "check --baseline b.json --results 1.json --junit 1.json", "is an input"},
        {"1.json", "merge 1.json --json 1.json", "is an input"},
        {"o.txt", "run --ops o.txt --json o.txt", "is an input"},
        {"o.txt", "advise --ops o.txt --json o.txt", "is an input"},
        {"o.txt", "list --ops o.txt --json o.txt", "is an input"},
        {"o.txt", "run exp --include o.txt --json o.txt", "is an input"},
        {"b.h", "run exp --include a.h --json b.h", "is source code"},
        {"table.txt", "run exp --include a.h --json table.txt", "is an input"},
        {"r.json.partial", "run exp --json r.json", "is in the way"},
        {"1.json", "run --cuda 'oops(' --math x --json 1.json", "is left as it was"},
        {"1.json", "advise --cuda 'oops(' --math x --json 1.json", "is left as it was"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_kept(cases[i][0], cases[i][1], cases[i][2]);
}

static void test_updating_drops_no_rows_unasked(G_GNUC_UNUSED void **state) {
    write_file("one.ini", "[one]\nmath = x\ncuda = x\n");
    write_file("two.ini", "[two]\nmath = x\ncuda = x\n");
    expect_text(0, "check --ops one.ini --ops two.ini --baseline u.json --update" ONE, "2 passed");
    expect_kept("u.json", "check --baseline u.json --update --variant precise", "rows of one");
    expect_kept("u.json", "check --baseline u.json --update --dtype f32", "rows of one");
    expect_kept("u.json", "check --ops one.ini --baseline u.json --update", "rows of two");
    expect_kept("u.json", "check --cuda x --math x --baseline u.json --update", "rows of one");
    expect_text(0, "check one --ops one.ini --baseline u.json --update", "1 passed");
    write_file("one.ini", "[one]\nmath = x\ncuda = x\n[more]\nmath = x\ncuda = 0\n");
    write_file("two.ini", "[two]\nmath = x\ncuda = 0\nmax-ulp = 1\n");
    expect_text(0, "check --ops one.ini --baseline u.json", "the baseline does not select it");
    expect_text(1, "check --ops one.ini --ops two.ini --baseline u.json", "1 passed, 1 failed");
}

static void test_a_report_replaces_only_a_report(G_GNUC_UNUSED void **state) {
    static const char *const names[] = {"index.md", "index.html", "results.csv", "plots/plots.gp",
                                        "plots/1.svg"};
    expect_text(0, "run log --samples 1000 --no-timing --json log.json", "log");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(Outcome) made =
            shell("rm -rf docs && mkdir -p docs/plots && echo mine > docs/%s", names[i]);
        g_autofree char *path = g_build_filename("docs", names[i], NULL);
        expect_kept(path, "report log.json -o docs", "is not from a report");
        g_auto(Outcome) files = shell("find docs -type f | wc -l");
        assert_string_equal(files.out, "1\n");
    }
    g_auto(Outcome) copied = shell("cp -r '" SOURCE_ROOT "/reports/published/example' earlier");
    expect_text(0, "report log.json -o earlier", "The report is");
    expect_text(0, "report log.json -o earlier", "The report is");
}

static void test_the_compilers_environment(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"CPATH=first:$PWD/second", "gave 2"},
        {"NVCC_APPEND_FLAGS='-I first'", "gave 2"},
        {"NVCC_PREPEND_FLAGS='--options-file options'", "gave 3"},
        {"NVCC_APPEND_FLAGS=-arch=sm_80", "with --arch"}};
    g_auto(Outcome) made =
        shell("mkdir first second; echo '#define C 2' > first/c.h; echo -Isecond > "
              "options; echo '#define C 3' > second/c.h; echo '#include <c.h>' > m.h");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome =
            shell("%s ulpscope run --include m.h --cuda C --math 2" ONE " 2>&1", cases[i][0]);
        assert_contains(outcome.out, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_compilers_environment),
                                       cmocka_unit_test(test_ops_files_as_people_write_them),
                                       cmocka_unit_test(test_a_stanza_may_have_a_built_in_name),
                                       cmocka_unit_test(test_no_input_or_output_is_written_over),
                                       cmocka_unit_test(test_updating_drops_no_rows_unasked),
                                       cmocka_unit_test(test_a_report_replaces_only_a_report)};
    return RUN_TESTS(tests);
}
