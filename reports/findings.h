/* Renders the findings of `check` and `compare`.
 *
 * `cases` is an array of {"op", "dtype", "variant", "evidence", "findings"}, with "untested" if the
 * row was held to nothing, and "error" if it could not be measured. A finding is as in
 * difference.h, and may have a "command" that shows its example. */
#pragma once

#include "reports/difference.h"

bool case_has(const json_t *entry, Level level);

/* Such as "54 passed, 2 failed". */
char *findings_summary(const json_t *cases);

/* Only the cases that have findings. `worse` is the label of that level. */
char *findings_text(const json_t *cases, const char *worse);
char *findings_junit(const json_t *cases);
char *findings_markdown(const json_t *cases, const json_t *environment);
