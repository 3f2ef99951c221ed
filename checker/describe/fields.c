#include "checker/describe/fields.h"

#include <inttypes.h>

#include "common/base/files.h"
#include "common/base/text.h"

enum { MAX_JSON_BYTES = 256 << 20 };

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

bool field_flag(const json_t *object, const char *name) {
    return json_is_true(json_object_get(object, name));
}

uint64_t field_key(const json_t *object, const char *name) {
    return g_ascii_strtoull(field_text(object, name), NULL, 16);
}

void field_set_text(json_t *object, const char *name, const char *text) {
    if (text && *text)
        json_object_set_new(object, name, text_to_json(text));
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
    field_set_format(object, name, "%016" PRIx64, key);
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
    char *dump = json_dumps(json, JSON_INDENT(2) | JSON_ENSURE_ASCII);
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
    g_autoptr(json_t) json = json_loadb(text ? text : "", size, 0, &problem);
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
