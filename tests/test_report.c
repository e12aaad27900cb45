/* What a report says, in each of its forms. tests/browser checks how it looks. */
#include "tests/support/support.h"

static void run(const char *command) {
    g_auto(Outcome) outcome = shell("%s", command);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
}

static void test_the_answer(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"advise square --range 1:2", "Yes:</b> --use_fast_math is safe for 1 of 1 op."},
        {"advise square",
         "Only with care:</b> --use_fast_math is safe only on typical inputs for 1 of 1 op."},
        {"advise sin square", "No:</b> --use_fast_math is unsafe for 1 of 2 ops, and safe only on "
                              "typical inputs for 1."},
        {"run square --range 1:2", "Yes:"},
        {"run square --range 1:2 --shard 1/2", "Not known:"},
        {"run sqrt --range 1:2", "Not known:"},
        {"run log", "No:"},
        {"run tanh", "No:"},
        {"run log --variant cpu", "These results do not say"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome =
            shell("ulpscope %s --samples 2e5 --no-timing --json a.json >/dev/null && "
                  "ulpscope report a.json -o a && grep -m 1 \"class='answer'\" a/index.html",
                  cases[i][0]);
        assert_contains(outcome.out, cases[i][1]);
    }
}

static void test_every_section_is_there(G_GNUC_UNUSED void **state) {
    run("ulpscope run log div --samples 1e5 --full-timing --json a.json && ulpscope report a.json "
        "-o out/deep");
    const char *const phrases[] = {"Special values",
                                   "No GPU was timed",
                                   "Largest error by input",
                                   "Inputs by the size",
                                   "over both arguments",
                                   "Accuracy against cost",
                                   "Throughput on one CPU core",
                                   "Throughput by size",
                                   "flushed-input"};
    g_autofree char *page = read_file("out/deep/index.html");
    g_auto(Outcome) markdown = shell("cmark-gfm --unsafe -e table out/deep/index.md");
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        assert_contains(page, phrases[i]);
        assert_contains(markdown.out, phrases[i]);
    }
    assert_null(strstr(page, "GPU, streaming"));
    assert_null(strstr(markdown.out, "|---"));
    g_auto(GStrv) files = g_regex_split_simple("<img src='([^']*)'", page, 0, 0);
    assert_true(g_strv_length(files) / 2 >= 10);
    for (guint i = 1; i < g_strv_length(files); i += 2) {
        g_autofree char *path = g_build_filename("out/deep", files[i], NULL);
        g_autofree char *plot = read_file(path);
        assert_contains(plot, "</svg>");
        assert_contains(markdown.out, files[i]);
    }
    g_auto(Outcome) table =
        shell("python3 -c \"import csv, json; r = json.load(open('a.json'))['results']; "
              "print(len(r), [(float(c['max_ulp']), c['variant']) for c in "
              "csv.DictReader(open('out/deep/results.csv'))] "
              "== [(j['max_ulp'], j['variant']) for j in r])\"");
    assert_string_equal(table.out, "8 True\n");
}

static void test_commands_reproduce_the_worst(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome = shell("ulpscope run --cuda \"x == 3 ? x + 'a' : a * x\" --math 'a * "
                                    "x' --param a=2 --range 2:4 --variant precise --samples 1000 "
                                    "--json a.json >/dev/null && ulpscope report a.json -o a && "
                                    "grep '^    ulpscope run' a/index.md | sh");
    assert_contains(outcome.out, "x = 3 gave 100, want 6");
}

/* A kernel that is wrong in one quadrant, and has a fault in another. */
static void test_the_map(G_GNUC_UNUSED void **state) {
    const char command[] =
        "ulpscope run --math 'y < x ? x : y' --variant precise --samples 3e5 --cuda "
        "'x > 2 && y < -2 ? x * 0.5f : x < -2 && y < -2 ? 0 : y < x ? x : y'";
    g_autoptr(json_t) single = shell_json("%s --json -", command);
    const json_t *cells = at(single, "results.0.map.cells");
    assert_int_equal(json_array_size(cells), 32);
    assert_string_equal(json_string_value(json_array_get(cells, 28)),
                        "cccccccc000000000000000000000000");
    assert_string_equal(json_string_value(json_array_get(cells, 3)),
                        "!!!!!!!!000000000000000000000000");
    g_autoptr(json_t) merged = shell_json("for i in 1 2; do %s --shard $i/2 --json $i.json "
                                          ">/dev/null; done; ulpscope merge 1.json 2.json --json -",
                                          command);
    assert_true(json_equal(at(single, "results.0.map"), at(merged, "results.0.map")));
}

