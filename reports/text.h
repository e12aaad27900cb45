/* Plain text for a terminal. */
#pragma once

#include <glib.h>

/* Appends a paragraph. It breaks at spaces, and indents the lines after the first a little further.
 */
G_GNUC_PRINTF(3, 4) void text_wrap(GString *out, int indent, const char *pattern, ...);
