/* A baseline: what `check` remembers of a run, small and steady enough to commit. It holds no code.
 * docs/formats.md describes the file.
 *
 * Its rows are Rows of which most members are empty. They have their key, `same_as`, `evidence` and
 * `own`; their counts, digests and two maxima in ULP; the envelope and the tail; each fault's count
 * and ranges of x; the regions with something misrounded; and perhaps the times per element. They
 * have no formula and no parameters, and every Case in them is empty. */
#pragma once

#include "model/options.h"

enum { BASELINE_FORMAT = 1 };

typedef struct {
    int method;
    Options options; /* that repeat the run, as they were typed */
    Environment environment;
    Rows rows;
    bool from_results; /* a results file stands in, so the rows are complete */
} Baseline;

/* Checks every member on the way in. A results file is taken too, with the options that it shows.
 * After a failure, `baseline` must still be cleared. */
bool baseline_read(const char *path, Baseline *baseline, GError **error);

void baseline_clear(Baseline *baseline);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Baseline, baseline_clear)

/* A run as a baseline. It points into both arguments, and is not cleared. */
Baseline baseline_view(const Results *results, const Options *options);

/* Times are kept if the rows have them. */
bool baseline_write(const Baseline *baseline, const char *path, GError **error);

bool baseline_has_timings(const Baseline *baseline);
