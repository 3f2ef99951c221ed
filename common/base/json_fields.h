// common/base/json_fields.h: the exact JSON forms of values that JSON's own types would change.
//
// Each reader returns false for a value of the wrong form.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

// A 64-bit key is 16 hexadecimal digits, since many readers keep only 53 bits of a number.
json_t *json_from_key(uint64_t key);
bool json_to_key(const json_t *json, uint64_t *key);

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