static void test_several_files_are_compared(G_GNUC_UNUSED void **state) {
    run("o='--math expm1 --variant precise --samples 1e5' && ulpscope run --cuda 'expf(x) - 1' $o "
        "--json old.json && "
        "ulpscope run --cuda 'expm1f(x)' $o --json new.json && cp old.json same.json && ulpscope "
        "report old.json new.json same.json -o c");
    g_autofree char *page = read_file("c/index.html");
    const char *second = strstr(page, "From old.json (A) to same.json (B)");
    assert_non_null(second);
    assert_contains(second, "same bits");
    assert_null(strstr(second, ">better<"));
    assert_contains(page, "<b class=good>better</b>");
}

static void test_a_large_report_has_a_page_for_each_op(G_GNUC_UNUSED void **state) {
    run("for i in $(seq 33); do printf '[op %s]\\nmath = x\\ncuda = x\\n' $i; done >many.ini && "
        "ulpscope run --ops many.ini --at 1 --variant precise --json m.json && ulpscope report "
        "m.json -o m");
    g_autofree char *index = read_file("m/index.html");
    g_autofree char *last = read_file("m/op33.html");
    assert_contains(index, "<a href='op33.html'>op 33</a>");
    assert_null(strstr(index, "Given inputs"));
    assert_contains(last, "Given inputs");
}

static void test_without_gnuplot(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome =
        shell("u=$(command -v ulpscope); $u run log --samples 1000 --no-timing --json a.json "
              ">/dev/null && "
              "PATH= $u report a.json -o bare && cat bare/index.html bare/results.csv");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "gnuplot was not found");
    assert_contains(outcome.out, "This report has no plots");
    assert_contains(outcome.out, "Special values");
    assert_null(strstr(outcome.out, "<img"));
}

/* Other programs' parsers must give the name back intact. */
static void test_names_stay_text(G_GNUC_UNUSED void **state) {
    write_file("name", "=1+1,<script>a</script> ' `touch pwned` \" %s \\| &lt; @a *b* ![c](d) "
                       "www.e.org $(touch pwned)");
    write_file(
        "read.py",
        "import csv, glob, html.parser, subprocess, xml.etree.ElementTree as xml\n"
        "name = open('name').read()\n"
        "class Reader(html.parser.HTMLParser):\n"
        "    text, tags = '', ()\n"
        "    def handle_data(self, data): self.text += data\n"
        "    def handle_starttag(self, tag, pairs): self.tags += (tag, *(value for _, value in "
        "pairs))\n"
        "markdown = lambda path: subprocess.check_output('cmark-gfm --unsafe -e table -e "
        "autolink'.split() + [path], text=True)\n"
        "for page in open('n/index.html').read(), markdown('n/index.md'), markdown('check.md'):\n"
        "    reader = Reader()\n"
        "    reader.feed(page)\n"
        "    assert name in reader.text and not {'script', 'em', 'd', 'http://www.e.org'} & "
        "set(reader.tags)\n"
        "assert {row['op'] for row in csv.DictReader(open('n/results.csv'))} == {\"'\" + "
        "name.replace('; @', \"; '@\")}\n"
        "assert xml.parse('junit.xml').find('.//testcase').get('classname') == name\n"
        "plots = [xml.parse(path).getroot() for path in glob.glob('n/plots/*.svg')]\n"
        "assert any('<script>a</script> \\u2019 `touch pwned` \" %s' in ''.join(plot.itertext()) "
        "for plot in plots)\n"
        "assert not any(node.tag.endswith('script') for plot in plots for node in plot.iter())\n");
    run("set -- --cuda 'x + 1e-3f' --math x --name \"$(cat name)\" --samples 1000; "
        "ulpscope advise \"$@\" --json n.json && ulpscope report n.json -o n && "
        "{ ulpscope check \"$@\" --max-ulp 1 --junit junit.xml --markdown check.md 2>&1; python3 "
        "read.py; } && "
        "grep '^    ulpscope run' n/index.md >again.sh && sh -e again.sh >again.txt && "
        "grep -q 'touch pwned' again.txt && test -z \"$(find . -name pwned)\"");
}

