/* The HTML report: DIRECTORY/index.html, with its plots beside it. It loads nothing else. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* `documents` maps each results file's name to its document. */
bool html_write(json_t *documents, const char *directory, GError **error);
