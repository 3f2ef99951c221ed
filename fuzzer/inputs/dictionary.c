#include "fuzzer/inputs/dictionary.h"

#include <string.h>

#include "common/base/text.h"

enum { MAX_TOKEN_SIZE = 128 }; // AFL++'s limit.

// Returns what is wrong with the line, or NULL.
static const char *parse_token(const char *line, GString *token) {
    const char *open = strchr(line, '"'), *close = line + strlen(line) - 1;
    if (!open || open == close || *close != '"')
        return "the token is not in double quotes";
    for (const char *next = open + 1; next < close; next++) {
        if (*next != '\\') {
            g_string_append_c(token, *next);
        } else if (next + 1 < close && (next[1] == '\\' || next[1] == '"')) {
            g_string_append_c(token, *++next);
        } else if (next[1] == 'x' && g_ascii_isxdigit(next[2]) && g_ascii_isxdigit(next[3])) {
            int byte = g_ascii_xdigit_value(next[2]) * 16 + g_ascii_xdigit_value(next[3]);
            g_string_append_c(token, (char)byte);
            next += 3;
        } else {
            return "unknown escape";
        }
    }
    if (token->len == 0)
        return "the token is empty";
    return token->len > MAX_TOKEN_SIZE ? "the token is over 128 bytes" : NULL;
}

GPtrArray *dictionary_parse(char *const *lines, const char *name, GError **error) {
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *line = g_strstrip(g_strdup(lines[i]));
        if (!*line || *line == '#')
            continue;
        g_autoptr(GString) token = g_string_new(NULL);
        const char *problem = parse_token(line, token);
        if (problem) {
            error_set(error,
                      "%s:%zu: %s\n"
                      "  write name=\"value\" or \"value\", with the escapes \\xNN, \\\" and \\\\",
                      name, i + 1, problem);
            return NULL;
        }
        g_ptr_array_add(tokens, g_bytes_new(token->str, token->len));
    }
    return g_steal_pointer(&tokens);
}

GPtrArray *dictionary_load(const char *path, GError **error) {
    g_auto(GStrv) lines = text_read_lines(path, error);
    return lines ? dictionary_parse(lines, path, error) : NULL;
}

char *dictionary_format(const GPtrArray *tokens) {
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < tokens->len; i++) {
        size_t size = 0;
        const guint8 *bytes = g_bytes_get_data(tokens->pdata[i], &size);
        g_string_append_c(text, '"');
        for (size_t j = 0; j < size; j++)
            g_string_append_printf(text, "\\x%02x", bytes[j]);
        g_string_append(text, "\"\n");
    }
    return g_string_free(text, false);
}
