/* The rows that a check must have, so that none drops out of it unnoticed. */
#pragma once

#include "model/baseline.h"

/* What the command line itself chooses, before a baseline fills in the rest. */
typedef struct {
    bool ops, dtypes, variants;
} ExplicitChoices;

/* What is asked for by name must be measured, so this makes a failure of each such row that was
 * skipped. It is for a check without a baseline: what has a row in one is missed anyway, and what
 * has none was let go. */
void require_named_rows(Results *results, const Options *options);

/* Fails if renewing the baseline from these results, which have no failures, would lose a row that
 * the command line does not leave out on purpose. `path` is the baseline's. */
bool require_baseline_rows(const Baseline *baseline, const char *path, const Results *results,
                           ExplicitChoices chosen, GError **error);
