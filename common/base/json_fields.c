#include "common/base/json_fields.h"

#include <inttypes.h>
#include <string.h>

enum { KEY_DIGITS = 16 };

json_t *json_from_key(uint64_t key) { return json_sprintf("%016" PRIx64, key); }

bool json_to_key(const json_t *json, uint64_t *key) {
    const char *text = json_string_value(json);
    if (json_string_length(json) != KEY_DIGITS || strspn(text, "0123456789abcdef") != KEY_DIGITS)
        return false;
    *key = g_ascii_strtoull(text, NULL, 16);
    return true;
}

bool json_to_count(const json_t *json, uint64_t most, uint64_t *count) {
    json_int_t value = json_integer_value(json);
    *count = (uint64_t)value;
    return !json || (json_is_integer(json) && value >= 0 && *count <= most);
}

json_t *json_from_bytes(const void *bytes, size_t size) {
    g_autofree char *text = g_base64_encode(bytes, size);
    return json_pack("{ss}", "base64", text);
}

bool json_to_bytes(const json_t *json, GBytes **bytes) {
    const char *text = json_string_value(json_object_get(json, "base64"));
    if (!text)
        return false;
    gsize size;
    guchar *decoded = g_base64_decode(text, &size);
    // GLib passes over what is not base64, so only the way back shows whether all of it was.
    g_autofree char *again = g_base64_encode(decoded, size);
    if (!g_str_equal(again, text)) {
        g_free(decoded);
        return false;
    }
    *bytes = g_bytes_new_take(decoded, size);
    return true;
}

json_t *json_from_word(const char *word) {
    if (!word)
        return NULL;
    json_t *text = json_string(word);
    return text ? text : json_from_bytes(word, strlen(word));
}

bool json_to_word(const json_t *json, char **word) {
    if (!json || json_is_string(json)) {
        *word = g_strdup(json_string_value(json));
        return true;
    }
    g_autoptr(GBytes) bytes = NULL;
    if (!json_to_bytes(json, &bytes))
        return false;
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size > 0 && memchr(data, '\0', size))
        return false;
    *word = g_strndup(size > 0 ? data : "", size);
    return true;
}

json_t *json_from_words(char *const *words) {
    if (!words)
        return NULL;
    json_t *array = json_array();
    for (; *words; words++)
        json_array_append_new(array, json_from_word(*words));
    return array;
}

bool json_to_words(const json_t *json, char ***words) {
    *words = NULL;
    if (!json_is_array(json))
        return !json;
    *words = g_new0(char *, json_array_size(json) + 1);
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (!json_to_word(json_array_get(json, i), &(*words)[i])) {
            g_clear_pointer(words, g_strfreev);
            return false;
        }
    }
    return true;
}
