#include "common/base/text.h"

#include <string.h>

#include "common/base/files.h"

enum { MAX_TEXT_FILE_BYTES = 64 << 20 }; // A larger one is the wrong file, or a device.

char *text_to_utf8(const char *bytes, gssize size) {
    return size == 0 ? g_strdup("") : g_utf8_make_valid(bytes, size);
}

static bool changes_direction(gunichar character) {
    return character == 0x061c || character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

// The length of the character at `bytes` if a terminal merely shows it, or else 0.
static size_t printable_length(const char *bytes, size_t size) {
    gunichar character = g_utf8_get_char_validated(bytes, (gssize)size);
    if (!g_unichar_validate(character) || g_unichar_iscntrl(character) ||
        changes_direction(character))
        return 0;
    return (size_t)(g_utf8_next_char(bytes) - bytes);
}

static char *escape(const char *bytes, gssize signed_size, bool keep_layout) {
    size_t size = signed_size < 0 ? strlen(bytes) : (size_t)signed_size;
    GString *text = g_string_sized_new(size);
    for (size_t at = 0; at < size;) {
        char byte = bytes[at];
        size_t length = printable_length(bytes + at, size - at);
        if (length > 0)
            g_string_append_len(text, bytes + at, (gssize)length);
        else if (byte == '\n' || byte == '\t')
            g_string_append(text, byte == '\n' ? (keep_layout ? "\n" : "\\n")
                                               : (keep_layout ? "\t" : "\\t"));
        else if (!(keep_layout && byte == '\r' && at + 1 < size && bytes[at + 1] == '\n'))
            g_string_append_printf(text, "\\x%02x", (unsigned char)byte);
        at += MAX(length, 1);
    }
    return g_string_free(text, FALSE);
}

char *text_for_terminal(const char *bytes, gssize size) { return escape(bytes, size, true); }

char *text_for_terminal_line(const char *bytes, gssize size) { return escape(bytes, size, false); }

static char *quote_with_escapes(const char *word) {
    GString *text = g_string_new("$'");
    for (size_t left = strlen(word); left > 0;) {
        size_t length = printable_length(word, left);
        if (*word == '\'' || *word == '\\')
            g_string_append_c(text, '\\');
        if (length > 0)
            g_string_append_len(text, word, (gssize)length);
        else
            g_string_append_printf(text, "\\%03o", (unsigned char)*word);
        word += MAX(length, 1);
        left -= MAX(length, 1);
    }
    g_string_append_c(text, '\'');
    return g_string_free(text, FALSE);
}

char *text_quote_word(const char *word) {
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+=/.,:@%";
    if (*word && word[strspn(word, plain)] == '\0')
        return g_strdup(word);
    g_autofree char *shown = text_for_terminal_line(word, -1);
    return g_str_equal(shown, word) ? g_shell_quote(word) : quote_with_escapes(word);
}

char *text_quote_command(char *const *argv) {
    GString *command = g_string_new(NULL);
    for (size_t i = 0; argv[i]; i++) {
        g_autofree char *word = text_quote_word(argv[i]);
        g_string_append_printf(command, "%s%s", i ? " " : "", word);
    }
    return g_string_free(command, FALSE);
}

// The encoding of a file of wide characters, by its mark or by where its first zero byte is.
static const char *wide_encoding(const char *bytes, size_t size) {
    if (size >= 4 && memcmp(bytes, "\xff\xfe\0\0", 4) == 0)
        return "UTF-32LE";
    if (size >= 4 && memcmp(bytes, "\0\0\xfe\xff", 4) == 0)
        return "UTF-32BE";
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1])))
        return "UTF-16LE";
    if (size >= 2 && (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1])))
        return "UTF-16BE";
    return NULL;
}

char **text_split_lines(const char *bytes, size_t size, const char *name, GError **error) {
    g_autofree char *converted = NULL;
    const char *encoding = wide_encoding(bytes, size);
    if (encoding)
        bytes = converted = g_convert(bytes, (gssize)size, "UTF-8", encoding, NULL, &size, NULL);
    if ((encoding && !converted) || (size > 0 && memchr(bytes, '\0', size))) {
        error_set(error, "%s is not a text file\n  check the path, or save the file as UTF-8",
                  name);
        return NULL;
    }

    GPtrArray *lines = g_ptr_array_new();
    for (size_t at = 0; at < size;) {
        // Files that were joined together have a mark at the start of later lines too.
        while (size - at >= 3 && memcmp(bytes + at, "\xef\xbb\xbf", 3) == 0)
            at += 3;
        size_t end = at;
        while (end < size && bytes[end] != '\n' && bytes[end] != '\r')
            end++;
        g_ptr_array_add(lines, g_strndup(bytes + at, end - at));
        size_t after = end;
        while (after < size && bytes[after] == '\r')
            after++;
        at = after < size && bytes[after] == '\n' ? after + 1 : end + 1;
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

char **text_read_lines(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, MAX_TEXT_FILE_BYTES, error);
    if (!bytes)
        return NULL;
    return text_split_lines(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), path, error);
}
