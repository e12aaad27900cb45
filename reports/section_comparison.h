/* The section of a report that shows what changed from one results file to another. */
#pragma once

#include "model/finding.h"
#include "reports/page.h"

/* `a` and `b` are the files' names. */
void section_comparison(Page *page, const char *a, const char *b, const RowOutcomes *outcomes);
