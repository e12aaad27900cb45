/* A baseline: what `check` remembers of a run, small and steady enough to commit. It holds no code.
 * docs/formats.md describes it. */
#pragma once

#include "base/error.h"
#include "base/json.h"

enum { BASELINE_FORMAT = 1 };

/* `options` are those that repeat the run, as typed. Times are kept if the results have them. */
json_t *baseline_new(const json_t *results, json_t *options);

/* Gives the baseline in the shape of a results document, with its "options", as far as
 * difference.h needs. A results file is taken too, and then has no "options". */
json_t *baseline_read(const char *path, GError **error);

/* The name of the device that a row's times are from. */
const char *baseline_device(const json_t *document, const json_t *row);