static void test_stored_results_still_open(G_GNUC_UNUSED void **state) {
    g_auto(Outcome) outcome =
        shell("ulpscope report '%s/tests/data/results-1.json' -o stored && cat stored/index.html",
              SOURCE_ROOT);
    assert_string_equal(outcome.err, "");
    assert_contains(outcome.out, "x, y = 1, 3 gave 0.33333334");
    assert_contains(outcome.out, "flushed-input");
}

/* Each setting of a stored run, and each real number in the CSV, reads as it does in the file. */
static void test_settings_and_numbers_are_as_stored(G_GNUC_UNUSED void **state) {
    write_file("read.py",
               "import csv, html, json, sys\n"
               "results = json.load(open(sys.argv[1]), parse_float=str)\n"
               "page = html.unescape(open('s/index.html').read())\n"
               "def settings(members, prefix=''):\n"
               "    for key, value in members.items():\n"
               "        name = prefix + key.replace('_', ' ') + ' '\n"
               "        if isinstance(value, dict): yield from settings(value, name)\n"
               "        elif isinstance(value, str): yield name, value\n"
               "        elif value is not None: yield name, json.dumps(value)\n"
               "pairs = [*settings(results['environment']), *settings(results['selection'])]\n"
               "assert len(pairs) >= 10\n"
               "for pair in pairs: assert '<td>%s<td class=w>%s' % pair in page, pair\n"
               "lines = list(csv.DictReader(open('s/results.csv')))\n"
               "assert len(lines) == len(results['results']) > 0\n"
               "for line, row in zip(lines, results['results']):\n"
               "    for key in 'max_ulp', 'max_ulp_normal', 'max_abs', 'mean_ulp':\n"
               "        assert line[key] == (row[key] or ''), (line[key], row[key])\n");
    run("ulpscope run --cuda 'a_b * x' --math 'a_b * x' --param a_b=3 --at 0.1 --at 1e30 "
        "--no-timing --json s.json >/dev/null && for f in s.json '" SOURCE_ROOT
        "/reports/published/h100/timing.json'; do ulpscope report \"$f\" -o s && "
        "python3 read.py \"$f\" || exit 1; done");
}

/* The model accepts a row that lacks these, so every section must do without them. */
static void test_optional_members_may_be_missing(G_GNUC_UNUSED void **state) {
    write_file("strip.py",
               "import json\n"
               "results = json.load(open('full.json'))\n"
               "rows = results['results']\n"
               "for row in rows:\n"
               "    for key in 'worst', 'flags', 'typical', 'tolerances', 'instructions', 'code':\n"
               "        del row[key]\n"
               "    for bound in row['bounds']: bound.update(holds=False, example=None)\n"
               "for row in rows[1:]: row.update(points=[], histogram=[], regions=[])\n"
               "results['advice'][0].update(cheapest=None, blame=None, speed_up=None)\n"
               "results['environment'] = {}\n"
               "json.dump(results, open('bare.json', 'w'))\n");
    run("ulpscope advise log --samples 1e4 --json full.json >/dev/null && python3 strip.py && "
        "ulpscope report bare.json -o stripped");
    g_autofree char *page = read_file("stripped/index.html");
    assert_contains(page, "nothing meets the tolerance");
    assert_contains(page, "EXCEEDED");
    assert_contains(page, "Special values");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_answer),
                                       cmocka_unit_test(test_every_section_is_there),
                                       cmocka_unit_test(test_commands_reproduce_the_worst),
                                       cmocka_unit_test(test_the_map),
                                       cmocka_unit_test(test_several_files_are_compared),
                                       cmocka_unit_test(test_a_large_report_has_a_page_for_each_op),
                                       cmocka_unit_test(test_without_gnuplot),
                                       cmocka_unit_test(test_names_stay_text),
                                       cmocka_unit_test(test_stored_results_still_open),
                                       cmocka_unit_test(test_settings_and_numbers_are_as_stored),
                                       cmocka_unit_test(test_optional_members_may_be_missing)};
    return RUN_TESTS(tests);
}
