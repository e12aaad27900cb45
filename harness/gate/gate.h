/* Holds results to their budgets and to a baseline. */
#pragma once

#include "base/json.h"

typedef struct {
    const json_t *baseline; /* as baseline_read gives it; may be null */
    bool identical;         /* any changed bit fails */
    bool variants_named;    /* so one that is skipped is worth a word */
    const char *waivers;    /* those of the command line, with semicolons between; may be null */
} Gate;

/* Gives the cases of reports/findings.h: one for each row, measured or missing. */
json_t *gate_judge(const Gate *gate, const json_t *document);

/* Whether the row is slower than the baseline's on the same device. */
bool gate_is_slower(const Gate *gate, const json_t *document, const json_t *row);

/* Whether the baseline is of an earlier method, and the row has the bits that it recorded. Such a
 * row passes, whatever today's method finds beyond its sample. */
bool gate_finds_unchanged(const Gate *gate, const json_t *row);
