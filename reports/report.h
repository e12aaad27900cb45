/* A report: a folder of pages in HTML and Markdown, their plots, and a table in CSV. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* `documents` maps names to documents. If `why_no_plots` is not null, gnuplot is not run, and the
 * index says why. */
bool report_write(json_t *documents, const char *directory, const char *why_no_plots,
                  GError **error);
