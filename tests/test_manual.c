/* Runs the manual. A code block whose first line is a comment with a file's name becomes that file.
 * In a console block each command must succeed, or fail as its comment says, and print the lines
 * after it in that order. A line may be cut short, and `...` stands for any others. */
#include "tests/support/support.h"

static void run_console(const char *block) {
    g_auto(GStrv) commands = g_regex_split_simple("^\\$ ", block, G_REGEX_MULTILINE, 0);
    assert_true(g_strv_length(commands) > 1);
    for (char **command = commands + 1; *command; command++) {
        g_auto(GStrv) lines = g_strsplit(g_strchomp(*command), "\n", 0);
        g_auto(Outcome) outcome = shell("%s", lines[0]);
        if (outcome.status != g_str_has_suffix(lines[0], "# exits with 1"))
            fail_msg("%s exits with %d: %s", lines[0], outcome.status, outcome.err);
        const char *rest = outcome.out;
        for (char **line = lines + 1; *line; line++) {
            if (g_str_equal(*line, "..."))
                continue;
            assert_contains(rest, *line);
            rest = strstr(rest, *line) + strlen(*line);
        }
    }
}

/* Gives the number of console blocks. */
static int run_page(const char *name) {
    g_autofree char *path = g_build_filename(SOURCE_ROOT, name, NULL);
    g_autofree char *page = read_file(path);
    g_auto(GStrv) parts =
        g_regex_split_simple("^```(\\w+)\n(?s)(.*?)^```", page, G_REGEX_MULTILINE, 0);
    int consoles = 0;
    for (char **part = parts + 1; *part; part += 3) {
        g_auto(GStrv) heading = g_regex_split_simple("^(?://|#) ([\\w.]+)\n", part[1], 0, 0);
        if (g_str_equal(part[0], "console")) {
            run_console(part[1]);
            consoles++;
        } else if (heading[1]) {
            write_file(heading[1], part[1]);
        }
    }
    return consoles;
}

static void test_readme(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) linked = shell("ln -s \"$(dirname \"$(command -v ulpscope)\")\" build");
    assert_int_equal(linked.status, 0);
    assert_int_equal(run_page("README.md"), 1);
}

static void test_own_code(G_GNUC_UNUSED void **state) {
    assert_int_equal(run_page("docs/own-code.md"), 5);
    g_autoptr(json_t) fixed =
        shell_json("ulpscope run --source softplus.cu --kernel softplus --args x,out,n "
                   "--math softplus --variant precise --json -");
    assert_json(at(fixed, "results.0.faults"), "[]");
}

static void test_fast_math(G_GNUC_UNUSED void **state) {
    assert_int_equal(run_page("docs/fast-math.md"), 2);
}

static void test_ci(G_GNUC_UNUSED void **state) {
    assert_int_equal(run_page("docs/ci.md"), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_readme),
                                       cmocka_unit_test(test_own_code),
                                       cmocka_unit_test(test_fast_math), cmocka_unit_test(test_ci)};
    return RUN_TESTS(tests);
}
