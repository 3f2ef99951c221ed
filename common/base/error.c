#include "common/base/error.h"

#include <stdarg.h>

bool error_set(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    GError *made = g_error_new_valist(g_quark_from_static_string("conzz"), 0, format, arguments);
    va_end(arguments);
    g_propagate_error(error, made);
    return false;
}
