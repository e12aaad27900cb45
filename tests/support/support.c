#include "tests/support/support.h"

#include "base/process.h"
#include "harness/catalog/catalog.h"
#include "harness/catalog/ops_file.h"
#include "harness/run/measure.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;

/* nvdisasm is slow to start, so all tests share its listings, with sanitizers or without. A program
 * that has been copied to another machine does without. */
static bool share_listings() {
    static const char shared[] = SOURCE_ROOT "/build/listings";
    if (!g_file_test(SOURCE_ROOT "/build", G_FILE_TEST_IS_DIR) ||
        g_mkdir_with_parents(shared, 0700) != 0 || access(shared, W_OK) != 0)
        return true;
    return g_mkdir_with_parents("ulpscope", 0700) == 0 && symlink(shared, "ulpscope/listings") == 0;
}

int scratch_enter(G_GNUC_UNUSED void **state) {
    scratch = g_dir_make_tmp("ulpscope-test-XXXXXX", NULL);
    bool entered = scratch && chdir(scratch) == 0 && g_setenv("XDG_CACHE_HOME", scratch, TRUE);
    return entered && share_listings() ? 0 : -1;
}

int scratch_leave(G_GNUC_UNUSED void **state) {
    bool removed = process_run((const char *const[]){"rm", "-rf", scratch, NULL}, "/", NULL, NULL);
    g_free(scratch);
    return removed ? 0 : -1;
}

void write_file(const char *path, const char *text) {
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

char *read_file(const char *path) {
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

char *built(const char *name) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *relative = g_strconcat("../../", name, NULL);
    return g_canonicalize_filename(relative, self);
}

#define FORMAT_ARGUMENTS(text, pattern)                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, pattern);                                                                  \
    g_autofree char *(text) = g_strdup_vprintf(pattern, arguments);                                \
    va_end(arguments)

json_t *parse_json(const char *pattern, ...) {
    FORMAT_ARGUMENTS(text, pattern);
    json_t *value = json_loads(g_strdelimit(text, "'", '"'), JSON_DECODE_ANY, NULL);
    if (!value)
        fail_msg("not JSON: %s", text);
    return value;
}

Stanza *find_stanza(const char *name_or_text) {
    g_autoptr(GError) error = NULL;
    g_auto(Stanzas) stanzas = {0};
    if (*name_or_text == '[') {
        ops_file_parse(&stanzas, "test.ini", name_or_text, &error);
    } else {
        g_autoptr(Catalog) catalog = catalog_load(NULL, NULL, &error);
        assert_no_error(error);
        catalog_select(catalog, (char *[]){(char *)name_or_text, NULL}, NULL, &stanzas, &error);
    }
    assert_no_error(error);
    return stanza_copy(stanzas.at[0]);
}

Job make_job_from(const Stanza *stanza, const char *variants, const char *selection) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) members = parse_json("{%s}", selection);
    g_autofree char *line = json_dumps(members, 0);
    g_auto(Selection) inputs = {0};
    model_from_line(&selection_type, line, strlen(line), &inputs, &error);
    assert_no_error(error);
    const char *dtype = json_text(members, "dtype");
    const Format *format = format_find(dtype ? dtype : "f32", &error);
    assert_no_error(error);

    g_auto(VariantList) chosen = {0};
    g_auto(GStrv) names = g_strsplit(variants, ",", 0);
    for (char **name = names; *name; name++) {
        const Variant *variant = variant_find(*name, &error);
        assert_no_error(error);
        LIST_ADD(chosen, *variant);
    }
    Job job;
    job_init(&job, stanza, format, &chosen,
             &(JobSettings){.selection = &inputs, .method = METHOD, .threads = 2}, &error);
    assert_no_error(error);
    job.target = (Target){.arch = "sm_90", .untimed = true};
    return job;
}

Job make_job(const char *name_or_text, const char *variants, const char *selection) {
    g_autoptr(Stanza) stanza = find_stanza(name_or_text);
    Job job = make_job_from(stanza, variants, selection);
    job.stanza = NULL;
    return job;
}

json_t *measure_rows(Job *job) {
    g_autoptr(GError) error = NULL;
    g_auto(Reply) reply = {0};
    measure_job(&(Assignment){.job = job}, &reply, &error);
    assert_no_error(error);
    g_autofree char *line = model_to_line(&rows_type, &reply.rows);
    return json_loads(line, 0, NULL);
}

json_t *measure(const char *name_or_text, const char *variant, const char *selection) {
    g_auto(Job) job = make_job(name_or_text, variant, selection);
    g_autoptr(json_t) rows = measure_rows(&job);
    return json_incref(at(rows, "0"));
}

Outcome shell(const char *pattern, ...) {
    FORMAT_ARGUMENTS(command, pattern);
    g_autofree char *folder = built(".");
    g_autofree char *path = g_strconcat(folder, ":", g_getenv("PATH"), NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PATH", path, TRUE);
    environment = g_environ_setenv(environment, "CUDA_VISIBLE_DEVICES", "-1", TRUE);
    Outcome outcome = {0};
    assert_true(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", command, NULL}, environment, 0, NULL,
                             NULL, &outcome.out, &outcome.err, &outcome.status, NULL));
    outcome.status = WIFEXITED(outcome.status) ? WEXITSTATUS(outcome.status) : -1;
    return outcome;
}

void outcome_clear(Outcome *outcome) {
    g_free(outcome->out);
    g_free(outcome->err);
}

json_t *shell_json(const char *pattern, ...) {
    FORMAT_ARGUMENTS(command, pattern);
    g_auto(Outcome) outcome = shell("%s", command);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    json_t *value = json_loads(outcome.out, 0, NULL);
    assert_non_null(value);
    return value;
}

json_t *at(const json_t *value, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, ".", 0);
    for (char **step = steps; *step; step++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*step, NULL, 10))
                                     : json_object_get(value, *step);
    if (!value)
        fail_msg("nothing at %s", path);
    return (json_t *)value;
}

double json_number(const json_t *value, const char *path) {
    const json_t *member = at(value, path);
    if (!json_is_number(member))
        fail_msg("no number at %s", path);
    return json_number_value(member);
}

bool json_flag(const json_t *value, const char *path) {
    const json_t *member = at(value, path);
    if (!json_is_boolean(member))
        fail_msg("no boolean at %s", path);
    return json_is_true(member);
}

json_t *fault_of(const json_t *row, const char *kind) {
    const json_t *faults = at(row, "faults");
    for (size_t i = 0; i < json_array_size(faults); i++)
        if (g_str_equal(json_text(json_array_get(faults, i), "kind"), kind))
            return json_array_get(faults, i);
    return NULL;
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%.2000s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

void check_json(const json_t *value, const char *expected, const char *file, int line) {
    g_autoptr(json_t) wanted = parse_json("%s", expected);
    if (json_equal(value, wanted))
        return;
    g_autofree char *dump = json_dumps(value, JSON_ENCODE_ANY);
    print_error("%.2000s is not %s\n", dump ? dump : "nothing", expected);
    _fail(file, line);
}

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (value == expected || fabs(value - expected) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", value, tolerance, expected);
    _fail(file, line);
}

char *expect(int status, const char *arguments) {
    g_auto(Outcome) outcome = shell("ulpscope %s", arguments);
    if (outcome.status != status)
        fail_msg("%s exits with %d:\n%s%s", arguments, outcome.status, outcome.out, outcome.err);
    return g_strconcat(outcome.out, outcome.err, NULL);
}

void expect_text(int status, const char *arguments, const char *text) {
    g_autofree char *printed = expect(status, arguments);
    assert_contains(printed, text);
}
