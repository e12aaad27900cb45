/* The results document, which docs/formats.md describes. Every rendering is a function of it. */
#pragma once

#include "base/error.h"
#include "base/json.h"

enum { RESULTS_FORMAT = 1 };

/* With empty "results", "skipped" and "failures". */
json_t *results_new(json_t *environment, json_t *selection);

/* Checks all that renderers rely on, so they need no checks of their own. */
json_t *results_read(const char *path, GError **error);

/* Writes any JSON document. The path "-" is standard output. */
bool results_write(const json_t *document, const char *path, GError **error);

/* An array that has, for each op and type, the array of its rows. */
json_t *results_by_op(const json_t *document);

/* A value of the type under test, which the document holds as a string. */
double results_value(const json_t *string);
