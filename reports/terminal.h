/* A results document as plain text, at most 100 columns wide. */
#pragma once

#include "base/json.h"

char *terminal_render(const json_t *document);

/* A paragraph for each variant that was skipped. */
void terminal_add_skipped(GString *out, const json_t *document);
