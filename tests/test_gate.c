/* `check` and `compare`. */
#include "tests/support/support.h"

#define FEW " --samples 100000 --variant precise"

static void write_op(const char *cuda) {
    g_autofree char *text = g_strdup_printf("[mine]\nmath = log(x)\ncuda = %s\n", cuda);
    write_file("my.ini", text);
}

#define WORSE_IN_A_BAND "x > 3.3f && x < 3.302f ? nextafterf(logf(x), 9) : logf(x)"

static void test_one_step_in_a_narrow_band(G_GNUC_UNUSED void **state) {
    write_op("logf(x)");
    expect_text(0, "check --ops my.ini --variant precise --baseline band.json --update",
                "1 passed, 0 failed");
    g_autofree char *first = read_file("band.json");
    expect_text(0, "check --ops my.ini --baseline band.json --update --threads 1", "1 passed");
    g_autofree char *second = read_file("band.json");
    assert_string_equal(first, second);
    assert_null(strstr(first, "logf"));

    write_op(WORSE_IN_A_BAND);
    g_autofree char *printed = expect(1, "check --ops my.ini --baseline band.json");
    assert_contains(printed, "FAIL: x in 2:3.9999998 has");
    g_auto(GStrv) parts =
        g_regex_split_simple("(x = 3.30[01].*)\n *ulpscope (run .*)", printed, 0, 0);
    assert_non_null(parts[1]);
    expect_text(0, parts[2], parts[1]);

    expect_text(0, "check --ops my.ini --baseline band.json --waive 3.3:3.302",
                "the bits have changed");
    expect_text(1, "check --ops my.ini --baseline band.json --waive 3.3:3.301", "FAIL");
    expect_text(1, "check --ops my.ini --baseline band.json --waive 3.3:3.302 --identical",
                "FAIL: the bits");
    expect_text(0, "check --ops my.ini --baseline band.json --update", "1 passed");
    write_op("logf(x)");
    expect_text(0, "check --ops my.ini --baseline band.json", "better: x in 2:3.9999998");
    expect_text(0, "check --ops my.ini --baseline band.json --waive 5:6",
                "'5:6' is no longer needed");
}

/* The errors elsewhere in the binade are larger, so only the count shows this band. */
static void test_band_below_the_largest_error(G_GNUC_UNUSED void **state) {
    write_op("x > 2 && x < 2.1f ? logf(x) * 1.0000005f : logf(x)");
    expect_text(0, "check --ops my.ini --variant precise --baseline count.json --update",
                "1 passed");
    write_op("x > 2 && x < 2.1f ? logf(x) * 1.0000005f : " WORSE_IN_A_BAND);
    expect_text(1, "check --ops my.ini --baseline count.json", "      x = 3.30");
}

static void test_faults_and_missing_rows(G_GNUC_UNUSED void **state) {
    write_op("x > 1e30f ? 0 : logf(x)");
    expect_text(0, "check --ops my.ini --baseline faults.json --update" FEW, "1 passed");
    write_op("x > 9e29f ? 0 : logf(x)");
    g_autofree char *wider = expect(1, "check --ops my.ini --baseline faults.json");
    assert_contains(wider, "spurious-zero is wider");
    assert_contains(wider, "x = 9.000001e+29 gave 0, want 68.97219");
    write_op("x > 1e30f ? INFINITY : logf(x)");
    g_autofree char *other = expect(1, "check --ops my.ini --baseline faults.json");
    assert_contains(other, "FAIL: spurious-inf is new");
    assert_contains(other, "better: spurious-zero is gone");
    expect_text(0, "check --ops my.ini --baseline faults.json --allow spurious-inf", "1 passed");
    expect_text(1, "check abs --baseline faults.json", "row of the baseline is missing");
    expect_text(2, "check --baseline faults.json --update", "would lose its rows of mine");
    expect_text(2, "check --ops my.ini --baseline faults.json --range 1:2", "other inputs");
}

/* The condition never holds, but brings in an approximate instruction. */
static void test_estimates_are_not_compared_with_measurements(G_GNUC_UNUSED void **state) {
    write_op("__expf(x) == -1 ? 0 : logf(x)");
    expect_text(0, "check --ops my.ini --baseline kind.json --update" FEW, "1 passed");
    expect_text(0, "check --ops my.ini --baseline kind.json --profile nominal",
                "are estimated and the baseline's are emulated");
    write_op("__expf(x) == -1 ? 0 : (float)log((double)x)");
    expect_text(1, "check --ops my.ini --baseline kind.json --profile nominal",
                "cannot be held to each");
}

