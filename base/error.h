/* Errors travel back to the caller in a GError whose message names the cause. Only main exits. */
#pragma once

#include <glib.h>

typedef enum {
    ERROR_GENERAL,
    ERROR_REFUSED,      /* a program ran, and found fault with its input */
    ERROR_CHECK_FAILED, /* the exit status is 1, and not 2 */
    ERROR_INAPPLICABLE  /* the op has no such variant, which is no failure */
} ErrorKind;

#define ERROR_DOMAIN g_quark_from_static_string("ulpscope")

#define error_set(error, ...) g_set_error(error, ERROR_DOMAIN, ERROR_GENERAL, __VA_ARGS__)

/* Sets the error and yields false, for `return fail(error, ...)`. */
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_as(kind, error, ...) (g_set_error(error, ERROR_DOMAIN, kind, __VA_ARGS__), false)
