/* Runs that are split across machines, interrupted, or share a cache. */
#include "tests/support/support.h"

static void succeed(const char *command) {
    g_auto(Outcome) outcome = shell("%s", command);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
}

static void assert_same_rows(const char *path, const char *other_path) {
    g_autoptr(json_t) one = json_load_file(path, 0, NULL);
    g_autoptr(json_t) other = json_load_file(other_path, 0, NULL);
    assert_true(json_array_size(at(one, "results")) > 0);
    assert_true(json_equal(at(one, "results"), at(other, "results")));
}

static void test_shards_merge_into_one_run(G_GNUC_UNUSED void **state) {
    static const char *const runs[] = {
        "sin sigmoid --variant fast-math --samples 2000000",
        "exp --variant fast-math,cpu --exhaustive --range -104:-80",
        "div --variant fast-math --samples 300000",
        "exp --dtype f64 --variant cpu --samples 140000 --range 700:720",
        "relu --dtype f16,i8 --variant cpu",
        "--cuda x*y+x/9000 --math x*y --dtype i64 --variant cpu --samples 300000",
        "log --variant cpu --at 1 --at 2 --at -0"};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *command = g_strdup_printf(
            "run='ulpscope run %s --no-timing'; $run --threads 1 --json one.json && $run --threads "
            "2 --json two.json && "
            "for i in 1 2 3 4 5 6 7; do $run --shard $i/7 --json part$i.json || exit; done && "
            "ulpscope merge part[4-7].json part[1-3].json --json merged.json",
            runs[i]);
        succeed(command);
        assert_same_rows("one.json", "two.json");
        assert_same_rows("one.json", "merged.json");
    }
}

static void test_merged_run_is_held_to_a_baseline(G_GNUC_UNUSED void **state) {
    succeed("options='log --variant precise --samples 200000'; ulpscope check $options --baseline "
            "b.json --update && "
            "for i in 1 2; do ulpscope run $options --shard $i/2 --json $i.json; done && "
            "ulpscope merge 1.json 2.json --json all.json && ulpscope check --results all.json "
            "--baseline b.json --identical");
    g_autoptr(json_t) part = json_load_file("1.json", 0, NULL);
    assert_in_range(json_number(at(part, "results.0"), "inputs"), 50000, 150000);
}

