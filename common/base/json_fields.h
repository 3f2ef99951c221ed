// common/base/json_fields.h: values, fields and files of JSON, over Jansson.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

// Values that JSON's own types would change. Each json_to_*() is false for one of the wrong form.

// text_to_utf8() as a string; JSON's null for NULL.
json_t *json_from_text(const char *bytes);

// A 64-bit key is 16 hexadecimal digits, since many readers keep only 53 bits of a number.
json_t *json_from_key(uint64_t key);
bool json_to_key(const json_t *json, uint64_t *key);
bool key_parse(const char *text, uint64_t *key);

// A whole number from 0 to `most`. An absent one (NULL) is 0.
bool json_to_count(const json_t *json, uint64_t most, uint64_t *count);

// Any bytes, as {"base64": "..."}.
json_t *json_from_bytes(const void *bytes, size_t size);
bool json_to_bytes(const json_t *json, GBytes **bytes);

// A C string is a JSON string if it is valid UTF-8, and bytes otherwise. NULL is absent both ways.
json_t *json_from_word(const char *word);
bool json_to_word(const json_t *json, char **word);
json_t *json_from_words(char *const *words);
bool json_to_words(const json_t *json, char ***words);

// Fields of an object. A stored one may have been damaged or edited, so a field that is missing or
// of the wrong form reads as empty.

const char *field_text(const json_t *object, const char *name);
bool field_is(const json_t *object, const char *name, const char *text);
uint64_t field_number(const json_t *object, const char *name);
double field_real(const json_t *object, const char *name);
bool field_flag(const json_t *object, const char *name);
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

// Declares `item` and runs through the array `array`, which may be NULL.
#define FOR_EACH(item, array)                                                                      \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)           \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

// The "format" field of the files in an output folder.
#define FORMAT_VERSION 1

// Replaces the file atomically and durably.
bool json_file_write(const char *path, const json_t *json, GError **error);

// The same with other flags for json_dumps().
bool json_file_write_as(const char *path, const json_t *json, size_t flags, GError **error);

// Refuses anything but an object of a format that this version knows.
json_t *json_file_read(const char *path, GError **error);
