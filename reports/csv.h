/* The rows of results as a table for a spreadsheet (RFC 4180). */
#pragma once

#include "reports/document.h"

char *csv_render(const Documents *documents);
