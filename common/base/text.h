// common/base/text.h: text that comes from a target or a user. The caller frees every result.
#pragma once

#include <stdint.h>

#include "common/base/error.h"

// In each of these, a `size` of -1 means "up to the NUL".

// Valid UTF-8 without NUL: each offending byte becomes U+FFFD.
char *text_to_utf8(const char *bytes, gssize size);

// Shows invalid bytes, control characters and direction overrides as escapes, such as \x1b.
// The first keeps newlines and tabs; the second yields a single line.
char *text_for_terminal(const char *bytes, gssize size);
char *text_for_terminal_line(const char *bytes, gssize size);

// Quotes for a shell, only where needed. Unprintable bytes take the $'\033' form.
char *text_quote_word(const char *word);
char *text_quote_command(char *const *argv);

// The lines of a text file, without their ends; line N is at index N - 1. Takes a byte-order mark,
// UTF-16, and LF, CRLF or CR. Other bytes stay as they are, so a line may not be valid UTF-8.
char **text_read_lines(const char *path, GError **error);

// The same for a file's contents; `name` is for messages.
char **text_split_lines(const char *bytes, size_t size, const char *name, GError **error);

// `ending`, unless `count` is 1. Not to be freed.
static inline const char *plural(uint64_t count, const char *ending) {
    return count == 1 ? "" : ending;
}
