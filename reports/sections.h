/* The sections of a report that show what was measured. */
#pragma once

#include "reports/cells.h"
#include "reports/plots.h"

/* Every row in brief, the costs of all ops side by side, and how they were measured. */
void section_overview(Page *page, Plots *plots, const Results *results, Links links);
void section_legend(Page *page);

/* The environment and the selection, folded away. The overview ends with it. */
void section_settings(Page *page, const Results *results);

/* All about one op and type, whose variants are `rows`. */
void section_op(Page *page, Plots *plots, const Results *results, const Rows *rows, size_t number);
