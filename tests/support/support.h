/* What all tests share: a scratch folder, and ways to measure in this process or with the binary.
 */
#pragma once

#include "base/error.h"
#include "harness/run/job.h"
#include "tests/support/json.h"

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#undef fail
#include <cmocka.h>
// clang-format on

/* Group fixtures. Tests run in an empty folder of their own, which also holds the cache. */
int scratch_enter(void **state);
int scratch_leave(void **state);

#define RUN_TESTS(tests) cmocka_run_group_tests(tests, scratch_enter, scratch_leave)

void write_file(const char *path, const char *text);
char *read_file(const char *path);

/* A path in the build folder. */
char *built(const char *name);

/* JSON written with single quotes. */
json_t *parse_json(const char *pattern, ...) G_GNUC_PRINTF(1, 2);

/* A stanza of the catalog by name, or one written out in full. */
Stanza *find_stanza(const char *name_or_text);

/* A job for the emulator or the CPU, untimed and on two threads. `variants` has commas between. The
 * selection is the members of that of a results document, and may have a 'dtype' too. */
Job make_job(const char *name_or_text, const char *variants, const char *selection);

/* The same from a stanza, which must outlive the job. */
Job make_job_from(const Stanza *stanza, const char *variants, const char *selection);

/* The rows of a job, measured in this process. A job can be measured once. */
json_t *measure_rows(Job *job);

/* The row of one variant, by make_job and measure_rows. */
json_t *measure(const char *name_or_text, const char *variant, const char *selection);

typedef struct {
    int status;
    char *out, *err;
} Outcome;

/* Runs a shell command in which `ulpscope` is the binary under test, and sees no real GPU. */
Outcome shell(const char *pattern, ...) G_GNUC_PRINTF(1, 2);
void outcome_clear(Outcome *outcome);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* Runs ulpscope, which must exit with the status. Gives the standard output and error together. */
char *expect(int status, const char *arguments);
void expect_text(int status, const char *arguments, const char *text);

/* The JSON that a successful command prints. */
json_t *shell_json(const char *pattern, ...) G_GNUC_PRINTF(1, 2);

/* The member at a path such as "results.0.worst.got", which must exist. */
json_t *at(const json_t *value, const char *path);

/* The number or the boolean at a path. Anything else there, even null, fails the test. */
double json_number(const json_t *value, const char *path);
bool json_flag(const json_t *value, const char *path);

/* The fault of this kind, or NULL. */
json_t *fault_of(const json_t *row, const char *kind);

void check_contains(const char *text, const char *part, const char *file, int line);
void check_json(const json_t *value, const char *expected, const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
#define assert_json(value, expected) check_json(value, expected, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, __FILE__, __LINE__)
#define assert_no_error(error) assert_string_equal((error) ? (error)->message : "", "")
