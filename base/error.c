#include "base/error.h"

void error_set(GError **error, const char *message, ...) {
    va_list arguments;
    va_start(arguments, message);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("ulpscope"), 0, message, arguments));
    va_end(arguments);
}
