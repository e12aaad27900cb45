/* Renders the outcomes of `check` and `compare`. */
#pragma once

#include "model/environment.h"
#include "model/finding.h"

/* Such as "54 passed, 2 failed". */
char *findings_summary(const RowOutcomes *outcomes);

/* Only the rows that have findings. `worse` is the label of that kind. */
char *findings_text(const RowOutcomes *outcomes, const char *worse);

char *findings_junit(const RowOutcomes *outcomes);
char *findings_markdown(const RowOutcomes *outcomes, const Environment *environment);