static void test_budgets(G_GNUC_UNUSED void **state) {
    /* logf's largest error is 0.864162 ULP, at one of the stanza's hard inputs. */
    expect_text(0, "check log --max-ulp 0.8642 --range 0.5:2" FEW, "1 passed");
    expect_text(1, "check log --max-ulp 0.8641" FEW, "x = 0.6394755 gave");
    expect_text(0, "check log --tolerance opencl" FEW, "1 passed");
    expect_text(0, "check log --samples 100000", "3 passed, 0 failed, 1 held to nothing");
    expect_text(1, "check square --max-ulp 1e9 --variant fast-math --samples 100000", "gave 0");
    expect_text(
        0, "check square --max-ulp 0.5 --allow flushed-output --variant fast-math --samples 100000",
        "1 passed");
    expect_text(0, "check square --atol 1e-30 --variant fast-math --samples 100000", "1 passed");
    expect_text(1, "check --cuda 'x + 1' --math x --dtype i8 --max-ulp 0 --variant cpu", "FAIL");
    expect_text(2, "check --cuda x --math x" FEW, "nothing was tested");
    expect_text(2, "check --cuda x --math 0/0 --max-ulp 1 --at 1", "nothing was tested");
    write_file("own.ini", "[a]\nmath = x\ncuda = x > 5 ? 0 : x\nmax-ulp = 0\nwaive = spurious-zero "
                          "5:1e30; lost-inf inf\n");
    expect_text(1, "check --ops own.ini" FEW, "e+30:3.4028235e+38");
    expect_text(0, "check --ops own.ini --waive 'a precise 1e30:inf' --waive 'b 1:2'" FEW,
                "'b 1:2' fits no op");
    expect_text(2, "check --ops own.ini --waive 'a lost-inf'", "should read");
}

static void test_junit_and_markdown_keep_text_as_text(G_GNUC_UNUSED void **state) {
    g_autofree char *printed = expect(1, "check --cuda 'x + 1' --math x --name '<b>`&\"\001' "
                                         "--max-ulp 1 --at 1 --junit j.xml --markdown m.md");
    g_auto(Outcome) parsed =
        shell("/usr/bin/python3 -c \"import xml.etree.ElementTree as E; s = "
              "E.parse('j.xml').find('testsuite'); "
              "print(s.get('failures'), s[0].get('classname'), s[0][0].text)\"");
    assert_contains(parsed.out, "4 <b>`&\"");
    assert_contains(parsed.out, "x = 1 gave 2, want 1");
    g_autofree char *markdown = read_file("m.md");
    assert_contains(markdown, "### ulpscope check: 0 passed, 4 failed");
    assert_false(g_regex_match_simple("^(?!    ).*<b>", markdown, G_REGEX_MULTILINE, 0));
}

/* The stand-in's made-up times follow the count of instructions. */
static void test_slowdown_on_the_same_device(G_GNUC_UNUSED void **state) {
    g_autofree char *folder = built("tests/stand_in");
    const char *const steps[][3] = {
        {"x", "--update --timings", "1 passed"},
        {"x", "", "1 passed"},
        {"fmaxf(fminf(x, x * x), x)", "", "compute-bound time went from"}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_auto(Outcome) outcome = shell("LD_LIBRARY_PATH='%s' ulpscope check --cuda '%s' --math x "
                                        "--at 2 --variant precise --baseline time.json %s",
                                        folder, steps[i][0], steps[i][1]);
        assert_contains(outcome.out, steps[i][2]);
        assert_int_equal(outcome.status, i == 2);
    }
}

static void test_files_bring_in_no_code(G_GNUC_UNUSED void **state) {
    expect_text(0, "check square --flags --ftz=true --baseline ftz.json --update" FEW, "1 passed");
    expect_text(0, "check --baseline ftz.json --identical", "1 passed");
    expect_text(0, "check square --flags -Dabs=fabs --baseline define.json --update" FEW,
                "1 passed");
    expect_text(2, "check --baseline define.json", "must be given again");
    expect_text(0, "run --cuda x --math x --json own.json" FEW, "custom");
    expect_text(1, "check --baseline own.json", "row of the baseline is missing");
    expect_text(2, "check --cuda x --math x --baseline own.json --update", "would destroy");
}

