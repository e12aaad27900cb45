/* Two results documents, A and B, row against row. */
#pragma once

#include "base/json.h"

/* The row of `other_rows` that stands for one of `own_rows`, or NULL. */
const json_t *comparison_partner(const json_t *row, const json_t *own_rows,
                                 const json_t *other_rows);

/* Cases as in findings.h. A row that only one has is "untested", and one with the same bits in both
 * is "identical". */
json_t *comparison_cases(json_t *a, json_t *b);

/* What got better and worse, what is identical, and the totals. NULL if no row has a partner. */
char *comparison_text(const json_t *cases);
