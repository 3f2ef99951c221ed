// What every unit test of the fuzzer includes.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <string.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

static inline GBytes *bytes_of(const char *text) { return g_bytes_new(text, strlen(text)); }

static inline GPtrArray *new_bytes_array(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

static inline int has_bytes(GBytes *bytes, const char *text) {
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    return size && memmem(data, size, text, strlen(text));
}
