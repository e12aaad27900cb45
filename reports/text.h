/* Plain text for a terminal. */
#pragma once

#include "base/error.h"

/* Appends a paragraph. It breaks at spaces, and indents the lines after the first a little further.
 */
G_GNUC_PRINTF(3, 4) void text_wrap(GString *out, int indent, const char *pattern, ...);

/* Writes to standard output. On a terminal, faults and verdicts are in colour, unless NO_COLOR is
 * set. */
bool text_print(const char *text, GError **error);
