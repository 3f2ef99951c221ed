#include "common/base/json_fields.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/files.h"
#include "common/base/text.h"

enum { KEY_DIGITS = 16, MAX_JSON_BYTES = 256 << 20 };

json_t *json_from_text(const char *bytes) {
    if (!bytes)
        return json_null();
    g_autofree char *text = text_to_utf8(bytes, -1);
    return json_string(text);
}

json_t *json_from_key(uint64_t key) { return json_sprintf("%016" PRIx64, key); }

bool key_parse(const char *text, uint64_t *key) {
    if (!text || strspn(text, "0123456789abcdef") != KEY_DIGITS || text[KEY_DIGITS])
        return false;
    *key = g_ascii_strtoull(text, NULL, 16);
    return true;
}

bool json_to_key(const json_t *json, uint64_t *key) {
    return json_string_length(json) == KEY_DIGITS && key_parse(json_string_value(json), key);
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

const char *field_text(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

bool field_is(const json_t *object, const char *name, const char *text) {
    return g_str_equal(field_text(object, name), text);
}

uint64_t field_number(const json_t *object, const char *name) {
    json_int_t number = json_integer_value(json_object_get(object, name));
    return number > 0 ? (uint64_t)number : 0;
}

double field_real(const json_t *object, const char *name) {
    return json_number_value(json_object_get(object, name));
}

bool field_flag(const json_t *object, const char *name) {
    return json_is_true(json_object_get(object, name));
}

uint64_t field_key(const json_t *object, const char *name) {
    uint64_t key = 0;
    json_to_key(json_object_get(object, name), &key);
    return key;
}

void field_set_text(json_t *object, const char *name, const char *text) {
    if (text && *text)
        json_object_set_new(object, name, json_from_text(text));
}

void field_set_format(json_t *object, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    field_set_text(object, name, text);
}

void field_set_number(json_t *object, const char *name, uint64_t number) {
    json_object_set_new(object, name, json_integer((json_int_t)MIN(number, (uint64_t)INT64_MAX)));
}

void field_set_key(json_t *object, const char *name, uint64_t key) {
    json_object_set_new(object, name, json_from_key(key));
}

void field_set_flag(json_t *object, const char *name, bool flag) {
    if (flag)
        json_object_set_new(object, name, json_true());
}

void field_copy(json_t *to, const json_t *from, const char *name) {
    json_t *value = json_object_get(from, name);
    if (value)
        json_object_set(to, name, value);
}

json_t *field_array(json_t *object, const char *name) {
    if (!json_is_array(json_object_get(object, name)))
        json_object_set_new(object, name, json_array());
    return json_object_get(object, name);
}

json_t *field_object(json_t *object, const char *name) {
    if (!json_is_object(json_object_get(object, name)))
        json_object_set_new(object, name, json_object());
    return json_object_get(object, name);
}

bool json_file_write(const char *path, const json_t *json, GError **error) {
    return json_file_write_as(path, json, JSON_INDENT(2) | JSON_ENSURE_ASCII, error);
}

bool json_file_write_as(const char *path, const json_t *json, size_t flags, GError **error) {
    char *dump = json_dumps(json, flags);
    g_autofree char *text = g_strconcat(dump, "\n", NULL);
    free(dump);
    return file_write(path, text, strlen(text), error);
}

json_t *json_file_read(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, MAX_JSON_BYTES, error);
    if (!bytes)
        return NULL;
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    json_error_t problem;
    json_auto_t *json = json_loadb(text ? text : "", size, 0, &problem);
    uint64_t format = field_number(json, "format");
    if (format == FORMAT_VERSION)
        return g_steal_pointer(&json);

    if (!json)
        error_set(error, "%s:%d: not valid JSON: %s\n  use a whole copy of the file", path,
                  MAX(problem.line, 1), problem.text);
    else if (format == 0)
        error_set(error, "%s was not written by conzz\n  use a file from an output folder", path);
    else
        error_set(error, "%s has format %" PRIu64 ", from a later conzz\n  upgrade conzz", path,
                  format);
    return NULL;
}
