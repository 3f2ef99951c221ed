// checker/describe/fields.h: reads and writes the fields of JSON objects.
//
// A stored object may have been damaged or edited, so a missing or mistyped field reads as empty.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define FORMAT_VERSION 1

// Declares `item` and runs through the array `array`, which may be NULL.
#define FOR_EACH(item, array)                                                                      \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)           \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

const char *field_text(const json_t *object, const char *name);
bool field_is(const json_t *object, const char *name, const char *text);
uint64_t field_number(const json_t *object, const char *name);
bool field_flag(const json_t *object, const char *name);

// Ids, keys and addresses are 16 hexadecimal digits, because JSON's numbers are too short.
uint64_t field_key(const json_t *object, const char *name);

// Takes any bytes. NULL or an empty text sets nothing.
void field_set_text(json_t *object, const char *name, const char *text);
void field_set_format(json_t *object, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void field_set_number(json_t *object, const char *name, uint64_t number);
void field_set_key(json_t *object, const char *name, uint64_t key);

// False sets nothing.
void field_set_flag(json_t *object, const char *name, bool flag);

// Copies the field if `from` has it.
void field_copy(json_t *to, const json_t *from, const char *name);

// The array or object of this name, which is added if it is missing.
json_t *field_array(json_t *object, const char *name);
json_t *field_object(json_t *object, const char *name);

bool json_file_write(const char *path, const json_t *json, GError **error);

// Refuses anything but an object of a format that this version knows.
json_t *json_file_read(const char *path, GError **error);

static inline const char *plural(uint64_t count, const char *ending) {
    return count == 1 ? "" : ending;
}
