/* Results as plain text, at most 100 columns wide. */
#pragma once

#include "model/results.h"

char *terminal_render(const Results *results);

/* A paragraph for each variant that was skipped. */
void terminal_add_skipped(GString *out, const Results *results);
