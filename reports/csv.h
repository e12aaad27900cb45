/* The rows of results as a table for a spreadsheet (RFC 4180). */
#pragma once

#include "base/json.h"

/* `documents` maps names to documents. */
char *csv_render(json_t *documents);
