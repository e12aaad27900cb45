/* Errors travel back to the caller in a GError whose message names the cause. Only main exits. */
#pragma once

#include <glib.h>
#include <stdbool.h>

void error_set(GError **error, const char *message, ...) G_GNUC_PRINTF(2, 3);

/* Sets the error and yields false, for `return fail(error, ...)`. */
#define fail(...) (error_set(__VA_ARGS__), false)