static void test_stored_and_damaged_baselines(G_GNUC_UNUSED void **state) {
    expect_text(0, "check --baseline '" SOURCE_ROOT "/tests/data/baseline-1.json' --identical",
                "4 passed, 0 failed");
    g_auto(Outcome) made = shell(
        "f='" SOURCE_ROOT "/tests/data/baseline-1.json'; head -c 300 \"$f\" > cut.json; "
        "sed 's/\"baseline\": 1/\"baseline\": 2/' \"$f\" > new.json; sed 's/0x1p/1xp/' "
        "\"$f\" > bad.json; sed 's/\"max_ulp\": [0-9.]*/\"max_ulp\": true/' \"$f\" > word.json");
    expect_text(2, "check --baseline word.json", "is damaged");
    expect_text(2, "check --baseline cut.json", "cut short");
    expect_text(2, "check --baseline new.json", "has format 2");
    expect_text(2, "check --baseline bad.json", "is damaged");
    expect_text(2, "check --baseline none.json", "cannot read none.json");
}

/* Each edit is to the second row. */
static void test_each_member_of_a_row_is_checked(G_GNUC_UNUSED void **state) {
    static const char *const edits[] = {"s/\"flushed-output\"/\"flushed\"/",
                                        "s/\"22894 /\"-1 /",
                                        "s/ 23\\/721.663/ 23/",
                                        "s/ 23\\/721.663/ 23\\/inf/",
                                        "s/\"f8fd325b0985242f\"/null/",
                                        "s/\"misrounded\": 22894/\"timing\": {}, &/",
                                        "s/\"misrounded\": 22894/\"same_as\": \"fast-math\", &/"};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_auto(Outcome) outcome = shell("sed '%s' '" SOURCE_ROOT "/tests/data/baseline-1.json' > "
                                        "edited.json; ulpscope check --baseline edited.json",
                                        edits[i]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, "row 2 is damaged");
    }
}

/* In f64, fast math changes nothing in x * x, so the baseline has those figures only once. */
static void test_a_repeated_row_has_the_figures_of_its_original(G_GNUC_UNUSED void **state) {
#define SQUARE "check --math 'x*x' --baseline repeat.json "
    expect_text(0, SQUARE "--cuda 'x*x' --dtype f64 --at 3 --variant precise,fast-math --update",
                "2 passed");
    g_autofree char *stored = read_file("repeat.json");
    assert_contains(stored, "\"same_as\": \"precise\"");
    expect_text(0, SQUARE "--cuda 'x*x' --identical", "2 passed");
    expect_text(1, SQUARE "--cuda 'x*x+1'", "0 passed, 2 failed");
}

static void test_compare(G_GNUC_UNUSED void **state) {
    expect_text(0, "run --name old --cuda 'expf(x) - 1' --math expm1 --json old.json" FEW, "old");
    expect_text(0,
                "run --name new --cuda 'x < 50 ? expm1f(x) : 0' --math expm1 --json new.json" FEW,
                "new");
    g_autofree char *printed = expect(0, "compare old.json new.json");
    assert_contains(printed, "better: flushed-output is gone");
    assert_contains(printed, "worse: lost-inf is new");
    assert_contains(printed, "worse: x in 32:");
    assert_contains(printed, "Bit-identical: none");
    expect_text(0, "compare old.json old.json", "Bit-identical: old f32 precise");
    expect_text(0,
                "compare '" SOURCE_ROOT "/tests/data/results-1.json' '" SOURCE_ROOT
                "/tests/data/results-1.json'",
                "Of 4 rows, B is worse somewhere in 0, and better somewhere in 0.");
    expect_text(2, "compare old.json", "two results files");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_step_in_a_narrow_band),
        cmocka_unit_test(test_band_below_the_largest_error),
        cmocka_unit_test(test_faults_and_missing_rows),
        cmocka_unit_test(test_estimates_are_not_compared_with_measurements),
        cmocka_unit_test(test_budgets),
        cmocka_unit_test(test_junit_and_markdown_keep_text_as_text),
        cmocka_unit_test(test_slowdown_on_the_same_device),
        cmocka_unit_test(test_files_bring_in_no_code),
        cmocka_unit_test(test_stored_and_damaged_baselines),
        cmocka_unit_test(test_each_member_of_a_row_is_checked),
        cmocka_unit_test(test_a_repeated_row_has_the_figures_of_its_original),
        cmocka_unit_test(test_compare)};
    return RUN_TESTS(tests);
}