static void test_wrong_parts_are_refused(G_GNUC_UNUSED void **state) {
    succeed(
        "run='ulpscope run --variant cpu --no-timing --math x --samples 1000'; $run --cuda x "
        "--shard 1/2 --json a.json && "
        "$run --cuda x --shard 2/2 --json b.json && $run --cuda -x --shard 2/2 --json code.json && "
        "$run --cuda x --seed 1 --shard 2/2 --json seed.json && $run --cuda x --shard 2/3 --json "
        "three.json && "
        "$run --cuda x --json whole.json && head -c 500 b.json > cut.json && sed "
        "'/\"tally\"/,$s/\"error_sum\"/\"sum\"/' b.json > bad.json && "
        "sed '/\"tally\"/,/error_sum/s/\"inputs\": /&1/' a.json > miscounted.json");
    static const char *const cases[][2] = {{"", "shard 2 of 2 is missing"},
                                           {"a.json b.json", "shard 1 is given twice"},
                                           {"code.json", "differ in their code"},
                                           {"seed.json", "differ in their selection"},
                                           {"three.json", "number of shards"},
                                           {"whole.json", "not from a run with --shard"},
                                           {"cut.json", "cut short"},
                                           {"bad.json", "tally.error_sum is missing"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome = shell("ulpscope merge a.json %s --json out.json", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
        assert_false(g_file_test("out.json", G_FILE_TEST_EXISTS));
    }
    expect_text(2, "merge miscounted.json b.json", "row 1: its tally is damaged");
}

#define STORED "'" SOURCE_ROOT "/tests/data/word-shards'"

static void test_stored_shards_merge(G_GNUC_UNUSED void **state) {
    succeed("cp " STORED
            "/*.json . && ulpscope merge shard-2.json shard-1.json --json again.json && "
            "sed 's/\"words\": \"/&1 /' shard-2.json > bad.json");
    assert_same_rows("merged.json", "again.json");
    expect_text(2, "merge shard-1.json bad.json", "its tally is damaged");
}

static void test_resume_after_kills(G_GNUC_UNUSED void **state) {
    const char *run = "ulpscope run core --variant precise,cpu --samples 500000 --no-timing";
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_auto(Outcome) unbroken = shell("%s --json unbroken.json", run);
    for (int i = 0; i < 5; i++) {
        g_auto(Outcome) killed = shell("timeout -s KILL %.3f %s --json broken.json --resume",
                                       g_rand_double_range(random, 0.02, 0.4), run);
    }
    /* Wherever those kills came, this one comes once a job is in the journal. */
    g_auto(Outcome) stopped = shell(
        "rm -f broken.json; %s --json broken.json --resume >/dev/null & "
        "until grep -qs results broken.json.partial || [ -e broken.json ]; do sleep 0.01; done; "
        "kill -9 $!; wait; grep -q results broken.json.partial",
        run);
    assert_int_equal(stopped.status, 0);
    g_auto(Outcome) finished = shell(
        "printf '{\"job\": \"cut sho' >> broken.json.partial; %s --json broken.json --resume", run);
    assert_int_equal(finished.status, 0);
    assert_same_rows("unbroken.json", "broken.json");
    assert_false(g_file_test("broken.json.partial", G_FILE_TEST_EXISTS));
}

/* The first op counts its calls in a file, and the second kills the run while `stop` exists. */
static void test_resume_keeps_only_what_still_holds(G_GNUC_UNUSED void **state) {
    const char *run =
        "rm -f called; ulpscope run --ops two.ini --variant cpu --at 1 --no-timing --json r.json";
    write_file("two.ini", "[a]\nmath = x\ncpu = (creat(\"called\", 0600), FACTOR * x)\ninclude = "
                          "factor.h, <fcntl.h>\n"
                          "[b]\nmath = x\ncpu = access(\"stop\", F_OK) ? x : kill(getppid(), "
                          "9)\ninclude = <unistd.h>, <signal.h>\n");
    for (int edited = 0; edited < 2; edited++) {
        write_file("factor.h", "#define FACTOR 1\n");
        g_auto(Outcome) killed = shell("touch stop; %s", run);
        g_auto(Outcome) other = shell("ulpscope run exp --json r.json --resume");
        assert_contains(other.err, "with other ops, options or tools");
        if (edited)
            write_file("factor.h", "#define FACTOR 2\n");
        g_auto(Outcome) resumed = shell("rm stop; %s --resume", run);
        assert_int_equal(resumed.status, 0);
        assert_int_equal(g_file_test("called", G_FILE_TEST_EXISTS), edited);
        g_autoptr(json_t) document = json_load_file("r.json", 0, NULL);
        assert_json(at(document, "results.0.points.0.got"), edited ? "'0x1p+1'" : "'0x1p+0'");
    }
}

static void test_runs_share_a_cache_and_mend_it(G_GNUC_UNUSED void **state) {
    succeed(
        "export XDG_CACHE_HOME=$PWD/shared; run='ulpscope run exp log --samples 1000 --no-timing'; "
        "$run --json 1.json & $run --json 2.json && wait $! && "
        "for f in $(find shared -type f); do test -s $f && truncate -s -9 $f || exit; done && $run "
        "--json 3.json");
    assert_same_rows("1.json", "2.json");
    assert_same_rows("1.json", "3.json");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_shards_merge_into_one_run),
                                       cmocka_unit_test(test_merged_run_is_held_to_a_baseline),
                                       cmocka_unit_test(test_wrong_parts_are_refused),
                                       cmocka_unit_test(test_stored_shards_merge),
                                       cmocka_unit_test(test_resume_after_kills),
                                       cmocka_unit_test(test_resume_keeps_only_what_still_holds),
                                       cmocka_unit_test(test_runs_share_a_cache_and_mend_it)};
    return RUN_TESTS(tests);
}
