/* The results document, which docs/formats.md describes. Every rendering is a function of it. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "reference/bound.h"

enum { RESULTS_FORMAT = 1, RESULTS_MAX_MIB = 1024 };

/* The method is the rules by which rows are measured. The first rounded every parameter to the
 * type, and tried no tails and no constants. `check` still measures by it, to tell whether code is
 * unchanged since a baseline of its time. */
enum { METHOD_FIRST = 1, METHOD = 2 };

static inline int results_method(const json_t *document) {
    return json_member(document, "method") ? (int)json_number(document, "method") : METHOD_FIRST;
}

/* The ULPs that the default tolerance allows beyond precise's error. */
static inline double results_margin(const Format *format) {
    return format->size < sizeof(float) ? 1 : 4;
}

/* The variant of an entry in "skipped" that is about a whole op. */
#define ALL_VARIANTS "all"

/* With empty "results", "skipped" and "failures". */
json_t *results_new(json_t *environment, json_t *selection);

/* Checks all that renderers rely on, so they need no checks of their own. */
json_t *results_read(const char *path, GError **error);

/* Its two halves. `what` is the kind of file, for a message. */
json_t *results_load(const char *path, const char *what, GError **error);
bool results_check(json_t *document, GError **error);
bool results_check_maxima(const json_t *row, GError **error);

/* Whether some result is misrounded. A search can find one where the sample has none. */
static inline bool results_has_errors(const json_t *row) {
    return json_number(row, "misrounded") > 0 || json_number(row, "max_steps") > 0;
}

/* A new array of the row's flags that are fast math, or a part of it. */
json_t *results_fast_math_flags(const json_t *row);

/* The inputs with a fault. One that only a search found counts as 1. */
double results_count_faults(const json_t *row);

/* Whether a row of a built-in op has the name of one that was the user's own. That may be null. */
static inline bool results_displaces(const json_t *row, const json_t *before) {
    return json_flag(before, "own") && json_is_false(json_object_get(row, "own"));
}

/* Whether two rows, or things like rows, are of the same op and type. */
bool results_same_op(const json_t *a, const json_t *b);

/* The row with this variant, and the op and type of `like`; or NULL. */
json_t *results_find(const json_t *rows, const json_t *like, const char *variant);

/* The same among the rows of one op and type. */
static inline json_t *results_variant(const json_t *rows, const char *variant) {
    return json_find(rows, "variant", variant);
}

/* Writes any JSON document. The path "-" is standard output. */
bool results_write(const json_t *document, const char *path, GError **error);

/* An array that has, for each op and type, the array of its rows. */
json_t *results_by_op(const json_t *document);

/* A value of the type under test, which the document holds as a string. */
double results_value(const json_t *string);

/* Whether a row's figures are those of another among `rows`, as their code is the same. */
bool results_repeats(const json_t *rows, const json_t *row);

/* Reads a row's documented bound into one that starts out empty. */
bool results_bound(const json_t *row, Bound *bound, GError **error);

/* A row's time per element, "streaming" or "compute", or NULL. */
const json_t *results_time(const json_t *row, const char *regime);

/* A gain counts once its whole interval is above this. */
#define LEAST_GAIN 1.02

/* The ratio of two such times, with its interval, or NULL. */
json_t *results_speed_up(const json_t *precise, const json_t *fast, const char *regime);
