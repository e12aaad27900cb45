/* The decisions of `check`: results against their budgets, and against a baseline. */
#pragma once

#include "model/baseline.h"
#include "model/finding.h"

typedef struct {
    const Baseline *baseline; /* may be null */
    bool identical;           /* any changed bit fails */
    bool variants_named;      /* so one that is skipped is worth a word */
    char *const *waivers;     /* the values of --waive; may be null */

    /* What today's method made of the rows that were then measured by the baseline's earlier one,
     * and found unchanged. It is only noted. */
    RowOutcomes superseded;
} Gate;

static inline void gate_clear(Gate *gate) {
    outcomes_clear(&gate->superseded);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gate, gate_clear)

/* Gives an outcome for each row, measured or missing. */
RowOutcomes gate_judge(const Gate *gate, const Results *results);

/* Fails with ERROR_CHECK_FAILED if something is worse, and with a plain error if nothing was
 * tested. */
bool gate_conclude(const RowOutcomes *outcomes, GError **error);

/* Whether a row of the results is slower than the baseline's on the same device. */
bool gate_is_slower(const Gate *gate, const Results *results, const Row *row);

/* Whether the baseline is of an earlier method, and the row has the bits that it recorded. Such a
 * row passes, whatever today's method finds beyond its sample. */
bool gate_finds_unchanged(const Gate *gate, const Row *row);
