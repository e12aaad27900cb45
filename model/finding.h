/* What `check` and `compare` find: for each row an outcome, with the things that got worse or
 * better. harness/gate decides them, and reports/findings.h renders them. */
#pragma once

#include "model/row.h"

/* In the order in which they are shown. */
typedef enum { FINDING_WORSE, FINDING_BETTER, FINDING_NOTE, FINDING_KINDS } FindingKind;

/* Stored rows keep few cases, so some examples are only the way to one. `check` follows those up
 * with small runs. */
typedef enum {
    EXAMPLE_NONE,
    EXAMPLE_FOUND,          /* `shown` is a case of the finding */
    EXAMPLE_TO_LOOK_UP,     /* `shown` has only the input of one */
    EXAMPLE_WORST_IN_RANGE, /* `shown` is just the worst in `range`, and may have been so before */
    EXAMPLE_TO_SEEK         /* it is the `sought` case of a row that is measured on `range` */
} ExampleKind;

typedef enum { SOUGHT_WORST_ULP, SOUGHT_WORST_ABSOLUTE, SOUGHT_FAULT } SoughtCase;

typedef struct {
    ExampleKind kind;
    Case shown;
    Range range; /* of x */
    SoughtCase sought;
} Example;

/* A null case gives no example. */
Example example_of(const Case *found);

/* Whether `shown` has an input, and whether it has a result too. */
static inline bool example_has_input(const Example *example) {
    return example->kind != EXAMPLE_NONE && example->kind != EXAMPLE_TO_SEEK;
}

static inline bool example_has_result(const Example *example) {
    return example->kind == EXAMPLE_FOUND || example->kind == EXAMPLE_WORST_IN_RANGE;
}

typedef struct {
    FindingKind kind;
    char *text;
    Example example;
    char *command; /* that shows the example; may be null */
} Finding;

typedef LIST_OF(Finding) Findings;

/* Gives the new finding, which has no example yet. It may move when another is added. */
G_GNUC_PRINTF(3, 4)
Finding *findings_add(Findings *findings, FindingKind kind, const char *pattern, ...);

/* The first of that kind, or NULL. */
const Finding *findings_first(const Findings *findings, FindingKind kind);

void findings_clear(Findings *findings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

/* For one row, which was measured or should have been. */
typedef struct {
    RowKey key;
    MAYBE(Evidence) evidence; /* unknown if there are no figures */
    Findings findings;
    char *error;   /* why it could not be measured, or null */
    bool untested; /* there was nothing to check it against, or to compare it with */

    /* Only from `compare`, and only if both have the row. These point into the results. */
    const Row *before, *after;
    bool identical;
} RowOutcome;

static inline bool outcome_has(const RowOutcome *outcome, FindingKind kind) {
    return findings_first(&outcome->findings, kind) != NULL;
}

typedef enum { ROW_PASSED, ROW_FAILED, ROW_UNTESTED, ROW_UNMEASURED, ROW_STATUSES } RowStatus;

RowStatus outcome_status(const RowOutcome *outcome);

static inline bool outcome_is_failure(const RowOutcome *outcome) {
    return outcome_status(outcome) == ROW_FAILED || outcome_status(outcome) == ROW_UNMEASURED;
}

typedef LIST_OF(RowOutcome) RowOutcomes;

/* Each gives the new outcome, which may move when another is added. */
RowOutcome *outcomes_add(RowOutcomes *outcomes, const RowKey *key);
RowOutcome *outcomes_add_row(RowOutcomes *outcomes, const Row *row);

/* That for a row, or NULL. */
const RowOutcome *outcomes_find(const RowOutcomes *outcomes, const RowKey *key);

size_t outcomes_count(const RowOutcomes *outcomes, RowStatus status);

void outcomes_clear(RowOutcomes *outcomes);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowOutcomes, outcomes_clear)
