#include "tests/support/support.h"

#include "base/process.h"
#include "harness/catalog/catalog.h"
#include "harness/worker/measure.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;

int scratch_enter(G_GNUC_UNUSED void **state) {
    scratch = g_dir_make_tmp("ulpscope-test-XXXXXX", NULL);
    return scratch && chdir(scratch) == 0 && g_setenv("XDG_CACHE_HOME", scratch, TRUE) ? 0 : -1;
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

json_t *find_stanza(const char *name_or_text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) catalog = catalog_load(NULL, NULL, &error);
    g_autoptr(json_t) stanzas =
        *name_or_text == '['
            ? stanzas_parse("test.ini", name_or_text, &error)
            : catalog_select(catalog, (char *[]){(char *)name_or_text, NULL}, NULL, &error);
    assert_no_error(error);
    return json_incref(json_array_get(stanzas, 0));
}

json_t *measure(const char *name_or_text, const char *variant, const char *selection) {
    g_autoptr(json_t) job = parse_json(
        "{'dtype': 'f32', 'variants': ['%s'], 'selection': {%s}, 'arch': 'sm_90', 'threads': 2}",
        variant, selection);
    const char *dtype = json_text(json_object_get(job, "selection"), "dtype");
    if (dtype)
        json_object_set_new(job, "dtype", json_string(dtype));
    json_object_set_new(job, "stanza", find_stanza(name_or_text));
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) part = measure_job(job, NULL, &error);
    assert_no_error(error);
    return json_incref(at(part, "results.0"));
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
